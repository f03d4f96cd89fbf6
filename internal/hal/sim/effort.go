package sim

import (
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// Effort is what the motors gave over the same time as a Summary's mean velocity. It counts every step of the
// physics, since the torque peaks between two ticks.
type Effort struct {
	// PeakTorque and RMSTorque are each joint's, in N·m.
	PeakTorque, RMSTorque [hal.MaxJoints]float64
	// Power is the mean mechanical power, in W. Braking gives none back.
	Power float64
}

type effortSums struct {
	peak, squares [hal.MaxJoints]float64
	work          float64
}

func (e *effortSums) add(s *physics.State, joints int, dt float64) {
	for i, torque := range s.Torque[:joints] {
		e.peak[i] = max(e.peak[i], math.Abs(torque))
		e.squares[i] += torque * torque * dt
		e.work += max(torque*s.Speed[i], 0) * dt
	}
}

// Effort is zero until a walk has lasted longer than RunUp.
func (w *World) Effort() Effort {
	seconds := w.walk.measured.Seconds()
	if seconds == 0 {
		return Effort{}
	}
	effort := Effort{PeakTorque: w.effort.peak, Power: w.effort.work / seconds}
	for i, squares := range w.effort.squares {
		effort.RMSTorque[i] = math.Sqrt(squares / seconds)
	}
	return effort
}
