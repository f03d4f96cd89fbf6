package hil

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/safetext"
)

// checkCommand says what is non-finite or beyond the robot's limits in a command, if anything is.
// It shares no code with the guard that it judges.
func checkCommand(c *hal.Command, joints []hal.Joint, slack float32) string {
	if !c.Finite(len(joints)) {
		return "a command that is not finite"
	}
	for i := range joints {
		j := &joints[i]
		switch {
		case c.Kp[i] < 0 || c.Kd[i] < 0:
			return safetext.Sprintf("gains of %g and %g for %s", c.Kp[i], c.Kd[i], j.Name)
		case c.Drive != hal.Active:
		case c.Kp[i] > 0 && j.Unbounded:
			return safetext.Sprintf("a kp of %g for the wheel %s", c.Kp[i], j.Name)
		case c.Kp[i] > 0 && (c.Position[i] < j.Min-slack || c.Position[i] > j.Max+slack):
			return safetext.Sprintf("a target of %g rad for %s, whose range is %g to %g",
				c.Position[i], j.Name, j.Min, j.Max)
		case max(c.Velocity[i], -c.Velocity[i]) > j.MaxVelocity+slack:
			return safetext.Sprintf("a speed of %g rad/s for %s, whose limit is %g",
				c.Velocity[i], j.Name, j.MaxVelocity)
		case max(c.Torque[i], -c.Torque[i]) > j.MaxTorque+slack:
			return safetext.Sprintf("a torque of %g N·m for %s, whose limit is %g", c.Torque[i], j.Name, j.MaxTorque)
		}
	}
	return ""
}

// checkTick adds what only the host can be held to: the torque that a command gives in the state that it was made for.
func checkTick(t *loop.Tick, joints []hal.Joint) string {
	c := &t.Out.Command
	if breach := checkFresh(t.Out, joints); breach != "" {
		return breach
	}
	if breach := checkCommand(c, joints, 0); breach != "" {
		return breach
	}
	if c.Drive != hal.Active || t.Out.Rules&control.RuleBadState != 0 {
		return "" // there is no torque, or no state to work it out from
	}

	const rounding = 1.001 // a torque at its limit may come out a few bits over
	for i := range joints {
		j, torque := &joints[i], pdTorque(c, &t.In.State, i)
		if max(torque, -torque) > rounding*j.MaxTorque {
			return safetext.Sprintf("a target that asks %.4g N·m of %s, whose limit is %g", torque, j.Name, j.MaxTorque)
		}
		q := t.In.State.Position[i]
		if c.Torque[i] > 0 && q >= j.Max || c.Torque[i] < 0 && q <= j.Min {
			return safetext.Sprintf("a torque of %.4g N·m into the end stop of %s", c.Torque[i], j.Name)
		}
	}
	return ""
}

// checkFresh allows a speed, or a torque with no spring, only on a tick that has a good action.
func checkFresh(out *control.Output, joints []hal.Joint) string {
	if out.Inferred && out.Rules&control.RuleBadAction == 0 {
		return ""
	}
	c := &out.Command
	for i := range joints {
		if c.Velocity[i] != 0 || c.Torque[i] != 0 && c.Kp[i] == 0 {
			return safetext.Sprintf("a speed of %g rad/s and a torque of %g N·m for %s, "+
				"with no good action behind them",
				c.Velocity[i], c.Torque[i], joints[i].Name)
		}
	}
	return ""
}

// drivesAWheel reports whether any wheel is told to do more than brake. On some buses zero falls between two counts.
func drivesAWheel(c *hal.Command, joints []hal.Joint) bool {
	for i, j := range joints {
		driven := fmath.Abs(c.Velocity[i]) > j.MaxVelocity/100 || fmath.Abs(c.Torque[i]) > j.MaxTorque/100
		if driven && j.Unbounded && c.Drive == hal.Active {
			return true
		}
	}
	return false
}

// holds reports whether the angles and the gains that were sent are those of the tick before.
// A joint on which the torque limit acts follows that limit, and is excused.
// One that followed a speed or a torque is held once it is given neither.
func holds(before *hal.Command, out *control.Output) bool {
	now := &out.Command
	for i := range hal.MaxJoints {
		same := now.Position[i] == before.Position[i] && now.Kp[i] == before.Kp[i] && now.Kd[i] == before.Kd[i]
		if before.Kp[i] == 0 && before.Drive == hal.Active && now.Drive == hal.Active {
			same = now.Velocity[i] == 0 && now.Torque[i] == 0
		}
		if !same && out.TorqueClamped>>i&1 == 0 {
			return false
		}
	}
	return true
}

func pdTorque(c *hal.Command, s *hal.State, j int) float32 {
	return c.Kp[j]*(c.Position[j]-s.Position[j]) + c.Kd[j]*(c.Velocity[j]-s.Velocity[j]) + c.Torque[j]
}

// loosened names a threshold that lets more through than the robot's own, or is "".
func loosened(own, changed control.Limits) string {
	byKey := func(l control.Limits) (values map[string]float64) {
		text, _ := json.Marshal(l) // valid limits are finite numbers
		_ = json.Unmarshal(text, &values)
		return values
	}
	was, now := byKey(own), byKey(changed)
	for _, key := range slices.Sorted(maps.Keys(was)) {
		looser := now[key] > was[key]
		if strings.HasPrefix(key, "min_") {
			looser = now[key] < was[key]
		}
		if strings.HasPrefix(key, "battery") {
			// 0 stands for a level that is not known until the robot is armed.
			looser = now[key] < was[key] || was[key] == 0 && now[key] != 0
		}
		if looser {
			return strings.Replace(key, "_ns", "_s", 1)
		}
	}
	return ""
}
