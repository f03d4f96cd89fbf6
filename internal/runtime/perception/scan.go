package perception

import (
	"math"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Ground is a simulated world; *sim.World is one.
type Ground interface {
	Pose() (position geom.Vec, orientation geom.Quat)
	Heights(at [][2]float64, heights []float64) error
}

// deepest is how far below the base a ray reaches, in metres, and what it reads over a hole. It is mjlab's.
const deepest = 5

// Scan measures one grid, and never allocates to do so.
type Scan struct {
	grid    *policy.Grid
	rays    int // for each point
	at      [][2]float64
	heights []float64
}

// NewScan prepares to measure the grid, which must not change afterwards.
func NewScan(grid *policy.Grid) *Scan {
	s := &Scan{grid: grid, rays: 1}
	if grid.Cell > 0 {
		s.rays = 3 // three corners of the cell that the point is in, of which the lowest counts
	}
	count := s.rays * len(grid.X) * len(grid.Y)
	s.at = make([][2]float64, count)
	s.heights = make([]float64, count)
	return s
}

// Measure writes a value for each point. After an error they are as they were.
func (s *Scan) Measure(ground Ground, values []float32) error {
	base, orientation := ground.Pose()
	sin, cos := math.Sincos(Yaw(orientation))
	for i := range values {
		forward, left := s.grid.Point(i)
		x := base.X + cos*float64(forward) - sin*float64(left)
		y := base.Y + sin*float64(forward) + cos*float64(left)
		s.aim(s.at[i*s.rays:], x, y)
	}
	if err := ground.Heights(s.at, s.heights); err != nil {
		return err
	}
	for i := range values {
		lowest := math.Inf(1)
		for _, height := range s.heights[i*s.rays:][:s.rays] {
			lowest = min(lowest, height)
		}
		values[i] = float32(min(base.Z-lowest, deepest)) - s.grid.Height
	}
	return nil
}

// aim places the rays of one point.
func (s *Scan) aim(rays [][2]float64, x, y float64) {
	cell := float64(s.grid.Cell)
	if cell == 0 {
		rays[0] = [2]float64{x, y}
		return
	}
	x, y = cell*math.Floor(x/cell), cell*math.Floor(y/cell)
	rays[0] = [2]float64{x, y}
	rays[1] = [2]float64{x + cell, y}
	rays[2] = [2]float64{x, y + cell}
}

// Yaw is the heading of the body's x axis.
func Yaw(orientation geom.Quat) float64 {
	turn := orientation.Mat()
	return math.Atan2(turn.Y.X, turn.X.X)
}
