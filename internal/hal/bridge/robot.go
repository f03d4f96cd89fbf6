package bridge

import (
	"errors"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// armWindow is how long a request to arm is repeated. Later, nobody expects it to act.
	armWindow = hal.WatchdogTimeout
	// silenceLimit ends a session, long before the sequence numbers could drift half a wrap apart.
	silenceLimit = time.Second
	// lateReads bounds the reads past a deadline: what has arrived counts, but a flood must not hold the tick.
	lateReads = 8
)

// Robot is the host's end of the link. It implements hal.Robot.
type Robot struct {
	conn   port.Conn
	clk    clock.Clock
	config Config
	joints int
	wait   time.Duration // for a state
	idler  port.Idler    // nil, or what uses that time
	handshake

	seq          uint16
	parser       wire.Parser
	in           [1024]byte
	unread       []byte // of in
	payload, out []byte
	lineFreeAt   time.Duration // when the last byte that was sent arrives

	command      wire.Command // the last one given
	short        shortener
	transit      time.Duration
	trigger      interlock.Trigger // sees only the commands of this session
	armUntil     time.Duration
	unanswered   int    // polls in a row
	linkErrors   uint32 // all but the parser's
	deviceErrors uint16 // the device's count, as last seen
	replies      port.Replies
	delay        time.Duration // of a state, beyond its time on the wire
}

// Open dials, shakes hands and waits for a first state, for at most 3 s. The robot starts disarmed.
func Open(dial port.Dialer, clk clock.Clock, config Config) (*Robot, error) {
	message, err := config.Message()
	if err != nil {
		return nil, err
	}
	conn, err := port.Reconnect(dial, clk)
	if err != nil {
		return nil, err
	}
	r := &Robot{
		conn: conn, clk: clk, config: config, joints: len(message.Joints), wait: config.Period / 2,
		payload: make([]byte, 0, wire.MaxPayload), out: make([]byte, 0, wire.MaxFrame),
	}
	r.configure = message.Append(nil)
	r.short.buffer = make([]byte, 0, wire.MaxPayload)
	r.rate = rate{baud: config.startBaud(), ceiling: config.topBaud()}
	if err := r.firstState(); err != nil {
		conn.Close()
		return nil, err
	}

	r.trigger = interlock.Primed()
	if config.Patient {
		r.delay, _ = r.measureDelay()
	}
	// What went wrong while opening does not count against the run.
	r.linkErrors, r.parser.Damaged, r.replies = 0, 0, port.Replies{}
	r.resuming = true
	if warning := r.rateWarning(); warning != "" && config.Warn != nil {
		config.Warn(warning)
	}
	if r.info.RoughClock && config.Warn != nil {
		config.Warn("the bridge's crystal did not start, and its internal oscillator drifts too far " +
			"for a UART as it warms; repair the board before the robot walks")
	}
	return r, nil
}

// Signals are the optional measurements that the device gives, whatever the Description says.
func (r *Robot) Signals() hal.Signals { return r.info.Signals }

// Name is what the device calls itself, unchecked.
func (r *Robot) Name() string { return r.info.Name }

// Simulated reports whether the device is a Device, which has no real motors behind it.
func (r *Robot) Simulated() bool { return strings.HasPrefix(r.info.Name, simulatedPrefix) }

// WhileWaiting lends the time between each poll and its state to idler.
func (r *Robot) WhileWaiting(idler port.Idler) { r.idler = idler }

// Read polls for the state, and waits about half a period for it. After an unplug, a reset of the
// device or a second of silence it shakes hands again, and until then gives hal.ErrDisconnected.
// After a reset, that is hal.ErrReset.
func (r *Robot) Read(s *hal.State) error {
	start := r.clk.Now()
	if r.stage != inSession {
		// Even when that succeeds: the caller must learn that the session was lost.
		return r.shakeHands(start + r.wait)
	}
	if r.shouldSearch() {
		return r.search(s, start+r.wait)
	}
	if !r.config.Patient {
		return r.poll(s, start+r.wait)
	}
	err := r.poll(s, start+longWait)
	if err == nil && r.clk.Now()-start > r.wait {
		r.replies.Late++
	}
	return err
}

// poll asks for one state, and waits for it until the deadline.
func (r *Robot) poll(s *hal.State, deadline time.Duration) error {
	damagedBefore := r.parser.Damaged
	r.rate.unheard++
	err := r.send(wire.KindPoll, nil, deadline)
	for late := 0; err == nil; {
		var f wire.Frame
		f, err = r.receive(deadline, &late)
		if err != nil {
			break
		}
		switch {
		case f.Seq != r.seq && f.Kind == wire.KindState:
			r.replies.CameLate()
		case f.Seq != r.seq: // the reply to some earlier frame
		case f.Kind == wire.KindNoSession:
			r.endSession()
			r.wasReset = true
			return hal.ErrReset
		case f.Kind == wire.KindState && wire.DecodeState(f.Payload, s, r.joints) == nil:
			r.takeState(s)
			return nil
		}
		r.linkErrors++
	}

	if r.parser.Damaged != damagedBefore {
		r.replies.Damaged++
	} else {
		r.replies.Lost++
	}
	r.linkErrors++
	r.unanswered++
	if time.Duration(r.unanswered)*r.config.Period >= silenceLimit {
		r.endSession()
	}
	return err
}

// takeState notes that a poll was answered, and turns the device's count of link errors into the host's total.
func (r *Robot) takeState(s *hal.State) {
	r.lineFreeAt = 0 // the poll has arrived, and so has all before it
	r.unanswered = 0

	newErrors := uint16(s.LinkErrors) - r.deviceErrors // the device's count wraps at 16 bits
	r.short.heard(newErrors != 0)
	r.deviceErrors = uint16(s.LinkErrors)
	r.linkErrors += uint32(newErrors)
	s.LinkErrors = r.linkErrors + r.parser.Damaged
}

// Write sends a command, and does not wait for an answer.
func (r *Robot) Write(c *hal.Command) error {
	if !c.Finite(r.joints) {
		return hal.ErrNotFinite
	}
	now := r.clk.Now()
	if r.stage == inSession && r.trigger.Next(c.Drive) {
		r.command.Request++
		r.armUntil = now + armWindow
	}
	if c.Drive != hal.Active || r.stage != inSession {
		r.armUntil = 0
	}
	r.command.Command = *c
	r.command.Arm = now < r.armUntil
	if r.stage != inSession {
		return r.whyNoSession()
	}

	kind, payload := wire.KindCommand, r.command.Append(r.payload, r.joints)
	if r.offer.ShortCommands {
		kind, payload = r.short.pack(r.seq+1, payload)
	}
	err := r.send(kind, payload, now+r.config.Period/4)
	r.transit = r.lineFreeAt - r.clk.Now() - r.wireTime(wire.FrameSize(0))
	return err
}

// Close leaves a device that is not limp damped and disarmed, without waiting for its watchdog.
// If these frames are lost, the watchdog does the same.
func (r *Robot) Close() error {
	if r.command.Drive == hal.Active {
		damp := interlock.Damping(r.config.Description)
		_ = r.Write(&damp)
	}
	if r.stage == inSession && r.command.Drive != hal.Limp {
		// Only a configure disarms a device and keeps it damping.
		_ = r.sendConfigure(r.clk.Now() + hal.WatchdogTimeout)
	}
	r.restoreRate()
	r.endSession()
	return r.conn.Close()
}

func (r *Robot) send(kind wire.Kind, payload []byte, deadline time.Duration) error {
	r.seq++
	frame := wire.Frame{Kind: kind, Seq: r.seq, Payload: payload}.Append(r.out)
	err := r.conn.Write(frame, deadline)
	r.lineFreeAt = max(r.lineFreeAt, r.clk.Now()) + r.wireTime(len(frame))
	return r.check(err)
}

// receive returns the next sound frame. late counts the caller's reads past the deadline.
func (r *Robot) receive(deadline time.Duration, late *int) (wire.Frame, error) {
	for {
		for i, b := range r.unread {
			if f, ok := r.parser.Feed(b); ok {
				r.unread = r.unread[i+1:]
				r.rate.unheard = 0
				return f, nil
			}
		}
		r.unread = nil
		if r.clk.Now() >= deadline {
			*late++
			if *late > lateReads {
				return wire.Frame{}, hal.ErrTimeout
			}
		}
		n, err := port.ReadIdling(r.conn, r.in[:], deadline, r.idler)
		if err != nil {
			return wire.Frame{}, r.check(err)
		}
		r.unread = r.in[:n]
		r.heard = true
	}
}

// check ends the session if err says that the port is gone, and passes err on.
func (r *Robot) check(err error) error {
	if errors.Is(err, hal.ErrDisconnected) {
		r.endSession()
	}
	return err
}
