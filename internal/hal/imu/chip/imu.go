package chip

import (
	"bytes"
	"fmt"
	"io"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/imu/attitude"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// openTimeout covers the slowest reset, and then a second of rest.
	openTimeout = 2500 * time.Millisecond
	// restartAfter is how long a chip may give nothing new before it is reset, as one that lost power must be.
	restartAfter = time.Second
	// closeTimeout bounds the wait for a transfer that hangs.
	closeTimeout = 2 * time.Second
)

// Config is a chip and the way to it.
type Config struct {
	Model     *Model
	Registers *Registers
	// Port, if not nil, is closed with the IMU, or by an Open that fails.
	Port io.Closer
	// Borrow makes Close reset a chip that had to be set up, which is then as it was at power-on.
	Borrow bool
}

// IMU polls a chip on a thread of its own, or on the timers of a clock.Virtual. It implements bus.IMU.
type IMU struct {
	Config
	clk     clock.Clock
	samples *latest.Value[bus.Sample]
	settled atomic.Bool
	closed  atomic.Bool
	ended   chan error // nil in virtual time

	// The rest is the poller's.
	restart   []Write // all that resets the chip and sets it up
	pending   []Write // what is left of that
	busyUntil time.Duration
	touched   bool // a register was written
	raw       []byte
	changedAt time.Duration
	filter    attitude.Filter
	sample    bus.Sample
}

// Open checks the chip's identity, and sets it up unless it is already. It then
// waits up to 2.5 s for a sample and for the rest that shows the gyro's bias.
func Open(clk clock.Clock, config Config) (*IMU, error) {
	m := config.Model
	u := &IMU{
		Config: config, clk: clk, samples: latest.New(func() bus.Sample { return bus.Sample{} }),
		raw: make([]byte, m.Size), busyUntil: clk.Now(),
	}
	setup, err := u.identify()
	if err != nil {
		_ = u.release() // the first error is the one to tell
		return nil, err
	}
	u.restart = slices.Concat(m.Reset, setup)
	// Another program may be using a chip that is set up.
	if slices.ContainsFunc(setup, u.differs) {
		u.pending = u.restart
	}
	if virtual, ok := clk.(*clock.Virtual); ok {
		virtual.Every(m.Period, u.poll)
	} else {
		u.ended = make(chan error, 1)
		spawn.Go(u.run)
	}
	for end := clk.Now() + openTimeout; !u.Settled() && clk.Now() < end; {
		clk.SleepUntil(clk.Now() + m.Period)
	}
	return u, nil
}

// identify gives the settings for the chip that answers.
func (u *IMU) identify() (setup []Write, _ error) {
	m := u.Model
	id, err := u.Registers.read(m.IDRegister, 1)
	switch {
	case err != nil:
		return nil, fmt.Errorf("no %s answers (%w); "+
			"check its power, its wiring, and `bus` and `address` under hardware.imu", m.Name, err)
	case id[0] == m.ID:
		return m.Setup, nil
	case id[0] == 0 || id[0] == 0xFF:
		return nil, fmt.Errorf("no %s answers (its identity reads 0x%02X); "+
			"check its power, its wiring, and `bus` under hardware.imu", m.Name, id[0])
	}
	expected := fmt.Sprintf("0x%02X (%s)", m.ID, m.Name)
	for _, r := range m.Relatives {
		if id[0] == r.ID {
			return slices.Concat(m.Setup, r.Setup), nil
		}
		expected += fmt.Sprintf(" or 0x%02X (%s)", r.ID, r.Name)
	}
	return nil, fmt.Errorf("the chip's identity is 0x%02X, expected %s; "+
		"check the chip's marking, and `type` under hardware.imu", id[0], expected)
}

func (u *IMU) differs(w Write) bool {
	value, err := u.Registers.read(w.Register, 1)
	return err != nil || value[0]&^w.Keep != w.Value
}

func (u *IMU) run() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(u.ended)
	for !u.closed.Load() {
		now := u.clk.Now()
		u.poll(now)
		u.clk.SleepUntil(now + u.Model.Period)
	}
	u.ended <- u.release()
}

// poll never sleeps: it makes the next write of a restart, or reads one sample.
func (u *IMU) poll(now time.Duration) {
	switch {
	case u.closed.Load() || now < u.busyUntil:
	case len(u.pending) > 0:
		// A chip may reset before it acknowledges. A write that was lost shows when the setup is read back.
		_ = u.Registers.write(u.pending[0])
		u.busyUntil = u.clk.Now() + u.pending[0].Wait
		u.pending = u.pending[1:]
		u.touched = true
		if len(u.pending) == 0 && slices.ContainsFunc(u.Model.Setup, u.lostScale) {
			u.pending = u.restart
		}
	case now-max(u.changedAt, u.busyUntil) > restartAfter:
		u.pending = u.restart
	default:
		u.measure(now)
	}
}

// lostScale finds a setting without which samples would look sound and be wrong.
func (u *IMU) lostScale(w Write) bool {
	if w.Scale == 0 {
		return false
	}
	value, err := u.Registers.read(w.Register, 1)
	return err != nil || (value[0]^w.Value)&w.Scale != 0
}

func (u *IMU) measure(now time.Duration) {
	raw, err := u.Registers.read(u.Model.Data, u.Model.Size)
	if err != nil {
		return
	}
	m, ok := u.Model.Decode(raw)
	if !ok {
		return
	}
	// Repeated bytes give a repeated sample. Through the filter, a frozen chip would seem to move.
	if !bytes.Equal(raw, u.raw) {
		if !u.Model.Fuses {
			u.filter.Update(m.Gyro, m.Acceleration, (now - u.changedAt).Seconds())
			m.Orientation = u.filter.Orientation()
			m.Gyro = m.Gyro.Sub(u.filter.Bias())
		}
		copy(u.raw, raw)
		u.changedAt = now
		u.sample = m.sample()
	}
	u.sample.At = now
	*u.samples.Draft() = u.sample
	u.samples.Publish()
	u.settled.Store(u.Model.Fuses || u.filter.Settled())
}

func (m *Motion) sample() bus.Sample {
	return bus.Sample{Quaternion: m.Orientation.Narrow(), Gyro: m.Gyro.Narrow(), Acceleration: m.Acceleration.Narrow()}
}

// Latest gives the newest sample, with the gyro's bias taken off.
func (u *IMU) Latest(s *bus.Sample) error {
	*s = *u.samples.Load()
	if s.Quaternion == [4]float32{} {
		return hal.ErrTimeout
	}
	return nil
}

// Settled reports that there is a sample, and that the gyro's bias is known.
func (u *IMU) Settled() bool { return u.settled.Load() }

// Close stops the polling and releases the port.
func (u *IMU) Close() error {
	if u.closed.Swap(true) {
		return nil
	}
	if u.ended == nil {
		return u.release()
	}
	select {
	case err := <-u.ended:
		return err
	case <-time.After(closeTimeout):
		return fmt.Errorf("a transfer to the %s hangs; check its wiring", u.Model.Name)
	}
}

func (u *IMU) release() error {
	for i := 0; u.Borrow && u.touched && i < len(u.Model.Reset); i++ {
		_ = u.Registers.write(u.Model.Reset[i]) // as in poll
		u.clk.SleepUntil(u.clk.Now() + u.Model.Reset[i].Wait)
	}
	if u.Port == nil {
		return nil
	}
	return u.Port.Close()
}
