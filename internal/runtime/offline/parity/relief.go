package parity

import (
	"cmp"
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// gridOrder is a way to read a scan's values, as it differs from policy.yaml's.
type gridOrder struct{ swapped, backward, mirrored bool }

// relief is a trace's scan, read in one order.
type relief struct {
	x, y []float64 // rising
	// columns gives the column of depths for each x and y.
	columns [][]int
	// depths are the base's heights above the ground, and NaN where a clip hides them.
	depths table
	poses  []pose
}

// pose is the base's place and heading on one tick.
type pose struct {
	geom.Vec
	sin, cos float64
}

func (g *groups) poses() (poses []pose) {
	for tick := range g.place[0] {
		var at [3]float32
		var q [4]float32
		g.place.get(tick, at[:])
		g.quat.get(tick, q[:])
		sin, cos := math.Sincos(perception.Yaw(geom.Q(q)))
		poses = append(poses, pose{geom.Widen(at), sin, cos})
	}
	return poses
}

func newRelief(grid *policy.Grid, order gridOrder, depths table, poses []pose) *relief {
	r := &relief{depths: depths, poses: poses}
	var xs, ys []int
	r.x, xs = rising(grid.X, order.backward)
	r.y, ys = rising(grid.Y, order.mirrored)
	for _, i := range xs {
		var row []int
		for _, j := range ys {
			if grid.YFastest != order.swapped {
				row = append(row, i*len(ys)+j)
			} else {
				row = append(row, j*len(xs)+i)
			}
		}
		r.columns = append(r.columns, row)
	}
	return r
}

// rising sorts an axis's places, and gives the index of each in the list, or in the reversed list.
func rising(places []float32, reversed bool) (sorted []float64, index []int) {
	places = slices.Clone(places)
	if reversed {
		slices.Reverse(places)
	}
	for i := range places {
		index = append(index, i)
	}
	slices.SortFunc(index, func(a, b int) int { return cmp.Compare(places[a], places[b]) })
	for _, i := range index {
		sorted = append(sorted, float64(places[i]))
	}
	return sorted, index
}

// depthAt interpolates at a place in the base's frame, and says how far the four points around it differ.
// It is NaN outside the grid.
func (r *relief) depthAt(tick int, x, y float64) (depth, unevenness float64) {
	i, u := between(r.x, x)
	j, v := between(r.y, y)
	if i < 0 || j < 0 {
		return math.NaN(), math.NaN()
	}
	corner := func(di, dj int) float64 { return float64(r.depths[r.columns[i+di][j+dj]][tick]) }
	a := corner(0, 0)
	b := corner(1, 0)
	c := corner(0, 1)
	d := corner(1, 1)
	return (1-v)*(a+u*(b-a)) + v*(c+u*(d-c)), max(a, b, c, d) - min(a, b, c, d)
}

// between finds the interval that holds v, or -1, and how far along it v is.
func between(places []float64, v float64) (i int, share float64) {
	if len(places) < 2 || !(v >= places[0] && v <= places[len(places)-1]) {
		return -1, 0
	}
	i, _ = slices.BinarySearch(places, v)
	i = max(i-1, 0)
	return i, (v - places[i]) / (places[i+1] - places[i])
}

// compare looks at the ground that two ticks both see. Ground does not move, so every depth should have grown by the
// same amount, which is how far the base rose. It returns the median of that, and the mean distance from the median.
func (r *relief) compare(earlier, later int) (rise, scatter float64, ok bool) {
	from, to := r.poses[earlier], r.poses[later]
	var growths []float64
	for i, x := range r.x {
		for j, y := range r.y {
			east := to.X - from.X + to.cos*x - to.sin*y
			north := to.Y - from.Y + to.sin*x + to.cos*y
			before, _ := r.depthAt(earlier, from.cos*east+from.sin*north, from.cos*north-from.sin*east)
			if growth := float64(r.depths[r.columns[i][j]][later]) - before; !math.IsNaN(growth) {
				growths = append(growths, growth)
			}
		}
	}
	if len(growths) == 0 {
		return 0, 0, false
	}
	slices.Sort(growths)
	rise = growths[len(growths)/2]
	for _, growth := range growths {
		scatter += math.Abs(growth-rise) / float64(len(growths))
	}
	return rise, scatter, true
}

// survey is how well a relief bears out the base's motion.
type survey struct {
	// scatter is the mean of compare's, and NaN if no two ticks see the same ground.
	scatter float64
	// For each pair of ticks, how far the base rose: by its pos columns, and by the scan.
	risen, scanned []float32
}

const (
	// stride is how far the base moves between two ticks that are compared: about a stair's tread, so that
	// ground in the wrong place differs by much more than interpolation does.
	stride = 0.3 // m
	// maxPairTicks, a second at the usual rate, ends a pair of ticks where the robot does not get that far.
	maxPairTicks = 50
	// maxPairs bounds the work on a long trace.
	maxPairs = 100
)

func (r *relief) survey() (s survey) {
	for earlier := 0; earlier < len(r.poses)-1; earlier += 1 + len(r.poses)/maxPairs {
		from, later := r.poses[earlier], earlier+1
		last := min(earlier+maxPairTicks, len(r.poses)-1)
		for later < last && math.Hypot(r.poses[later].X-from.X, r.poses[later].Y-from.Y) < stride {
			later++
		}
		if rise, scatter, ok := r.compare(earlier, later); ok {
			s.scatter += scatter
			s.risen = append(s.risen, float32(r.poses[later].Z-from.Z))
			s.scanned = append(s.scanned, float32(rise))
		}
	}
	s.scatter /= float64(len(s.risen))
	return s
}
