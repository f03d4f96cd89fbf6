package terrain

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// The layout along x, in m.
const (
	approach = 1.5 // from the start to the first hill, and half of the floor between two
	landing  = 1.0 // the level top of a hill
	tread    = 0.3 // of one step
	steps    = 5   // on each side of a hill of stairs
	ramp     = 3.0 // each side of a sloping hill
)

// hills is a floor with a row of equal hills along x, each endless along y.
// A hill is a stack of convex blocks, so that nothing catches on a seam.
type hills struct {
	middle, spacing float64
	blocks          []block // from the lowest up
}

// block has a level top, and two sides that go down through the floor.
type block struct {
	halfTop, height float64
	sideX, sideZ    float64 // the unit normal of the side toward +x
}

func newStairs(rise float64, seed uint64) *hills {
	var blocks []block
	for i := 1; i <= steps; i++ {
		blocks = append(blocks, block{halfTop: landing/2 + float64(steps-i)*tread, height: float64(i) * rise, sideX: 1})
	}
	return newHills(blocks, blocks[0].halfTop, seed)
}

func newSlope(gradient float64, seed uint64) *hills {
	length := math.Hypot(gradient, 1)
	hill := block{halfTop: landing / 2, height: gradient * ramp, sideX: gradient / length, sideZ: 1 / length}
	return newHills([]block{hill}, landing/2+ramp, seed)
}

// newHills moves the hills off by up to a tread, so that each seed meets them at another point of a stride.
// Multiples of the golden ratio spread any run of seeds evenly. The usual seed, 1, moves nothing.
func newHills(blocks []block, halfFoot float64, seed uint64) *hills {
	shift := tread * float64((seed-1)*goldenRatio>>11) / (1 << 53)
	return &hills{middle: approach + halfFoot + shift, spacing: 2 * (approach + halfFoot), blocks: blocks}
}

// offset is how far x is past the middle of the nearest hill.
func (h *hills) offset(x float64) float64 {
	x -= h.middle
	return x - h.spacing*math.Floor(x/h.spacing+0.5)
}

func (h *hills) Height(x, _ float64) float64 {
	out, height := math.Abs(h.offset(x)), 0.0
	for _, b := range h.blocks {
		if beyond := out - b.halfTop; beyond <= 0 {
			height = b.height
		} else if b.sideZ > 0 {
			height = max(height, b.height-beyond*b.sideX/b.sideZ)
		}
	}
	return height
}

func (h *hills) Near(p geom.Vec, reach float64) Touches {
	found, x := Floor{}.Near(p, reach), h.offset(p.X)
	for i := range h.blocks {
		b := &h.blocks[i]
		beyond, above := math.Abs(x)-b.halfTop, p.Z-b.height
		if above > reach {
			continue
		}
		t := b.seenFrom(beyond, above)
		t.Normal.X = math.Copysign(t.Normal.X, x)
		// Neighbours in the stack, of which the floor is the first, take different places.
		found[(i+1)%2].offer(t, reach)
	}
	return found
}

// seenFrom measures from a point that is so far beyond and above the block's edge.
func (b *block) seenFrom(beyond, above float64) Touch {
	offSide, downSide := beyond*b.sideX+above*b.sideZ, beyond*b.sideZ-above*b.sideX
	switch {
	case beyond > 0 && downSide < 0:
		distance := math.Sqrt(beyond*beyond + above*above)
		return Touch{Normal: geom.Vec{X: beyond / distance, Z: above / distance}, Distance: distance, Edge: true}
	case offSide > above:
		return Touch{Normal: geom.Vec{X: b.sideX, Z: b.sideZ}, Distance: offSide}
	}
	return Touch{Normal: up, Distance: above}
}

func (h *hills) Crest(a, b geom.Vec) (share float64, ok bool) {
	x, dx, dz := h.offset(a.X), b.X-a.X, b.Z-a.Z
	perSquare, nearest := 1/(dx*dx+dz*dz), math.Inf(1)
	for _, k := range h.blocks {
		for _, edge := range [2]float64{-k.halfTop, k.halfTop} {
			toX, toZ := edge-x, k.height-a.Z
			along, across := (toX*dx+toZ*dz)*perSquare, math.Abs(toX*dz-toZ*dx)
			if along > 0 && along < 1 && across < nearest {
				share, nearest, ok = along, across, true
			}
		}
	}
	return share, ok
}

// Tile has a line at every tread's length, which the layout is made of but for the landing.
func (h *hills) Tile() Tile {
	t := Tile{Y: []float32{0, tread}}
	line := func(x, z float64) {
		t.X = append(t.X, float32(x))
		t.Z = append(t.Z, []float32{float32(z), float32(z)})
	}
	var outs []float64 // from the middle
	for i := range int(math.Round((h.spacing-landing)/2/tread)) + 1 {
		outs = append(outs, landing/2+float64(i)*tread)
	}
	offsets := slices.Concat([]float64{-landing / 4, 0, landing / 4}, outs)
	for _, out := range outs {
		offsets = slices.Insert(offsets, 0, -out)
	}
	for _, offset := range offsets {
		x := h.middle + offset
		before, after := h.Height(x-epsilon, 0), h.Height(x+epsilon, 0)
		line(x, before)
		if math.Abs(after-before) > 10*epsilon {
			line(x, after)
		}
	}
	return t
}
