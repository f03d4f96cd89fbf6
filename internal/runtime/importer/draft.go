package importer

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/runtime/importer/guess"
	"github.com/trotrt/trot/internal/safetext"
)

// These only bound what a damaged config can ask for. Each is far above any real value.
const (
	maxPeriod       = time.Hour
	maxFrames       = 1000
	maxInputWidth   = 1 << 20
	maxExternalSize = 1 << 16
)

const (
	// externalAge is policy.yaml's default for how old a supplied value may be.
	externalAge = 200 * time.Millisecond
	unlimited   = math.MaxFloat32
)

// noLimit is the range of what is not clipped.
var noLimit = policy.Range{-unlimited, unlimited}

// draft is a policy in the making. A reader fills in all of spec except its networks.
type draft struct {
	Options
	*found
	spec   policy.Spec
	source string
	// from says where a value came from, by its key in policy.yaml; see termKey for terms.
	from     map[string]string
	warnings []string
	rounding *Rounding // what Float16 did

	networks []*network // in the order in which they run
	// inputs names the input that each observation feeds. If nil, all feed one input, end to end.
	inputs []string
	// skipped are unknown action terms, which are harmless if they take none of the network's output.
	skipped []string
	// widthAdvice is added when the observation does not fit the model.
	widthAdvice string
	copies      []fileCopy
	used        []string // the config files that were read
	documents   []*document
	actions     map[string][]string // the joints of each action term
	passive     []string            // joints of the training simulator that no motor drives
	namedAction string              // the output that the config calls the action, if it does

	assumptions []assumption
	choices     choices
	guessed     *guess.Result
}

func newDraft(o Options, f *found, c choices) *draft {
	return &draft{
		Options: o, found: f, choices: c,
		from: map[string]string{}, actions: map[string][]string{}, warnings: []string{},
	}
}

func (d *draft) warnf(format string, args ...any) {
	d.warnings = append(d.warnings, safetext.Sprintf(format, args...))
}

func termKey(observation string, term int) string { return fmt.Sprintf("%s[%d]", observation, term) }

func (d *draft) addTerm(o *policy.Observation, t policy.Term, from string) {
	d.from[termKey(o.Name, len(o.Terms))] = from
	o.Terms = append(o.Terms, t)
}

func (d *draft) setPeriod(seconds float64, from string) {
	if seconds > 0 {
		// It is rounded, since 0.005 x 4 is not quite 0.02.
		d.spec.RateHz = math.Round(1e6/seconds) / 1e6
		d.from["rate_hz"] = from
	}
}

func (d *draft) setBeyondRange(unclamped bool, from string) {
	d.spec.Action.TorqueBeyondRange = unclamped
	d.from["action.beyond_range"] = from
}

// finish applies the flags, and asks for what is still missing.
func (d *draft) finish() error {
	s := &d.spec
	if d.RateHz != 0 {
		if s.RateHz != 0 && s.RateHz != d.RateHz && d.Preset == "" {
			d.doubtf("--rate %g overrides the %g Hz of %s", d.RateHz, s.RateHz, d.from["rate_hz"])
		}
		s.RateHz = d.RateHz
		d.from["rate_hz"] = "--rate"
	}
	if s.RateHz == 0 {
		return fmt.Errorf("%s does not hold the policy's rate; give it with --rate, as in --rate 50\n"+
			"  it is 1 / (physics step x decimation)", d.source)
	}
	if s.Commands == nil {
		s.Commands = policy.VelocityCommands()
		d.from["commands"] = "Trot's default; the source gives no range"
		d.warnf("%s gives no command range, so the default applies: vx ±1, vy ±0.5, yaw_rate ±1", d.source)
	}
	if err := d.finishGains(); err != nil {
		return err
	}
	d.tidy()
	return d.fitRobot()
}

func (d *draft) finishGains() error {
	s, n := &d.spec, len(d.spec.Joints)
	for _, g := range []struct {
		name string
		flag []float32
		into *[]float32
	}{{"kp", d.Kp, &s.Kp}, {"kd", d.Kd, &s.Kd}} {
		switch len(g.flag) {
		case 0:
			continue
		case 1, n:
			*g.into = slices.Repeat(g.flag, n/len(g.flag))
			d.from["gains."+g.name] = "--" + g.name
		default:
			return safetext.Errorf("--%s has %d numbers, expected 1, or %d in the order %s",
				g.name, len(g.flag), n, list(s.Joints))
		}
	}
	d.dropSprings()
	if !d.usableGains() || s.Kd == nil {
		return fmt.Errorf("%s gives no usable gains: a joint's are missing or zero, as with a learned actuator model\n"+
			"  give them with --kp and --kd; Unitree's Go1 and Go2 policies are commonly deployed at --kp 20 --kd 0.5",
			d.source)
	}
	return nil
}

// tidy leaves out what policy.yaml assumes anyway.
func (d *draft) tidy() {
	s, a := &d.spec, &d.spec.Action
	d.tidyAction()
	if slices.Equal(a.Joints, s.Joints) {
		a.Joints = nil
	}
	for i := range s.Observations {
		o := &s.Observations[i]
		for j := range o.Terms {
			t := &o.Terms[j]
			if !terms.Find(t.Kind).OfRequired && slices.Equal(t.Of, s.Elements(&policy.Term{Kind: t.Kind})) {
				t.Of = nil
			}
			if all(t.Scale, 1) {
				t.Scale = nil
			}
			if all(t.Offset, 0) {
				t.Offset = nil
			}
			if t.Frames == 1 {
				t.Frames = 0
			}
			t.ClipFirst = t.ClipFirst && t.Clip != nil && t.Scale != nil
		}
		shareHistory(o)
	}
}

// shareHistory states the number of frames once, where every term has the same.
func shareHistory(o *policy.Observation) {
	frames := each(o.Terms, func(t policy.Term) int { return t.Frames })
	if len(frames) == 0 || frames[0] <= 1 || !all(frames, frames[0]) {
		return
	}
	o.History.Frames = frames[0]
	for i := range o.Terms {
		o.Terms[i].Frames = 0
	}
}

func (d *draft) fitRobot() error {
	if d.Robot == nil {
		return nil
	}
	names := d.Robot.JointNames()
	for _, name := range d.spec.Joints {
		if !slices.Contains(names, name) {
			return safetext.Errorf("robot %s has no joint %q, which comes from %s; did you mean %q?\n"+
				"  give the robot's names in the policy's order with --joints\n  the policy's: %s\n  the robot's: %s",
				d.Robot.Name, name, d.from["joints"], safetext.Nearest(name, names), list(d.spec.Joints), list(names))
		}
	}
	return nil
}

func limit(l float32) *policy.Range { return &policy.Range{-l, l} }

func velocity(vx, vy, yawRate policy.Range) []policy.Command {
	commands := policy.VelocityCommands()
	commands[0].Range, commands[1].Range, commands[2].Range = vx, vy, yawRate
	return commands
}
