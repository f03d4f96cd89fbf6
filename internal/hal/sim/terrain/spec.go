// Package terrain is the ground of the built-in physics: its heights, and where a ball meets it.
// Every ground is endless, and level at z = 0 where the robot starts.
package terrain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Kind is a shape of ground.
type Kind string

// The kinds.
const (
	Flat   Kind = "flat"
	Rough  Kind = "rough"
	Slope  Kind = "slope"
	Stairs Kind = "stairs"
)

// Spec says which ground. The zero value stands for a flat floor that nobody asked for. Logs store it as JSON.
type Spec struct {
	Kind Kind    `json:"kind"`
	Size float64 `json:"size,omitempty"`
}

type sizing struct {
	kind        Kind
	usual, most float64
	meaning     string
}

// The largest sizes are past what any quadruped walks on, and short of a size in centimetres or degrees.
var sizings = []sizing{
	{Rough, 0.05, 0.3, "the height from trough to peak, in metres"},
	{Slope, 0.2, 0.9, "the rise per metre, where 0.18 is 10 degrees"},
	{Stairs, 0.1, 0.5, "the height of a step, in metres"},
}

// Parse reads KIND or KIND:SIZE.
func Parse(text string) (Spec, error) {
	name, size, sized := strings.Cut(text, ":")
	kind := Kind(strings.ToLower(strings.TrimSpace(name)))
	i := slices.IndexFunc(sizings, func(s sizing) bool { return s.kind == kind })
	switch {
	case kind == Flat && sized:
		return Spec{}, fmt.Errorf("found %.40q, but flat ground has no size", text)
	case kind == Flat:
		return Spec{Kind: Flat}, nil
	case i < 0:
		return Spec{}, fmt.Errorf("found %.40q, expected flat, rough, slope or stairs, "+
			"with or without a size, as in stairs:0.1", text)
	case !sized:
		return Spec{kind, sizings[i].usual}, nil
	}
	s := sizings[i]
	value, err := strconv.ParseFloat(strings.TrimSpace(size), 64)
	if err != nil || !(value > 0 && value <= s.most) {
		return Spec{}, fmt.Errorf("found %.40q, expected a size above 0 and up to %g, as in %s:%g; it is %s",
			text, s.most, kind, s.usual, s.meaning)
	}
	return Spec{kind, value}, nil
}

// String is what Parse reads.
func (s Spec) String() string {
	if s.IsFlat() {
		return string(Flat)
	}
	return fmt.Sprintf("%s:%g", s.Kind, s.Size)
}

// IsFlat reports whether the ground is a level floor.
func (s Spec) IsFlat() bool { return s.Kind == "" || s.Kind == Flat }

// Build makes the ground. The same seed gives the same ground.
func (s Spec) Build(seed uint64) Ground {
	switch s.Kind {
	case Rough:
		return &bumps{height: s.Size, seed: seed}
	case Slope:
		return newSlope(s.Size, seed)
	case Stairs:
		return newStairs(s.Size, seed)
	}
	return Floor{}
}
