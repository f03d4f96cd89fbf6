package terrain

import (
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	cell = 0.2 // m, between two heights
	// The ground is level for so many cells around the start, and at its roughest so many cells later.
	levelCells, risingCells = 4, 3
	// The ground repeats after so many cells, a power of two, so that one tile can draw any walk.
	tileCells = 128
	// goldenRatio is its fractional part, in units of 2⁻⁶⁴.
	goldenRatio = 0x9e3779b97f4a7c15
	// epsilon, in m, is a distance too short to have a direction.
	epsilon = 1e-6
)

// bumps is a square grid of random heights, with each cell cut into two triangles.
// A height is a hash of its place, so the grid needs no memory.
type bumps struct {
	height float64 // from trough to peak
	seed   uint64
}

// mix is the finaliser of SplitMix64.
func mix(v uint64) uint64 {
	v = (v ^ v>>30) * 0xbf58476d1ce4e5b9
	v = (v ^ v>>27) * 0x94d049bb133111eb
	return v ^ v>>31
}

func (g *bumps) node(i, j int64) geom.Vec {
	wrap := func(n int64) int64 { return (n+tileCells/2)&(tileCells-1) - tileCells/2 }
	u, v := wrap(i), wrap(j)
	rise := float64(min(max(u, -u, v, -v, levelCells)-levelCells, risingCells)) / risingCells
	random := float64(mix(mix(g.seed+uint64(u)*goldenRatio)+uint64(v)*goldenRatio)>>11) / (1 << 53)
	return geom.Vec{X: float64(i) * cell, Y: float64(j) * cell, Z: (random - 0.5) * g.height * rise}
}

// Tile gives the heights to a millimetre, which keeps a report small.
func (g *bumps) Tile() (t Tile) {
	for i := range int64(tileCells + 1) {
		var row []float32
		for j := range int64(tileCells + 1) {
			row = append(row, float32(math.Round(1000*g.node(i, j).Z)/1000))
		}
		t.X = append(t.X, float32(float64(i)*cell))
		t.Z = append(t.Z, row)
	}
	t.Y = t.X
	return t
}

func index(x float64) int64 { return int64(math.Floor(x / cell)) }

// triangle has its corners anticlockwise, as seen from above.
type triangle [3]geom.Vec

func (g *bumps) triangles(i, j int64) [2]triangle {
	low, high := g.node(i, j), g.node(i+1, j+1)
	return [2]triangle{{low, g.node(i+1, j), high}, {low, high, g.node(i, j+1)}}
}

func (g *bumps) under(x, y float64) triangle {
	both := g.triangles(index(x), index(y))
	if corner := both[0][0]; x-corner.X >= y-corner.Y {
		return both[0]
	}
	return both[1]
}

func (t *triangle) normal() geom.Vec {
	n := t[1].Sub(t[0]).Cross(t[2].Sub(t[0]))
	return n.Scale(1 / n.Norm())
}

func (g *bumps) Height(x, y float64) float64 {
	t := g.under(x, y)
	n := t.normal()
	return t[0].Z - (n.X*(x-t[0].X)+n.Y*(y-t[0].Y))/n.Z
}

// Near gives the nearest part first. The second is another face, as in a hollow.
func (g *bumps) Near(p geom.Vec, reach float64) (found Touches) {
	if p.Z-reach > g.height/2 {
		return found
	}
	below := g.under(p.X, p.Y)
	normal := below.normal()
	if distance := p.Sub(below[0]).Dot(normal); distance < epsilon {
		found[0].offer(Touch{Normal: normal, Distance: distance}, reach)
		return found
	}
	var ridge Touch
	for i := index(p.X - reach); i <= index(p.X+reach); i++ {
		for j := index(p.Y - reach); j <= index(p.Y+reach); j++ {
			for _, t := range g.triangles(i, j) {
				t.offerTo(&found, &ridge, p, reach)
			}
		}
	}
	if ridge.Found && (!found[0].Found || ridge.Distance < found[0].Distance) {
		found = Touches{ridge, found[0]}
	}
	return found
}

// offerTo adds the triangle to the two nearest faces if p is over it, and else offers its sides as the nearest ridge.
func (t *triangle) offerTo(faces *Touches, ridge *Touch, p geom.Vec, reach float64) {
	normal := t.normal()
	distance := p.Sub(t[0]).Dot(normal)
	if distance > reach || distance < 0 {
		return
	}
	over := true
	for k, from := range t {
		side, to := t[(k+1)%3].Sub(from), p.Sub(from)
		if side.Cross(to).Dot(normal) >= 0 {
			continue
		}
		over = false
		away := to.Sub(side.Scale(min(max(to.Dot(side)/side.Dot(side), 0), 1)))
		length := away.Norm()
		ridge.offer(Touch{Normal: away.Scale(1 / length), Distance: length}, reach)
	}
	if over {
		faces[1].offer(Touch{Normal: normal, Distance: distance}, reach)
		if !faces[0].Found || faces[1].Distance < faces[0].Distance {
			faces[0], faces[1] = faces[1], faces[0]
		}
	}
}

// Crest finds none: the ridges are too blunt to reach far into a shank.
func (*bumps) Crest(_, _ geom.Vec) (float64, bool) { return 0, false }
