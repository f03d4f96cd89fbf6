package bridge

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/safetext"
)

const (
	// openTimeout allows for a board that resets when its port is opened.
	openTimeout = 3 * time.Second
	// retryPeriod is how long an answer is waited for before the frame is sent again.
	retryPeriod = 100 * time.Millisecond
)

// stage is how far the handshake has got.
type stage uint8

const (
	greeting  stage = iota
	switching       // to a faster rate
	trying          // whether the line carries it
	configuring
	inSession
)

// handshake is a state machine, so that after a reconnection it can span ticks and stall none.
type handshake struct {
	stage     stage
	retryAt   time.Duration
	awaiting  bool   // a frame of this stage is unanswered
	configure []byte // the payload
	info      wire.Info
	offer     wire.Offer // empty for a device that has made none
	rate      rate
	refused   error // why this device cannot be used
	heard     bool  // any bytes at all
	resuming  bool  // Open is over, so the robot may be in any pose when a new session starts
	wasReset  bool  // the device forgot the last session
}

// enter makes a stage's first frame due.
func (r *Robot) enter(s stage) {
	r.stage = s
	r.retryAt, r.awaiting = 0, false
	r.rate.count = 0
	if s == greeting {
		r.slowDown()
	}
}

func (r *Robot) endSession() {
	r.enter(greeting)
	r.refused, r.wasReset = nil, false
	r.short.base.Forget()
	r.trigger.Reset()
	r.armUntil, r.unanswered = 0, 0
}

// firstState waits for a session and a state, or explains why none came.
func (r *Robot) firstState() error {
	var state hal.State
	for end := r.clk.Now() + openTimeout; r.clk.Now() < end+r.rate.spent; {
		if r.Read(&state) == nil {
			return nil
		}
		if r.refused != nil {
			return r.refused
		}
		r.clk.SleepUntil(r.clk.Now() + time.Millisecond)
	}
	baud := r.config.startBaud()
	switch {
	case r.info.Version != 0:
		return r.explainNoState()
	case r.heard:
		return fmt.Errorf("the port sends bytes, but not Trot's protocol; "+
			"check that it is the right port, and that the device runs at %d baud", baud)
	}
	return fmt.Errorf("nothing answered on the port in %v at %d baud; "+
		"check the power, the wiring and that the firmware is flashed", openTimeout, baud)
}

// shakeHands goes as far as it can by the deadline. It always returns an ErrDisconnected.
func (r *Robot) shakeHands(deadline time.Duration) error {
	late := 0
	for r.stage != inSession && r.request(deadline) == nil {
		f, err := r.receive(min(deadline, r.retryAt), &late)
		if errors.Is(err, hal.ErrTimeout) && r.clk.Now() >= r.retryAt {
			// This is judged only after reading what has come, since a stall of this computer is not the line's fault.
			if r.rateFailed() {
				r.abandonRate()
			}
			r.awaiting = false
			if r.clk.Now() < deadline {
				continue
			}
		}
		if err != nil {
			break
		}
		if f.Seq != r.seq {
			continue
		}
		if err := r.answer(f); err != nil {
			r.refuse(err)
		}
	}
	if r.refused != nil {
		return errors.Join(r.whyNoSession(), r.refused)
	}
	return r.whyNoSession()
}

// refuse starts again after a pause, and gives every rate another chance.
func (r *Robot) refuse(why error) {
	r.enter(greeting)
	r.refused = why
	r.retryAt = r.clk.Now() + retryPeriod
	r.rate.ceiling = r.config.topBaud()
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
	if r.awaiting || now < r.retryAt {
		return nil
	}
	r.retryAt, r.awaiting = now+retryPeriod, true
	switch r.stage {
	case greeting:
		return r.sendHello(deadline)
	case switching:
		r.rate.count++
		return r.send(wire.KindSwitch, wire.AppendBaud(r.payload, r.rate.wanted), deadline)
	case trying:
		return r.send(wire.KindEcho, echoPayload(r.payload), deadline)
	default:
		r.retryAt += r.wireTime(len(r.configure))
		return r.sendConfigure(deadline)
	}
}

// sendHello puts a query first, under the same number. An offer then comes before the info or not at all,
// so a device that knows no query costs no wait.
func (r *Robot) sendHello(deadline time.Duration) error {
	r.offer = wire.Offer{}
	if err := r.send(wire.KindQuery, nil, deadline); err != nil {
		return err
	}
	r.seq--
	return r.send(wire.KindHello, nil, deadline)
}

// sendConfigure puts a resume first once Open is over, since only during Open is the robot known to be at rest.
func (r *Robot) sendConfigure(deadline time.Duration) error {
	if r.resuming {
		if err := r.send(wire.KindResume, nil, deadline); err != nil {
			return err
		}
	}
	return r.send(wire.KindConfigure, r.configure, deadline)
}

// answer takes the device's reply in the present stage. Its error is why the device cannot be used.
func (r *Robot) answer(f wire.Frame) error {
	var (
		offer   wire.Offer
		info    wire.Info
		accept  wire.Accept
		refusal wire.Refusal
	)
	switch {
	case r.stage == greeting && f.Kind == wire.KindOffer && offer.Decode(f.Payload) == nil:
		r.offer = offer
	case r.stage == greeting && f.Kind == wire.KindInfo && info.Decode(f.Payload) == nil:
		if info.Version != wire.Version {
			return fmt.Errorf("the device speaks protocol version %d and this program version %d; "+
				"flash the firmware that came with it", info.Version, wire.Version)
		}
		r.info = info
		r.rate.wanted = r.chooseBaud()
		if r.rate.wanted == 0 {
			return r.settleRate()
		}
		r.enter(switching)
	case r.stage == switching && f.Kind == wire.KindSwitched:
		r.beginTrial()
	case r.stage == trying && f.Kind == wire.KindEchoed && bytes.Equal(f.Payload, echoPayload(r.payload)):
		r.rate.count++
		r.retryAt, r.awaiting = 0, false
		if r.rate.count == trialEchoes {
			return r.settleRate()
		}
	case r.stage == configuring && f.Kind == wire.KindAccept && accept.Decode(f.Payload) == nil:
		r.command.Request, r.deviceErrors = accept.Request, accept.LinkErrors
		r.stage, r.refused = inSession, nil
	case r.stage == configuring && f.Kind == wire.KindRefusal && refusal.Decode(f.Payload) == nil:
		return r.config.Explain(r.info.Name, &refusal)
	}
	return nil
}

// settleRate goes on to the configure, if the rate that has been reached suits the period.
func (r *Robot) settleRate() error {
	wait, err := r.config.readWait(r.info.Signals, r.info.Watchdog, r.rate.baud)
	if err != nil && r.rate.baud < r.config.topBaud() {
		return fmt.Errorf("%w; the device, the adapter or the line allows no faster rate", err)
	}
	if err != nil {
		return err
	}
	r.wait = wait
	r.enter(configuring)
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
		return fmt.Errorf("%s: the device has %q in that place; "+
			"give both ends the same robot, with the joints in the same order", what, m.Text)
	case m.Reason != wire.OutOfRange:
		return fmt.Errorf("%s: %s", what, text)
	case m.Value == -hal.NoLimit || m.Value == hal.NoLimit:
		return fmt.Errorf("%s: it is a wheel, and the device's firmware drives only joints that have limits; "+
			"flash the firmware that came with this program", what)
	case m.Min == m.Max:
		return fmt.Errorf("%s: %s is %g, and the device needs %g; check that the robot's file fits this device",
			what, text, m.Value, m.Min)
	}
	return fmt.Errorf("%s: %s is %g, and the device takes %g to %g; change it in the robot's file",
		what, text, m.Value, m.Min, m.Max)
}
