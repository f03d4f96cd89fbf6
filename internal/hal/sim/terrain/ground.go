package terrain

import "github.com/trotrt/trot/internal/hal/body/geom"

// Ground is a solid below a surface, in the world's frame. Asking about it allocates nothing.
type Ground interface {
	// Height is that of the surface, in m.
	Height(x, y float64) float64
	// Near finds the two nearest parts of the surface that are within reach of a point, such as a tread and a riser.
	Near(p geom.Vec, reach float64) Touches
	// Crest finds where a rod from a to b passes nearest to a sharp edge, as a share of its length.
	// It reports false if that is at an end of the rod, or there is no such edge.
	Crest(a, b geom.Vec) (share float64, ok bool)
	// Tile is the part that repeats, for drawing. It is made afresh.
	Tile() Tile
}

// Tile is a grid of heights that repeats along x and along y.
type Tile struct {
	// X and Y rise, and span one period each. A riser has its x twice.
	X []float32 `json:"x"`
	Y []float32 `json:"y"`
	// Z has a row for each of X.
	Z [][]float32 `json:"z"`
}

// Touches holds two parts of the surface. A part keeps its place from one moment to the next, where that can be.
type Touches [2]Touch

// Touch is a part of the surface, as seen from a point.
type Touch struct {
	Found bool
	// Normal is the unit vector along which the ground would push.
	Normal geom.Vec
	// Distance is negative for a point within the ground.
	Distance float64
	// Edge marks a sharp edge, which runs along y.
	Edge bool
}

// offer keeps t if it is the nearest so far.
func (best *Touch) offer(t Touch, reach float64) {
	if t.Distance <= reach && (!best.Found || t.Distance < best.Distance) {
		*best = t
		best.Found = true
	}
}

var up = geom.Vec{Z: 1}

// Floor is level ground at z = 0.
type Floor struct{}

// Height is zero.
func (Floor) Height(_, _ float64) float64 { return 0 }

// Near finds the floor.
func (Floor) Near(p geom.Vec, reach float64) (found Touches) {
	found[0].offer(Touch{Normal: up, Distance: p.Z}, reach)
	return found
}

// Crest finds none.
func (Floor) Crest(_, _ geom.Vec) (float64, bool) { return 0, false }

// Tile is a square metre.
func (Floor) Tile() Tile {
	return Tile{X: []float32{0, 1}, Y: []float32{0, 1}, Z: [][]float32{{0, 0}, {0, 0}}}
}
