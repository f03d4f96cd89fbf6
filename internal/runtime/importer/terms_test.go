package importer

import (
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// These tests walk the table of terms. They are here because this package sees both the writer and the reader.

// sampleModel has a symbolic dimension and a state, so that a Spec can set both.
func sampleModel() fs.FS {
	g := onnxtest.New()
	sum := g.Op("Add", g.Input("obs", -1, 2), g.Input("h_in", 1, 2))
	return g.Output("actions", sum).Output("h_out", sum).FS("actor.onnx")
}

// sampleTerm gives the term's required keys a value that is not their default, or all of its keys.
func sampleTerm(row terms.Row, allKeys bool) policy.Term {
	t := policy.Term{Kind: policy.Kind(row.Name)}
	if allKeys || row.OfRequired {
		t.Of = map[string][]string{
			terms.OfJoints:   {"knee", "hip"},
			terms.OfCommands: {"rate", "vx", "half", "half", "half"},
			terms.OfFeet:     {"toe", "heel"},
			terms.OfAngles:   {"yaw", "roll"},
		}[row.Of]
	}
	for _, key := range row.Keys {
		if !allKeys && !key.Required {
			continue
		}
		v := min(max(key.Min, key.Default)+2, key.Max)
		field := config.TermField(&t, key)
		for _, value := range []any{true, int(v), float32(v), v, time.Duration(v * 1e9), "a " + row.Name,
			f32{7.25, -0.5}} {
			if reflect.TypeOf(value) == field.Type() {
				field.Set(reflect.ValueOf(value))
			}
		}
	}
	if row.Reads == terms.External && !allKeys {
		t.External.MaxAge = externalAge // a Spec has no default for it
	}
	return t
}

// sampleSpec sets every field but those of single kinds of term. Its first observation is the given terms.
func sampleSpec(first ...policy.Term) policy.Spec {
	shaped := policy.Term{
		Kind: policy.Gravity, Scale: f32{1, 2, 3}, Offset: f32{4, 5, 6}, Clip: limit(9), ClipFirst: true, Frames: 1,
		Fill: f32{0, 0, -1},
	}
	return policy.Spec{
		Name: "a sample", RateHz: 62.5, Joints: []string{"hip", "knee", "tail"},
		DefaultPose: f32{0.5, -3, 3}, Kp: f32{20, 0, 5}, Kd: f32{1, 2, 3}, Armature: f32{0.01, 0.02, 0.03},
		Doubts: []policy.Doubt{
			{Message: "it's #1, {a: b}"}, {Guessed: "gains.kp", Message: "two\nlines"}, {Guessed: "joints"},
		},
		Commands: []policy.Command{
			{Name: "rate", Range: policy.Range{2, 4}, Default: 3},
			{Name: "vx", Range: policy.Range{-0.5, 3}},
			{Name: "half", Range: policy.Range{0.25, 0.75}, Default: 0.5},
		},
		Observations: []policy.Observation{
			{Name: "first", Terms: first},
			{
				Name: "shaped", Terms: []policy.Term{shaped}, Clip: &policy.Range{-7, 8},
				History: policy.History{Frames: 2, NewestFirst: true, ByTerm: true, FillFirst: true},
			},
			{Name: "sparse", Terms: []policy.Term{gravity}, History: policy.History{Ages: []int{0, 2}}},
		},
		Networks: []policy.Network{{
			Name: "actor", File: "actor.onnx", Golden: "golden.npz", Dims: map[string]int{"batch": 1},
			Inputs: map[string][]policy.Source{"obs": {"shaped[0:1]", "sparse[0:1]"}},
			State:  map[string]string{"h_in": "h_out"},
		}},
		Action: policy.Action{
			From: "actor.actions", Joints: []string{"knee", "hip"}, Clip: ranges{{-1, 2}, {-3, 4}},
			Scale: f32{0.25, 0.5}, Offset: f32{-1, 0.4}, Smoothing: 0.25,
			TorqueBeyondRange: true, TargetClip: ranges{{-5, 6}, {-7, 8}},
			Control: []policy.Control{policy.SpeedControl, policy.RelativeControl}, Blend: 0.2,
			ToLimits: ranges{noLimit, {-1, 2}},
		},
	}
}

func survivesYAML(t *testing.T, spec policy.Spec) {
	t.Helper()
	text, _ := (&draft{spec: spec}).write()
	p, err := config.BuildPolicy(must.Get(yamlfile.Parse(config.PolicyFile, []byte(text))), "unnamed", sampleModel())
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	if got := p.Spec(); !reflect.DeepEqual(got, spec) {
		t.Errorf("wrote %+v\nread  %+v\n%s", spec, got, text)
	}
}

// noteFields records each struct field under v, and whether it is set anywhere.
func noteFields(v reflect.Value, set map[string]bool) {
	switch v.Kind() {
	case reflect.Pointer:
		noteFields(v.Elem(), set)
	case reflect.Slice, reflect.Array, reflect.Map:
		for _, item := range v.Seq2() {
			noteFields(item, set)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			name := v.Type().Name() + "." + v.Type().Field(i).Name
			set[name] = set[name] || !v.Field(i).IsZero()
			noteFields(v.Field(i), set)
		}
	}
}

func TestEveryFieldOfASpecSurvivesYAML(t *testing.T) {
	spec := sampleSpec(each(terms.All(), func(row terms.Row) policy.Term { return sampleTerm(row, true) })...)
	slow := spec.Networks[0]
	slow.Name, slow.Every, slow.Delay = "encoder", 5, 3
	spec.Networks[0].Inputs = map[string][]policy.Source{"obs": {"encoder.actions[0:1]", "sparse[0:1]"}}
	spec.Networks = []policy.Network{slow, spec.Networks[0]}
	set := map[string]bool{}
	noteFields(reflect.ValueOf(spec), set)
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if !set[name] {
			t.Errorf("%s is never set: give it a key in its term's row, or a value in sampleSpec", name)
		}
	}
	survivesYAML(t, spec)

	spec = sampleSpec(gravity)
	spec.Commands = nil
	survivesYAML(t, spec)
}

func TestEveryTerm(t *testing.T) {
	for _, row := range terms.All() {
		t.Run(row.Name, func(t *testing.T) {
			for _, allKeys := range []bool{false, true} {
				spec := sampleSpec(sampleTerm(row, allKeys))
				survivesYAML(t, spec)
				if !allKeys {
					spec.Action.Clip = nil
				}
				p := must.Get(policy.New(spec, sampleModel()))
				staysInBounds(t, p)
				readsOnlyItsInputs(t, p)
				pipe, r := p.NewPipeline(), p.NewReadings()
				same(t, "allocations", testing.AllocsPerRun(20, func() { pipe.Observe(r) }), 0)
			}
		})
	}
}

// tickAtExtremes runs a tick with the given inputs at the ends of what sensors give, and returns the first term.
func tickAtExtremes(p *policy.Policy, pipe *policy.Pipeline, inputs terms.Inputs, seed uint64) []float32 {
	r := p.NewReadings()
	random := func(input terms.Inputs) *rand.Rand { return rand.New(rand.NewPCG(seed, uint64(input))) }
	push := func(input terms.Inputs, limit float32, values ...float32) []float32 {
		source := random(input)
		for i := range values {
			if inputs&input != 0 {
				values[i] = limit * float32(source.IntN(3)-1)
			}
		}
		return values
	}
	push(terms.Position, 3*math.Pi, r.Position...)
	push(terms.Velocity, 100, r.Velocity...)
	push(terms.Gyro, 2000*math.Pi/180, r.Gyro[:]...)
	push(terms.Acceleration, 16*9.81, r.Acceleration[:]...)
	push(terms.LinearVelocity, 20, r.LinearVelocity[:]...)
	push(terms.FootForce, math.MaxFloat32, r.FootForce...)
	for _, values := range r.External {
		push(terms.External, terms.Wide, values...)
	}
	q := push(terms.Orientation, 1, 1, 0, 0, 0)
	if length := math.Sqrt(float64(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])); length > 0 {
		r.Quaternion = [4]float32(each(q, func(v float32) float32 { return v / float32(length) }))
	}
	ends := random(terms.Commands)
	for i, c := range p.Spec().Commands {
		if inputs&terms.Commands != 0 {
			r.Commands[i] = c.Range[ends.IntN(2)]
		}
	}
	if inputs&terms.Clock != 0 {
		pipe.Skip(random(terms.Clock).IntN(1000))
	}
	pipe.Observe(r)
	push(terms.PastActions, terms.Wide, pipe.Action()...)
	pipe.Commit(1)
	return pipe.Observation()[:p.Layout()[0].Len]
}

const (
	allInputs = ^terms.Inputs(0)
	// Enough to meet each of the 81 orientations, and every end of every range, several times.
	extremeTicks = 500
)

func staysInBounds(t *testing.T, p *policy.Policy) {
	t.Helper()
	spec, pipe := p.Spec(), p.NewPipeline()
	bounds := spec.Bounds(&spec.Observations[0].Terms[0])
	if len(bounds) == 0 || len(bounds) != p.Layout()[0].Len {
		t.Fatalf("%d ranges for %d values", len(bounds), p.Layout()[0].Len)
	}
	moved := make([]bool, len(bounds))
	for seed := range uint64(extremeTicks) {
		for i, v := range tickAtExtremes(p, pipe, allInputs, seed) {
			if !(bounds[i][0] <= v && v <= bounds[i][1]) {
				t.Fatalf("value %d is %g, outside its range %g", i, v, bounds[i])
			}
			moved[i] = moved[i] || v != 0
		}
	}
	if i := slices.Index(moved, false); i >= 0 {
		t.Errorf("value %d is always 0, so its range %g is untested", i, bounds[i])
	}
}

func readsOnlyItsInputs(t *testing.T, p *policy.Policy) {
	t.Helper()
	inputs := config.TermInputs(&p.Spec().Observations[0].Terms[0])
	a, b := p.NewPipeline(), p.NewPipeline()
	for seed := range uint64(extremeTicks) {
		if !slices.Equal(tickAtExtremes(p, a, allInputs, seed), tickAtExtremes(p, b, inputs, seed)) {
			t.Fatal("the term depends on an input that its row's Reads leaves out")
		}
	}
}
