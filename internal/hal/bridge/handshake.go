package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/safetext"
)

const (
	// openTimeout allows for a board that resets when its port is opened.
	openTimeout = 3 * time.Second
	retryPeriod = 100 * time.Millisecond
)

type stage uint8

const (
	greeting stage = iota
	configuring
	inSession
)

// handshake is a state machine, so that after a reconnection it can span ticks and stall none.
type handshake struct {
	stage     stage
	retryAt   time.Duration
	configure []byte // the payload
	info      wire.Info
	refused   error // why this device cannot be used
	heard     bool  // any bytes at all
	resuming  bool  // Open is over, so no operator stands behind a new session
	wasReset  bool  // the device forgot the last session
}

func (r *Robot) endSession() {
	r.stage, r.retryAt, r.refused, r.wasReset = greeting, 0, nil, false
	r.trigger.Reset()
	r.armUntil, r.unanswered = 0, 0
}

func (r *Robot) firstState() error {
	var state hal.State
	for end := r.clk.Now() + openTimeout; r.clk.Now() < end; {
		if r.Read(&state) == nil {
			return nil
		}
		if r.refused != nil {
			return r.refused
		}
		r.clk.SleepUntil(r.clk.Now() + time.Millisecond)
	}
	baud := cmp.Or(r.config.Baud, DefaultBaud)
	switch {
	case r.info.Version != 0:
		return r.explainNoState()
	case r.heard:
		return fmt.Errorf("the port sends bytes, but not Trot's protocol; check that it is the right port, and that the device runs at %d baud", baud)
	}
	return fmt.Errorf("nothing answered on the port in %v at %d baud; check the power, the wiring and that the firmware is flashed", openTimeout, baud)
}

// shakeHands goes as far as it can by the deadline. It always returns an ErrDisconnected.
func (r *Robot) shakeHands(deadline time.Duration) error {
	for late := 0; r.stage != inSession && r.request(deadline) == nil; {
		f, err := r.receive(deadline, &late)
		if err != nil {
			break
		}
		if f.Seq != r.seq {
			continue
		}
		if err := r.answer(f); err != nil {
			r.stage, r.refused = greeting, err
		}
	}
	if r.refused != nil {
		return errors.Join(r.whyNoSession(), r.refused)
	}
	return r.whyNoSession()
}

func (r *Robot) whyNoSession() error {
	if r.wasReset {
		return hal.ErrReset
	}
	return hal.ErrDisconnected
}

// request sends the stage's frame when that is due.
func (r *Robot) request(deadline time.Duration) error {
	now := r.clk.Now()
	if now < r.retryAt {
		return nil
	}
	r.retryAt = now + retryPeriod
	if r.stage == greeting {
		return r.send(wire.KindHello, nil, deadline)
	}
	r.retryAt += port.WireTime(len(r.configure), cmp.Or(r.config.Baud, DefaultBaud))
	return r.sendConfigure(deadline)
}

// sendConfigure marks all but those of Open, which alone vouch that the robot lies in its rest pose.
func (r *Robot) sendConfigure(deadline time.Duration) error {
	if r.resuming {
		if err := r.send(wire.KindResume, nil, deadline); err != nil {
			return err
		}
	}
	return r.send(wire.KindConfigure, r.configure, deadline)
}

func (r *Robot) answer(f wire.Frame) error {
	var (
		info    wire.Info
		accept  wire.Accept
		refusal wire.Refusal
	)
	switch {
	case r.stage == greeting && f.Kind == wire.KindInfo && info.Decode(f.Payload) == nil:
		if info.Version != wire.Version {
			return fmt.Errorf("the device speaks protocol version %d and this program version %d; flash the firmware that came with it", info.Version, wire.Version)
		}
		wait, err := r.config.readWait(info.Signals, info.Watchdog)
		if err != nil {
			return err
		}
		r.info, r.wait, r.stage, r.retryAt = info, wait, configuring, 0
	case r.stage == configuring && f.Kind == wire.KindAccept && accept.Decode(f.Payload) == nil:
		r.command.Request, r.deviceErrors = accept.Request, accept.LinkErrors
		r.stage, r.refused = inSession, nil
	case r.stage == configuring && f.Kind == wire.KindRefusal && refusal.Decode(f.Payload) == nil:
		return r.config.Explain(r.info.Name, &refusal)
	}
	return nil
}

// Explain puts a device's refusal of this configuration in words.
func (c Config) Explain(device string, m *wire.Refusal) error {
	what := fmt.Sprintf("the device %q refuses the robot %q", device, c.Description.Name)
	if int(m.Joint) < len(c.Description.Joints) {
		what += fmt.Sprintf(": joint %d, %q", m.Joint+1, c.Description.Joints[m.Joint].Name)
	}
	text := safetext.Terminal(m.Text)
	switch {
	case m.Reason == wire.WrongName:
		return fmt.Errorf("%s: the device has %q in that place; give both ends the same robot, with the joints in the same order", what, m.Text)
	case m.Reason != wire.OutOfRange:
		return fmt.Errorf("%s: %s", what, text)
	case m.Value == -hal.NoLimit || m.Value == hal.NoLimit:
		return fmt.Errorf("%s: it is a wheel, and the device's firmware drives only joints that have limits; "+
			"flash the firmware that came with this program", what)
	case m.Min == m.Max:
		return fmt.Errorf("%s: %s is %g, and the device needs %g; check that the robot's file fits this device", what, text, m.Value, m.Min)
	}
	return fmt.Errorf("%s: %s is %g, and the device takes %g to %g; change it in the robot's file", what, text, m.Value, m.Min, m.Max)
}
