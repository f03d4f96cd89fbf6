package bno085

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"sync/atomic"
	"time"

	"periph.io/x/conn/v3/i2c"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/latest"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// pollPeriod keeps up with the 500 packets a second that the chip may send.
	pollPeriod = time.Millisecond
	// openTimeout covers a first reset that is lost, and a second one.
	openTimeout = bootTimeout + 1500*time.Millisecond
	// closeTimeout bounds the wait for a transfer that hangs.
	closeTimeout = 2 * time.Second
	// slowInterval is twice what is asked for. The chip's data sheet promises 0.9 of a rate.
	slowInterval = 10 * time.Millisecond
)

type packetFunc func(channel byte, body []byte, at time.Duration)

// link carries packets.
type link interface {
	// send starts a packet on its way, when the link is writable. It is sending until that has left.
	send(packet []byte)
	writable() bool
	sending() bool
	// poll gives what has come. It fails only with hal.ErrDisconnected. In virtual time it may not wait.
	poll(mayWait bool, take packetFunc) error
	// ifSilent says what to check when no chip answers.
	ifSilent() string
	io.Closer
}

// Options are the same for both links.
type Options struct {
	// Borrow makes Close reset the chip, which is then as it was at power-on.
	Borrow bool
	// Warn, if not nil, is called only while opening.
	Warn func(string)
}

// IMU talks to the chip on a thread of its own, or on the timers of a clock.Virtual. It implements bus.IMU.
type IMU struct {
	Options
	clk    clock.Clock
	states *latest.Value[state]
	closed atomic.Bool
	ended  chan error // nil in virtual time

	// The rest is the poller's.
	link link
	hub  *hub
	take packetFunc
}

// state is what the poller knows.
type state struct {
	sample          bus.Sample
	measuring, gone bool
	heard           bool
	slowest         time.Duration
}

// OpenUART resets the chip on a line at Baud, sets it up, and waits for its first sample. Nothing is saved in it.
func OpenUART(clk clock.Clock, dial port.Dialer, o Options) (*IMU, error) {
	conn, err := port.Reconnect(dial, clk)
	if err != nil {
		return nil, err
	}
	return open(clk, &uart{conn: conn, clk: clk}, o)
}

// OpenI2C is OpenUART for a chip on a bus. port, if not nil, is closed with the IMU, or when opening fails.
func OpenI2C(clk clock.Clock, bus i2c.Bus, address uint16, port io.Closer, o Options) (*IMU, error) {
	return open(clk, &i2cLink{device: i2c.Dev{Bus: bus, Addr: address}, port: port, clk: clk}, o)
}

func newIMU(clk clock.Clock, l link, o Options) *IMU {
	u := &IMU{Options: o, clk: clk, link: l, hub: newHub(clk.Now())}
	u.states = latest.New(func() state { return state{} })
	u.take = u.hub.take
	return u
}

func open(clk clock.Clock, l link, o Options) (*IMU, error) {
	u := newIMU(clk, l, o)
	if virtual, ok := clk.(*clock.Virtual); ok {
		virtual.Every(pollPeriod, func(time.Duration) {
			if !u.closed.Load() {
				u.poll(false)
			}
		})
	} else {
		u.ended = make(chan error, 1)
		spawn.Go(u.run)
	}
	for end := clk.Now() + openTimeout; !u.states.Load().measuring && clk.Now() < end; {
		clk.SleepUntil(clk.Now() + 5*pollPeriod)
	}
	if err := u.judgeStart(*u.states.Load()); err != nil {
		return nil, errors.Join(err, u.Close())
	}
	return u, nil
}

func (u *IMU) judgeStart(s state) error {
	switch {
	case !s.heard:
		return errors.New("no BNO085 answers; " + u.link.ifSilent())
	case !s.measuring:
		return errors.New("the BNO085 answers, but does not start measuring; switch it off and on, " +
			"and check that its supply is steady and its wires are short")
	case s.slowest > slowInterval && u.Warn != nil:
		u.Warn(fmt.Sprintf("the BNO085 reports only every %v, which delays the policy; expected 5 ms", s.slowest))
	}
	return nil
}

func (u *IMU) run() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(u.ended)
	var pacer clock.Pacer
	for !u.closed.Load() {
		pacer.Yield(u.clk.Now())
		if !u.poll(true) {
			u.clk.SleepUntil(u.clk.Now() + idleWait)
		}
	}
	u.ended <- u.release()
}

// poll reports whether the port is there.
func (u *IMU) poll(mayWait bool) bool {
	if u.link.writable() {
		if packet := u.hub.next(u.clk.Now()); packet != nil {
			u.link.send(packet)
		}
	}
	gone := u.link.poll(mayWait, u.take) != nil
	now := u.clk.Now()
	sample, whole := u.hub.sampler.sample()
	*u.states.Draft() = state{
		sample: sample, measuring: whole && u.hub.measuring(now), gone: gone,
		heard: u.hub.heard, slowest: u.hub.slowest,
	}
	u.states.Publish()
	return !gone
}

// Latest gives the newest sample. There is none from a restart of the chip until it is set up again.
func (u *IMU) Latest(s *bus.Sample) error {
	state := u.states.Load()
	switch {
	case state.gone:
		return hal.ErrDisconnected
	case !state.measuring:
		return hal.ErrTimeout
	}
	*s = state.sample
	return nil
}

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
		return errors.New("a transfer to the BNO085 hangs; check its wiring")
	}
}

func (u *IMU) release() error {
	if u.Borrow && u.hub.heard {
		u.flush(func() bool { return !u.link.writable() })
		u.link.send(u.hub.sequences.appendPacket(nil, resetRequest))
		u.flush(u.link.sending)
	}
	return u.link.Close()
}

// flush polls for as long as a request may take, or until the link is no longer busy.
func (u *IMU) flush(busy func() bool) {
	for end := u.clk.Now() + answerTimeout; busy() && u.clk.Now() < end; {
		if u.link.poll(true, func(byte, []byte, time.Duration) {}) != nil {
			return
		}
	}
}
