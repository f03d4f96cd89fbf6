package policy

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/control/terms"
)

// row is all that Trot knows about a kind of term.
type row struct {
	terms.Row
	// elements names the values, and so gives the width.
	elements func(s *Spec, t *Term) []string
	// bounds is the range of the i-th value, with room to spare for any robot that is still on its feet.
	bounds func(s *Spec, t *Term, i int, element string) Range
	// bind, if there is one, checks the settings and turns names into indexes.
	bind func(p *Policy, field string, t *term) error
	// read writes the unscaled values. It runs in the tick, so it must not allocate.
	read func(p *Pipeline, t *term, out []float32)
	// stock terms are suggested, in the table's order, when an observation is too narrow for its network.
	stock bool
}

const (
	// unitLength allows for the rounding in a quaternion.
	unitLength = 1.001
	// The range of a duration in policy.yaml, in seconds.
	millisecond, hour = 0.001, 3600
	// maxStartTick is far more ticks than a gait's cycle has, and keeps a clock's nanoseconds from overflowing.
	maxStartTick = 1 << 20
)

var table = []row{
	{
		Row:      terms.Row{Name: string(LinearVelocity), Reads: terms.LinearVelocity},
		elements: named("x", "y", "z"),
		bounds:   within(20), // m/s, far faster than a legged robot runs
		read:     func(p *Pipeline, _ *term, out []float32) { copy(out, p.now.LinearVelocity[:]) },
		stock:    true,
	},
	{
		Row:      terms.Row{Name: string(AngularVelocity), Reads: terms.Gyro},
		elements: named("x", "y", "z"),
		bounds:   within(40), // an IMU's full scale is 2000 °/s
		read:     func(p *Pipeline, _ *term, out []float32) { copy(out, p.now.Gyro[:]) },
		stock:    true,
	},
	{
		Row:      terms.Row{Name: string(Gravity), Reads: terms.Orientation},
		elements: named("x", "y", "z"),
		bounds:   within(unitLength),
		read:     readGravity,
		stock:    true,
	},
	{
		Row:      terms.Row{Name: string(CommandTerm), Reads: terms.Commands, Of: terms.OfCommands},
		elements: chosenFrom((*Spec).commandNames),
		bounds:   commandBounds,
		bind:     bindCommands,
		read:     func(p *Pipeline, t *term, out []float32) { gather(out, p.now.Commands, t.index) },
		stock:    true,
	},
	{
		Row: terms.Row{Name: string(Phase), Reads: terms.Clock, Keys: []terms.Key{
			{Name: "period_s", Field: "Period", Required: true, Min: millisecond, Max: hour},
			{Name: "start_tick", Field: "StartTick", Max: maxStartTick},
			{Name: "zero_below", Field: "ZeroBelow", Max: 100, Reads: terms.Commands},
		}},
		elements: named("sin", "cos"),
		bounds:   within(1),
		bind:     bindPhase,
		read:     readPhase,
		stock:    true,
	},
	{
		Row: terms.Row{
			Name: string(GaitClock), Reads: terms.Clock | terms.Commands, Of: terms.OfCommands, OfRequired: true,
			Keys: []terms.Key{{Name: "pacing", Field: "Pacing"}},
		},
		elements: named("FL", "FR", "RL", "RR"),
		bounds:   within(1),
		bind:     bindGaitClock,
		read:     readGaitClock,
		stock:    true,
	},
	{
		Row: terms.Row{
			Name: string(LastAction), Reads: terms.PastActions, Of: terms.OfJoints,
			Keys: []terms.Key{{Name: "delay", Field: "Delay", Max: maxFrames - 1}},
		},
		elements: chosenFrom((*Spec).ActionJoints),
		bounds:   lastActionBounds,
		bind:     bindLastAction,
		read:     func(p *Pipeline, t *term, out []float32) { gather(out, p.past[t.Delay*len(p.raw):], t.index) },
		stock:    true,
	},
	{
		Row: terms.Row{
			Name: string(JointPosition), Reads: terms.Position, Of: terms.OfJoints,
			Keys: []terms.Key{{Name: "absolute", Field: "Absolute"}},
		},
		elements: chosenFrom((*Spec).jointNames),
		bounds:   within(4 * math.Pi),
		bind:     bindJointPosition,
		read:     func(p *Pipeline, t *term, out []float32) { gather(out, p.now.Position, t.index) },
	},
	{
		Row:      terms.Row{Name: string(JointVelocity), Reads: terms.Velocity, Of: terms.OfJoints},
		elements: chosenFrom((*Spec).jointNames),
		bounds:   within(100), // the controller's default for a speed that cannot be true
		bind:     bindJoints,
		read:     func(p *Pipeline, t *term, out []float32) { gather(out, p.now.Velocity, t.index) },
		stock:    true,
	},
	{
		Row: terms.Row{Name: string(Quaternion), Reads: terms.Orientation, Keys: []terms.Key{
			{Name: "order", Field: "WLast", Required: true, Words: []string{"wxyz", "xyzw"}},
		}},
		elements: quaternionElements,
		bounds:   within(unitLength),
		read:     readQuaternion,
	},
	{
		Row:      terms.Row{Name: string(EulerAngles), Reads: terms.Orientation, Of: terms.OfAngles},
		elements: chosenFrom(func(*Spec) []string { return angleNames() }),
		bounds:   within(math.Pi),
		bind:     bindEulerAngles,
		read:     readEulerAngles,
	},
	{
		Row: terms.Row{Name: string(Sawtooth), Reads: terms.Clock, Keys: []terms.Key{
			{Name: "frequency_hz", Field: "Frequency", Required: true, Min: 1.0 / hour, Max: maxRateHz},
			{Name: "phases", Field: "Phases", Required: true},
			{Name: "start_tick", Field: "StartTick", Max: maxStartTick},
			{Name: "rest_below", Field: "RestBelow", Max: 100, Reads: terms.Commands},
			{Name: "rest", Field: "Rest", Min: -terms.Wide, Max: terms.Wide},
		}},
		elements: func(_ *Spec, t *Term) []string { return numbered(len(t.Phases)) },
		bounds:   func(_ *Spec, t *Term, _ int, _ string) Range { return Range{min(t.Rest, 0), max(t.Rest, 1)} },
		bind:     bindSawtooth,
		read:     readSawtooth,
	},
	{
		Row:      terms.Row{Name: string(Acceleration), Reads: terms.Acceleration},
		elements: named("x", "y", "z"),
		bounds:   within(160), // an IMU's full scale is 16 g
		read:     func(p *Pipeline, _ *term, out []float32) { copy(out, p.now.Acceleration[:]) },
	},
	{
		Row: terms.Row{
			Name: string(FootContact), Reads: terms.FootForce, Of: terms.OfFeet, OfRequired: true,
			Keys: []terms.Key{{Name: "threshold_n", Field: "Threshold", Max: 1e4, Default: 10}},
		},
		elements: func(_ *Spec, t *Term) []string { return t.Of },
		bounds:   func(*Spec, *Term, int, string) Range { return Range{0, 1} },
		bind:     bindFeet,
		read:     readFootContact,
	},
	{
		Row: terms.Row{Name: string(Constant), Keys: []terms.Key{
			{Name: "values", Field: "Values", Required: true},
		}},
		elements: func(_ *Spec, t *Term) []string { return numbered(len(t.Values)) },
		bounds:   func(_ *Spec, t *Term, i int, _ string) Range { return Range{t.Values[i], t.Values[i]} },
		read:     func(_ *Pipeline, t *term, out []float32) { copy(out, t.Values) },
	},
	{
		Row: terms.Row{Name: string(ExternalTerm), Reads: terms.External, Keys: []terms.Key{
			{Name: "name", Field: "External.Name", Required: true},
			{Name: "size", Field: "External.Size", Required: true, Min: 1, Max: maxSupplied},
			maxAgeKey,
		}},
		elements: suppliedElements,
		bounds:   within(terms.Wide),
		bind:     bindExternal,
		read:     readExternal,
	},
	{
		Row: terms.Row{Name: string(HeightScan), Reads: terms.External, Keys: []terms.Key{
			{Name: "name", Field: "External.Name"},
			{Name: "x_m", Field: "Grid.X", Required: true},
			{Name: "y_m", Field: "Grid.Y", Required: true},
			{Name: "fastest", Field: "Grid.YFastest", Required: true, Words: []string{"x", "y"}},
			{Name: "height_m", Field: "Grid.Height", Required: true, Min: -maxReach, Max: maxReach},
			{Name: "cell_m", Field: "Grid.Cell", Max: maxReach},
			maxAgeKey,
		}},
		elements: suppliedElements,
		bounds:   within(terms.Wide),
		bind:     bindHeightScan,
		read:     readExternal,
	},
	{
		Row: terms.Row{Name: string(DepthImage), Reads: terms.External, Keys: []terms.Key{
			{Name: "name", Field: "External.Name"},
			{Name: "width", Field: "Image.Width", Required: true, Min: 1, Max: maxSupplied},
			{Name: "height", Field: "Image.Height", Required: true, Min: 1, Max: maxSupplied},
			{Name: "missing_m", Field: "Image.Missing", Required: true, Max: maxReach},
			maxAgeKey,
		}},
		elements: suppliedElements,
		bounds:   within(terms.Wide),
		bind:     bindDepthImage,
		read:     readDepthImage,
	},
}

var maxAgeKey = terms.Key{Name: "max_age_s", Field: "External.MaxAge", Min: millisecond, Max: hour, Default: 0.2}

func init() {
	for _, r := range table {
		terms.Publish(r.Row)
	}
}

// rowOf is nil for an unknown kind.
func rowOf(kind Kind) *row {
	i := slices.IndexFunc(table, func(r row) bool { return r.Name == string(kind) })
	if i < 0 {
		return nil
	}
	return &table[i]
}

func named(names ...string) func(*Spec, *Term) []string {
	return func(*Spec, *Term) []string { return slices.Clone(names) }
}

// chosenFrom is for a term that has a value for each name in its Of, or for all if that is empty.
func chosenFrom(all func(*Spec) []string) func(*Spec, *Term) []string {
	return func(s *Spec, t *Term) []string {
		if len(t.Of) > 0 {
			return t.Of
		}
		return all(s)
	}
}

func within(limit float32) func(*Spec, *Term, int, string) Range {
	return func(*Spec, *Term, int, string) Range { return Range{-limit, limit} }
}
