package sim

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/interlock"
)

// Robot is the World as a controller drives it with no device in between: behind the arming interlock.
// Emulated devices have an interlock of their own, and take the bare World.
func (w *World) Robot() hal.Robot {
	return &robot{World: w, trigger: interlock.Primed()}
}

type robot struct {
	*World
	trigger interlock.Trigger
	latch   interlock.Latch
}

func (r *robot) Write(c *hal.Command) error {
	if !c.Finite(r.joints) {
		return hal.ErrNotFinite
	}
	if r.trigger.Next(c.Drive) {
		r.latch.Arm()
	}
	if !r.latch.Admit(c.Drive) {
		c = &r.damping
	}
	return r.World.Write(c)
}

func (r *robot) Close() error {
	if r.latch.Armed() {
		r.latch.Trip(0)
		_ = r.World.Write(&r.damping) // fails only once the engine has, which Err reports
	}
	return r.World.Close()
}
