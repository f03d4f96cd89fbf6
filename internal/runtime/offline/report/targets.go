package report

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/record"
)

// jointKind decides which of a joint's targets are plotted.
type jointKind struct{ wheel, bySpeed, byTorque bool }

// kindsOf goes by all the policies of a run.
func kindsOf(h *record.Header) (kinds []jointKind) {
	for _, j := range h.Robot.Joints {
		kind := jointKind{wheel: j.Unbounded, bySpeed: j.Unbounded}
		for _, p := range h.Policies {
			if k := slices.Index(p.Spec.Joints, j.Name); k >= 0 {
				control := p.Spec.Controls()[k]
				kind.bySpeed = kind.bySpeed || control == policy.SpeedControl
				kind.byTorque = kind.byTorque || control == policy.TorqueControl
			}
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

// pose keeps a wheel's angle within a turn, where half precision can hold it.
func (k jointKind) pose(angle float32) float32 {
	if !k.wheel {
		return angle
	}
	return float32(math.Remainder(float64(angle), 2*math.Pi))
}

// sampleTargets adds what a joint was sent, beside what it did. The page draws a chart for each pair that it finds.
func (s *sampler) sampleTargets(i int, t *record.Tick, sensed func(float32) float32) {
	st, cmd, kind := &t.In.State, &t.Out.Command, s.kinds[i]
	active := cmd.Drive == hal.Active
	if !kind.wheel {
		s.band("target", i, only(active && cmd.Kp[i] > 0, cmd.Position[i], nan))
		s.band("position", i, sensed(st.Position[i]))
	}
	if kind.bySpeed {
		s.band("target_speed", i, only(t.Out.SpeedTargets>>i&1 != 0 && active, cmd.Velocity[i], nan))
	}
	if kind.byTorque {
		s.band("target_torque", i, only(t.Out.TorqueTargets>>i&1 != 0, cmd.Torque[i], nan))
	}
}
