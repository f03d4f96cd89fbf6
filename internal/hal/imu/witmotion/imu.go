package witmotion

import (
	"errors"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// listenTime is how long Open listens before it takes the IMU to need setting up.
	listenTime = 100 * time.Millisecond
	// writeGap is what the IMU needs after each write to a register.
	writeGap = 25 * time.Millisecond
	// backlog is about what a port holds. A full one has lost its newest bytes.
	backlog = 4000
	// maxDrain bounds one look at the port, in bytes, so that a flood cannot hold the tick for ever.
	maxDrain = 32 * backlog
)

// Config is how to reach the IMU.
type Config struct {
	// Dial opens the line at a rate.
	Dial func(baud int) port.Dialer
	// Baud is one of Bauds.
	Baud int
	// ListenOnly forbids setting the IMU up.
	ListenOnly bool
	// Warn, if not nil, is called only during Open.
	Warn func(string)
}

// IMU implements bus.IMU.
type IMU struct {
	conn   port.Conn
	clk    clock.Clock
	stream bus.Stream
	in     [1024]byte

	values  [3][3]float32    // by kind
	at      [3]time.Duration // by kind
	frames  [3]int           // by kind
	drained time.Duration
}

// Open sets the IMU up. It saves nothing in the IMU, which is as it was once its power is cut.
// It succeeds even if nothing is heard.
func Open(clk clock.Clock, config Config) (*IMU, error) {
	conn, err := port.Reconnect(config.Dial(config.Baud), clk)
	if err != nil {
		return nil, err
	}
	u := &IMU{conn: conn, clk: clk, drained: clk.Now()}
	if config.ListenOnly {
		return u, nil
	}
	if !u.streaming() {
		if err := u.startStream(config); err != nil {
			return nil, err
		}
	}
	// The stream does not show these two, so they are always written.
	u.set(registerFilter, filter94Hz)          // slower adds delay
	u.set(registerFusion, withoutMagnetometer) // which the motors upset
	if !u.streaming() && u.heard() && config.Warn != nil {
		config.Warn("the IMU was set to 200 samples a second and sends fewer, as some models do until that is saved; " +
			"save a rate of 200 Hz with its maker's tool, and switch the IMU off and on")
	}
	return u, nil
}

// startStream asks for what is needed at 200 Hz. It takes a silent IMU to be at its factory's baud rate.
func (u *IMU) startStream(config Config) (err error) {
	if !u.heard() {
		u.conn.Close()
		if slow, err := config.Dial(FactoryBaud)(); err == nil {
			u.conn = slow
			u.set(registerBaud, uint16(firstBaudCode+slices.Index(Bauds, config.Baud)))
			u.conn.Close()
		}
		u.conn, err = port.Reconnect(config.Dial(config.Baud), u.clk)
		if err != nil {
			return err
		}
	}
	u.set(registerContent, neededContent)
	u.set(registerRate, rate200Hz)
	return nil
}

func (u *IMU) heard() bool { return u.frames != [3]int{} }

// streaming takes somewhat over half the frames due as proof of 200 Hz, the next rate being 100.
func (u *IMU) streaming() bool {
	const enough = int(listenTime/samplePeriod) * 2 / 3
	_ = u.drain() // a lost port shows at the first Latest
	for kind, count := range u.frames {
		u.frames[kind] = min(count, 1) // what came earlier says nothing of the rate
	}
	for end := u.clk.Now() + listenTime; u.clk.Now() < end && slices.Min(u.frames[:]) < enough; {
		u.clk.SleepUntil(u.clk.Now() + samplePeriod)
		_ = u.drain()
	}
	return slices.Min(u.frames[:]) >= enough
}

func (u *IMU) set(register byte, value uint16) {
	for _, p := range [][]byte{appendWrite(nil, registerUnlock, unlockKey), appendWrite(nil, register, value)} {
		next := u.clk.Now() + writeGap
		_ = u.conn.Write(p, next) // nothing acknowledges it; the stream shows whether it worked
		u.clk.SleepUntil(next)
	}
}

// Latest takes in what has arrived since the last call.
func (u *IMU) Latest(s *bus.Sample) error {
	if err := u.drain(); err != nil {
		return err
	}
	if slices.Min(u.frames[:]) == 0 {
		return hal.ErrTimeout
	}
	// The IMU's quaternion frame is not used: its order is not documented.
	*s = bus.Sample{
		At:           slices.Min(u.at[:]),
		Acceleration: u.values[0],
		Gyro:         u.values[1],
		Quaternion:   bus.Quaternion(u.values[2]),
	}
	return nil
}

func (u *IMU) drain() error {
	// Frames carry no time. The newest came after the last look, and within a sample period if the stream is whole.
	now := u.clk.Now()
	at := max(u.drained, now-samplePeriod)
	u.drained = now
	before := u.at
	for total := 0; total < maxDrain; {
		n, err := u.conn.Read(u.in[:], 0)
		if errors.Is(err, hal.ErrTimeout) {
			break
		}
		if err != nil {
			return err
		}
		u.stream.Feed(u.in[:n], splitFrame, func(frame []byte) {
			if kind, v := decodeFrame(frame); kind >= 0 {
				u.values[kind], u.at[kind] = v, at
				u.frames[kind] = min(u.frames[kind]+1, backlog)
			}
		})
		total += n
		if total >= backlog {
			u.at = before // the port was full, so even its last frames may be old
		}
	}
	return nil
}

// Close releases the port.
func (u *IMU) Close() error { return u.conn.Close() }
