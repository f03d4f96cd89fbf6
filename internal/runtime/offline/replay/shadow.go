package replay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/runtime/record"
)

// shadow runs another policy on a log's states. It has a controller of its own, which is put into
// policy mode wherever the log's was, so that neither its faults nor its ramps put it out of step.
type shadow struct {
	tally
	controller        *control.Controller
	in                *control.Input
	out               control.Output
	extras, externals []int // the log's index of each of the controller's; -1 for an extra that it lacks

	standing []byte        // a snapshot from which a request to walk is obeyed
	stoodAt  time.Duration // its time
	shift    time.Duration // from the log's clock to the controller's
	running  bool
	unsynced bool // from a gap until the next snapshot
	resets   int64
}

func newShadow(log *record.Log, o Options, r *Result) (*shadow, error) {
	if o.Policy.Period() != log.Period {
		return nil, fmt.Errorf("the policy ticks every %v, but the log has a state every %v; "+
			"record a run at the policy's rate", o.Policy.Period(), log.Period)
	}
	// As many policies as the log has, so that its snapshots have a chance to fit.
	policies := slices.Repeat([]*policy.Policy{o.Policy}, len(log.Policies))
	cfg := control.Config{Robot: log.Robot, Limits: log.Limits, Policies: policies}
	cfg.Robot.Signals |= hal.HasLinearVelocity // the logged estimate stands in for it
	cfg.Limits.MaxSpeed = 20                   // m/s, and so no cap: the logged command has been capped already
	believeSensors(&cfg.Limits)
	controller, err := control.New(cfg)
	if err != nil {
		return nil, err
	}
	if _, used := terms.Reader(terms.LinearVelocity, o.Policy.Uses); used {
		// Only the robot as it was says whether there was an estimate to log.
		asLogged := control.Config{Robot: log.Robot, Limits: log.Limits, Policies: policies[:1]}
		if _, err := control.New(asLogged); err != nil {
			return nil, err
		}
	}

	s := &shadow{tally: newTally(log, o, r), controller: controller, in: controller.NewInput()}
	for _, name := range controller.Extras() {
		s.extras = append(s.extras, slices.Index(log.Extras, name))
		if !slices.Contains(log.Extras, name) {
			r.notef("the log has no command %q, so that stays at its default", name)
		}
	}
	for _, e := range controller.Externals() {
		i := slices.IndexFunc(log.Externals, func(logged policy.External) bool {
			return logged.Name == e.Name && logged.Size == e.Size
		})
		if i < 0 {
			return nil, fmt.Errorf("the policy observes the external term %q of %d values, which the log does not hold",
				e.Name, e.Size)
		}
		s.externals = append(s.externals, i)
	}
	return s, s.standUp(&cfg.Robot)
}

// believeSensors opens the cross-checks wide. This controller joins the log in mid-stride, where every reading
// would look like a jump. The log says which states were bad, and copyInput withholds those.
func believeSensors(l *control.Limits) {
	l.MaxAngleJump, l.MaxSpeedJump, l.MaxAttitudeError = 100, 2e4, 100
}

// standUp takes the controller to stand with an ideal robot.
func (s *shadow) standUp(robot *hal.Description) error {
	in := s.controller.NewInput()
	in.Request = control.RequestStand
	in.State = hal.State{
		Has:          robot.Signals &^ health,
		Armed:        true,
		Quaternion:   [4]float32{1},
		Acceleration: [3]float32{2: 9.81},
	}
	for i, j := range robot.Joints {
		in.State.Position[i] = j.Rest
	}
	for ; in.Time < time.Minute; in.Time += s.controller.Period() {
		s.controller.Step(in, &s.out)
		if s.out.Mode == control.ModeStand {
			s.standing = s.controller.AppendState(nil)
			s.stoodAt = in.Time
			return nil
		}
		in.State.Position = s.out.Command.Position
	}
	return errors.New("the policy's controller does not reach stand: " + s.out.Fault.Message())
}

// health is left out of the states: it does not depend on the policy, and the log shows what came of it.
const health = hal.HasTemperature | hal.HasVoltage

func (s *shadow) play(t *record.Tick) {
	s.unsynced = s.unsynced || t.Lost > 0
	held := t.Out.Rules&control.RuleBadState != 0 && (s.running || t.Out.Mode == control.ModePolicy)
	if !t.Out.Inferred && !held {
		s.running, s.unsynced = false, false
		return
	}
	if s.unsynced {
		if t.Snapshot == nil {
			return
		}
		// The logged policy's memory fits a policy of the same shape. Any other starts afresh.
		s.running = s.controller.RestoreState(t.Snapshot) == nil
		if !s.running {
			s.resets++
		}
		s.unsynced = false
		s.shift = 0
	}

	s.copyInput(t)
	if !s.running {
		// Its own snapshot always fits, and sets all that a failed restore may have touched.
		_ = s.controller.RestoreState(s.standing)
		s.shift = s.stoodAt + time.Duration(t.Missed+1)*s.controller.Period() - t.In.Time
		s.in.Request = control.RequestWalk
	}
	s.in.Time += s.shift
	s.controller.Step(s.in, &s.out)
	s.running = s.out.Mode != control.ModeDamping && (s.out.Inferred || s.out.Rules&control.RuleBadState != 0)
	if t.Out.Inferred {
		s.add(t, &s.out)
	}
}

func (s *shadow) copyInput(t *record.Tick) {
	extra, external := s.in.Extra, s.in.External
	*s.in = *t.In
	in := s.in
	in.Extra, in.External = extra, external
	in.Request = control.RequestNone
	in.Policy = -1
	in.Velocity = t.Out.Velocity
	if t.Out.Mode == control.ModeDamping {
		in.Velocity = t.In.Velocity // a fault has wiped the limited one
	}
	if t.Out.Rules&control.RuleBadState != 0 {
		in.Link = control.LinkTimeout
	}
	in.State.Has = in.State.Has&^health | hal.HasLinearVelocity
	in.State.LinearVelocity = t.Out.Estimate
	for k, i := range s.extras {
		if i >= 0 && i < len(t.In.Extra) {
			extra[k] = t.In.Extra[i]
		}
	}
	for k, i := range s.externals {
		external[k] = t.In.External[i]
	}
}

func (s *shadow) finish() {
	if s.resets > 0 {
		s.result.notef("the policy was reset after %d gap(s), since the log's snapshots do not fit it", s.resets)
	}
	s.tally.finish()
}
