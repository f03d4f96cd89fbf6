package sim

import (
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

const (
	fallTilt = 1 // rad, which is far beyond the tilt of any walk
	// RunUp is the start of each walk, which its mean velocity leaves out.
	RunUp = 2 * time.Second
)

// Truth is what no sensor error touches.
type Truth struct {
	Position        [3]float64 // m, in the world
	Quaternion      [4]float64 // w, x, y, z; body to world
	LinearVelocity  [3]float64 // m/s, body frame
	AngularVelocity [3]float64 // rad/s, body frame
	Tilt            float64    // rad from upright
	// Fell stays set once the tilt was over 1 rad, or the base touched the ground during a measured walk.
	Fell bool
	// Down is set only while that is so.
	Down bool
}

// Summary is the "sim" object of a command's JSON output.
type Summary struct {
	Fell bool `json:"fell"`
	// MeanVelocity is vx, vy and the yaw rate in the body frame, over the measured
	// walks without the first 2 s of each. It is nil when none lasted longer.
	MeanVelocity *[3]float64 `json:"mean_velocity,omitempty"`
}

// walk judges the robot at every step.
type walk struct {
	on, down, fell  bool
	since, measured time.Duration
	travel          geom.Vec
}

func (k *walk) add(s *physics.State, body *geom.Mat, step time.Duration) {
	k.down = body.Z.Z < math.Cos(fallTilt) || k.on && s.BaseTouches
	k.fell = k.fell || k.down
	if !k.on {
		k.since = 0
		return
	}
	k.since += step
	if k.since > RunUp {
		v := body.Undo(s.Linear)
		v.Z = body.Undo(s.Angular).Z
		k.travel = k.travel.Add(v.Scale(step.Seconds()))
		k.measured += step
	}
}

// Measure says whether the robot is meant to be walking from now on, that is, in policy mode.
func (w *World) Measure(on bool) { w.walk.on = on }

// Truth is the base's state now.
func (w *World) Truth() Truth {
	s := w.state
	body, q := s.Orientation.Mat(), s.Orientation
	return Truth{
		Position: s.Position.Array(), Quaternion: [4]float64{q.W, q.X, q.Y, q.Z},
		LinearVelocity: body.Undo(s.Linear).Array(), AngularVelocity: body.Undo(s.Angular).Array(),
		Tilt: math.Atan2(math.Hypot(body.Z.X, body.Z.Y), body.Z.Z), Fell: w.walk.fell, Down: w.walk.down,
	}
}

// Summary judges the run so far.
func (w *World) Summary() Summary {
	summary := Summary{Fell: w.walk.fell}
	if w.walk.measured > 0 {
		summary.MeanVelocity = new(w.walk.travel.Scale(1 / w.walk.measured.Seconds()).Array())
	}
	return summary
}
