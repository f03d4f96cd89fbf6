package perception_test

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// ground is a world whose height is a formula.
type ground struct {
	base   geom.Vec
	turn   geom.Quat
	height func(x, y float64) float64
	err    error
}

func (g *ground) Pose() (geom.Vec, geom.Quat) { return g.base, g.turn }

func (g *ground) Heights(at [][2]float64, heights []float64) error {
	for i, p := range at {
		heights[i] = g.height(p[0], p[1])
	}
	return g.err
}

func ramp(x, y float64) float64 { return x/10 + y/100 }

func near(t *testing.T, what string, got []float32, want ...float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }) {
		t.Errorf("%s: got %g, want %g", what, got, want)
	}
}

func TestScan(t *testing.T) {
	level := geom.Quat{W: 1}
	facingLeft := geom.Quat{W: math.Sqrt2 / 2, Z: math.Sqrt2 / 2}
	// A pitch of 60°, and then a yaw of 90°.
	leaning := geom.Quat{W: 0.61237244, X: -0.35355339, Y: 0.35355339, Z: 0.61237244}
	x, y := []float32{0, 1}, []float32{0, 2}
	for name, c := range map[string]struct {
		grid policy.Grid
		turn geom.Quat
		want []float32
	}{
		"x fastest":  {policy.Grid{X: x, Y: y}, level, []float32{0.875, 0.775, 0.855, 0.755}},
		"y fastest":  {policy.Grid{X: x, Y: y, YFastest: true}, level, []float32{0.875, 0.855, 0.775, 0.755}},
		"offset":     {policy.Grid{X: x, Y: y, Height: 0.5}, level, []float32{0.375, 0.275, 0.355, 0.255}},
		"turned":     {policy.Grid{X: x, Y: y}, facingLeft, []float32{0.875, 0.865, 1.075, 1.065}},
		"yaw alone":  {policy.Grid{X: x, Y: y}, leaning, []float32{0.875, 0.865, 1.075, 1.065}},
		"in a cell":  {policy.Grid{X: x, Y: y, Cell: 0.5}, level, []float32{0.9, 0.8, 0.88, 0.78}},
		"below zero": {policy.Grid{X: []float32{-2}, Y: y[:1], Cell: 0.5}, level, []float32{1.1}},
	} {
		got := make([]float32, len(c.want))
		world := &ground{base: geom.Vec{X: 1.25, Z: 1}, turn: c.turn, height: ramp}
		must.Get(0, perception.NewScan(&c.grid).Measure(world, got))
		near(t, name, got, c.want...)
	}

	got, point := make([]float32, 1), policy.Grid{X: x[:1], Y: y[:1], Cell: 0.5}
	downhill := &ground{turn: level, height: func(x, y float64) float64 { return -ramp(x, y) }}
	must.Get(0, perception.NewScan(&point).Measure(downhill, got))
	near(t, "the lowest corner", got, 0.05)
	hole := &ground{turn: level, height: func(_, _ float64) float64 { return math.Inf(-1) }}
	must.Get(0, perception.NewScan(&point).Measure(hole, got))
	near(t, "a hole", got, 5)
}

func inputsAndTick(terms ...policy.Term) ([]perception.Input, *control.Input) {
	inputs, in := must.Get(perception.Inputs(recordtest.Seeing(terms...))), new(control.Input)
	for _, input := range inputs {
		in.External = append(in.External, control.External{Values: make([]float32, input.Size), Age: -1})
	}
	return inputs, in
}

func TestAScanGrowsOldWhenItsWorldFails(t *testing.T) {
	inputs, in := inputsAndTick(recordtest.Depth(2, 2), recordtest.Scan())
	scanner, world := perception.NewScanner(inputs, nil), &ground{turn: geom.Quat{W: 1}, height: ramp}
	scanner.Poll(in)
	if in.External[1].Age >= 0 {
		t.Fatal("a scan that was never measured has an age")
	}
	scanner.Follow(world, time.Second)
	world.err = errors.New("gone")
	scanner.Follow(world, 2*time.Second)
	in.Time = 3 * time.Second
	scanner.Poll(in)
	if depth, scan := in.External[0].Age, in.External[1].Age; depth >= 0 || scan != 2*time.Second {
		t.Errorf("the image is %v old and the scan %v", depth, scan)
	}
}

func TestFloorWithoutAState(t *testing.T) {
	inputs, in := inputsAndTick(recordtest.Scan())
	floor := must.Get(perception.NewFloor(inputs, &must.Get(config.LoadRobot("go2")).Description))
	scan := &in.External[0]
	floor.Poll(in) // its quaternion is zero
	if scan.Age >= 0 {
		t.Fatalf("a state of zeros gave the scan %v", scan)
	}
	// A Go2's straight leg is two links of 0.213 m and a foot of 0.022 m.
	in.State.Quaternion[0] = 1.01
	floor.Poll(in)
	near(t, "straight legs", scan.Values, slices.Repeat([]float32{0.448 - 0.5}, 6)...)
	in.Time, in.Link = time.Second, control.LinkTimeout
	floor.Poll(in)
	if scan.Age != time.Second {
		t.Errorf("a second after the last state, the scan is %v old", scan.Age)
	}
}

func TestPoliciesMustAgreeOnAShape(t *testing.T) {
	other, hasty := recordtest.Scan(), recordtest.Scan()
	other.Grid.YFastest, hasty.External.MaxAge = true, time.Millisecond
	first := recordtest.Seeing(recordtest.Scan())
	if _, err := perception.Inputs(first, recordtest.Seeing(other)); err == nil ||
		!strings.Contains(err.Error(), "`name`") {
		t.Errorf("two orders under one name: %v", err)
	}
	if inputs := must.Get(perception.Inputs(first, recordtest.Seeing(hasty))); len(inputs) != 1 ||
		inputs[0].MaxAge != time.Millisecond {
		t.Errorf("got %+v", inputs)
	}
}
