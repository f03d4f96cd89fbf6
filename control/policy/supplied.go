package policy

import (
	"cmp"
	"slices"

	"github.com/trotrt/trot/internal/fmath"
)

// The terms whose values come from outside the robot's buses, in Readings.External.

// Grid is where a HeightScan looks. Each value is the base's height above the ground at one point, less Height,
// so a step up makes it fall. The points turn with the base's yaw alone.
type Grid struct {
	// X and Y are metres forward and left of the base. There is a point for each pair.
	X []float32 `json:"x_m"`
	Y []float32 `json:"y_m"`
	// YFastest lists every Y at the first X, then at the next. Otherwise X runs fastest.
	YFastest bool    `json:"y_fastest,omitempty"`
	Height   float32 `json:"height_m,omitempty"`
	// Cell, unless 0, is the spacing of legged_gym's height map, which reads the lowest of three corners of a cell.
	Cell float32 `json:"cell_m,omitempty"`
}

// Point is the place of the i-th value.
func (g *Grid) Point(i int) (x, y float32) {
	if g.YFastest {
		return g.X[i/len(g.Y)], g.Y[i%len(g.Y)]
	}
	return g.X[i%len(g.X)], g.Y[i/len(g.X)]
}

func (g *Grid) same(other *Grid) bool {
	return slices.Equal(g.X, other.X) && slices.Equal(g.Y, other.Y) &&
		g.YFastest == other.YFastest && g.Height == other.Height && g.Cell == other.Cell
}

// Image is the shape of a DepthImage: distances in metres, row by row from the top left.
type Image struct {
	Width  int `json:"width"`
	Height int `json:"height"`
	// Missing is the distance that stands in for a pixel of 0, which is a camera's word for no reading.
	Missing float32 `json:"missing_m"`
}

const (
	maxSupplied = 1 << 16 // values in one scan or image
	// maxReach is further from the base than any scan looks, in metres.
	maxReach = 100
	// usualHeight is that of a standing Go2, in metres. It serves where a scan is needed and there is no robot.
	usualHeight = 0.35
)

// Supplied is the entry of [Policy.Externals] that the term reads, if it reads one.
// A HeightScan or a DepthImage has the size of its shape, and is named after its kind unless it has a name.
func (t *Term) Supplied() (e External, ok bool) {
	e = t.External
	switch t.Kind {
	case ExternalTerm:
		return e, true
	case HeightScan:
		e.Size = product(len(t.Grid.X), len(t.Grid.Y))
	case DepthImage:
		e.Size = product(t.Image.Width, t.Image.Height)
	default:
		return External{}, false
	}
	e.Name = cmp.Or(e.Name, string(t.Kind))
	return e, true
}

// product is a × b, or maxSupplied + 1 if that is less. It cannot overflow.
func product(a, b int) int {
	const tooMany = maxSupplied + 1
	bounded := func(n int) int64 { return int64(min(max(n, 0), tooMany)) }
	return int(min(bounded(a)*bounded(b), tooMany))
}

func suppliedElements(_ *Spec, t *Term) []string {
	e, _ := t.Supplied()
	return numbered(e.Size)
}

func bindExternal(p *Policy, field string, t *term) error {
	e, _ := t.Supplied()
	if e.Name == "" || e.Size > maxValues || e.MaxAge <= 0 {
		return errorAt(field, "an external term needs a name, a size up to %d and a positive age limit", maxValues)
	}
	t.name = e.Name
	t.place = slices.IndexFunc(p.externals, func(o External) bool { return o.Name == e.Name })
	if t.place < 0 {
		t.place = len(p.externals)
		p.externals = append(p.externals, e)
		p.suppliedTo = append(p.suppliedTo, t.Term)
		return nil
	}
	if p.externals[t.place] != e {
		return errorAt(field, "%q appears earlier with another size or age limit", e.Name)
	}
	if first := p.suppliedTo[t.place]; first.Image != t.Image || !first.Grid.same(&t.Grid) {
		return errorAt(field, "%q appears earlier with another shape; give this one a `name` of its own", e.Name)
	}
	return nil
}

func readExternal(p *Pipeline, t *term, out []float32) { copy(out, p.now.External[t.place]) }

func bindHeightScan(p *Policy, field string, t *term) error {
	g := &t.Grid
	lengths := slices.Concat(g.X, g.Y, []float32{g.Height, g.Cell})
	tooFar := slices.ContainsFunc(lengths, func(v float32) bool { return !(fmath.Abs(v) <= maxReach) })
	if tooFar || g.Cell < 0 || t.len > maxSupplied {
		return errorAt(field, "a height scan has at most %d points, each within %d m of the base", maxSupplied,
			maxReach)
	}
	return bindExternal(p, field, t)
}

func bindDepthImage(p *Policy, field string, t *term) error {
	if t.len > maxSupplied || !(t.Image.Missing >= 0 && t.Image.Missing <= maxReach) {
		return errorAt(field, "a depth image has at most %d pixels, and a missing_m from 0 to %d", maxSupplied,
			maxReach)
	}
	return bindExternal(p, field, t)
}

func readDepthImage(p *Pipeline, t *term, out []float32) {
	for i, depth := range p.now.External[t.place][:len(out)] {
		if depth == 0 {
			depth = t.Image.Missing
		}
		out[i] = depth
	}
}

// standingValues is what an external term is taken to be for a robot that stands on a floor.
func standingValues(t *Term, size int) []float32 {
	if t.Kind == HeightScan {
		return slices.Repeat([]float32{usualHeight - t.Grid.Height}, size)
	}
	return make([]float32, size)
}
