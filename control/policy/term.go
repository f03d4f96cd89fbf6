package policy

import (
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/internal/fmath"
)

// reader is a Kind as a number, which a switch takes faster than a string.
type reader uint8

const (
	readCommand reader = iota
	readLinearVelocity
	readAngularVelocity
	readGravity
	readJointPosition
	readJointVelocity
	readLastAction
	readPhase
	readGaitClock
	readQuaternion
	readAcceleration
	readFootContact
	readConstant
	readExternal
)

var kinds = []Kind{
	CommandTerm, LinearVelocity, AngularVelocity, Gravity, JointPosition, JointVelocity, LastAction,
	Phase, GaitClock, Quaternion, Acceleration, FootContact, Constant, ExternalTerm,
}

// term is a Term with its names turned into indexes.
type term struct {
	*Term
	reader        reader
	index         []int // into what it reads
	place         int   // which gait clock or external vector
	at, len       int   // in the frame
	scale, offset []float32
	labels        []string
}

func (p *Policy) compileTerm(field string, spec *Term) (term, error) {
	kind := slices.Index(kinds, spec.Kind)
	if kind < 0 {
		return term{}, errorAt(field, "unknown term %q", spec.Kind)
	}
	t := term{Term: spec, reader: reader(kind)}
	elements := p.spec.Elements(spec)
	if t.len = len(elements); t.len == 0 {
		return t, errorAt(field, "the %s term has no values", spec.Kind)
	}
	name := string(spec.Kind)
	if spec.Kind == ExternalTerm {
		name = spec.External.Name
	}
	for _, e := range elements {
		t.labels = append(t.labels, name+" "+e)
	}
	err := p.bind(field, &t, elements)
	if err != nil {
		return t, err
	}
	if t.scale, err = spread(field+".scale", spec.Scale, t.len, 1); err != nil {
		return t, err
	}
	if t.offset, err = spread(field+".offset", spec.Offset, t.len, 0); err != nil {
		return t, err
	}
	if spec.Kind == JointPosition && !spec.Absolute {
		t.offset = slices.Clone(t.offset)
		for i, j := range t.index {
			t.offset[i] -= p.spec.DefaultPose[j]
		}
	}
	return t, spec.Clip.validate(field + ".clip")
}

// bind finds what the term reads, and checks the settings of its kind.
func (p *Policy) bind(field string, t *term, elements []string) (err error) {
	switch t.Kind {
	case JointPosition, JointVelocity:
		t.index, err = indexes(field, "joint", elements, p.spec.Joints)
	case CommandTerm:
		t.index, err = indexes(field, "command", elements, p.spec.commandNames())
	case LastAction:
		if t.Delay < 0 || t.Delay >= maxFrames {
			return errorAt(field, "the delay is %d ticks, expected 0 to %d", t.Delay, maxFrames-1)
		}
		p.delays = max(p.delays, t.Delay+1)
		t.index, err = indexes(field, "action joint", elements, p.spec.ActionJoints())
	case Phase:
		if t.Period <= 0 || t.StartTick < 0 || t.ZeroBelow < 0 || !fmath.Finite(t.ZeroBelow) {
			return errorAt(field, "a phase needs a positive period, and a start and a zero_below that are not negative")
		}
		for _, v := range VelocityCommands() {
			if i := slices.Index(p.spec.commandNames(), v.Name); i >= 0 {
				t.index = append(t.index, i)
			}
		}
	case GaitClock:
		if len(t.Of) != 5 {
			return errorAt(field, "a gait clock needs five commands: frequency, phase, offset, bound and stance")
		}
		t.place = p.clocks
		p.clocks++
		t.index, err = indexes(field, "command", t.Of, p.spec.commandNames())
	case FootContact:
		for _, foot := range elements {
			if !slices.Contains(p.feet, foot) {
				p.feet = append(p.feet, foot)
			}
		}
		t.index, err = indexes(field, "foot", elements, p.feet)
	case ExternalTerm:
		e := t.External
		if e.Name == "" || e.Size > maxValues || e.MaxAge <= 0 {
			return errorAt(field, "an external term needs a name, a size up to %d and a positive age limit", maxValues)
		}
		if t.place = slices.IndexFunc(p.externals, func(o External) bool { return o.Name == e.Name }); t.place < 0 {
			t.place = len(p.externals)
			p.externals = append(p.externals, e)
		} else if p.externals[t.place] != e {
			return errorAt(field, "%q appears earlier with another size or age limit", e.Name)
		}
	}
	return err
}

// read writes a term's unscaled values.
func (p *Pipeline) read(t *term, r *Readings, out []float32) {
	switch t.reader {
	case readCommand:
		gather(out, r.Commands, t.index)
	case readLinearVelocity:
		copy(out, r.LinearVelocity[:])
	case readAngularVelocity:
		copy(out, r.Gyro[:])
	case readGravity:
		g := vec.Down(r.Quaternion)
		out[0], out[1], out[2] = g.X, g.Y, g.Z
	case readJointPosition:
		gather(out, r.Position, t.index)
	case readJointVelocity:
		gather(out, r.Velocity, t.index)
	case readLastAction:
		gather(out, p.past[t.Delay*len(p.raw):], t.index)
	case readPhase:
		out[0], out[1] = p.readPhase(t, r.Commands)
	case readGaitClock:
		p.readGaitClock(t, r.Commands, out)
	case readQuaternion:
		if copy(out, r.Quaternion[:]); t.WLast {
			out[0], out[1], out[2], out[3] = out[1], out[2], out[3], out[0]
		}
	case readAcceleration:
		copy(out, r.Acceleration[:])
	case readFootContact:
		for i, foot := range t.index {
			if out[i] = 0; r.FootForce[foot] > t.Threshold {
				out[i] = 1
			}
		}
	case readConstant:
		copy(out, t.Values)
	case readExternal:
		copy(out, r.External[t.place])
	}
}

func gather(out, from []float32, index []int) {
	for i, j := range index {
		out[i] = from[j]
	}
}

func (p *Pipeline) readPhase(t *term, commands []float32) (sin, cos float32) {
	var c [3]float32
	gather(c[:], commands, t.index)
	if v := (vec.V{X: c[0], Y: c[1], Z: c[2]}); fmath.Sqrt(v.Dot(v)) < t.ZeroBelow {
		return 0, 0
	}
	// Whole nanoseconds, so that the phase is as exact after a day as after a second.
	into := time.Duration(p.ticks+int64(t.StartTick)) * p.period % t.Period
	angle := float32(float64(into) / float64(t.Period) * (2 * math.Pi))
	return fmath.Sin(angle), fmath.Cos(angle)
}

// gaitClock is the walk-these-ways gait index, in cycles, at the last tick that used it.
type gaitClock struct {
	cycle float64
	ticks int64
}

func (p *Pipeline) readGaitClock(t *term, commands, out []float32) {
	var c [5]float32
	gather(c[:], commands, t.index)
	frequency, phase, offset, bound, stance := float64(c[0]), float64(c[1]), float64(c[2]), float64(c[3]), float64(c[4])

	last := p.clocks[t.place]
	elapsed := float64(time.Duration(p.ticks+1-last.ticks)*p.period) / 1e9
	cycle := fraction(last.cycle + float64(elapsed*frequency))
	p.nextClocks[t.place] = gaitClock{cycle, p.ticks + 1}

	if t.Pacing {
		offset, bound = bound, offset
	}
	for i, shift := range [4]float64{phase + offset + bound, offset, bound, phase} {
		// Stance takes the first half of the sine, and swing the second.
		u := fraction(cycle + shift)
		if u < stance {
			u /= stance
		} else {
			u = 1 + (u-stance)/(1-stance)
		}
		out[i] = fmath.Sin(float32(u * math.Pi))
	}
}

func fraction(x float64) float64 { return x - math.Floor(x) }

// shape offsets, scales and clips a term's values in place.
func (t *term) shape(values []float32, last *Range) {
	for i, v := range values {
		v += t.offset[i]
		if t.Clip != nil && t.ClipFirst {
			v = t.Clip.clamp(v)
		}
		v = float32(v * t.scale[i])
		if t.Clip != nil && !t.ClipFirst {
			v = t.Clip.clamp(v)
		}
		if last != nil {
			v = last.clamp(v)
		}
		values[i] = v
	}
}
