package preflight

import (
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/config"
)

// addOnce leaves out a finding whose like has been added since the list had this length.
func (f *Findings) addOnce(since int, check string, level Level, format string, args ...any) {
	if !slices.ContainsFunc((*f)[since:], func(one Finding) bool { return one.Check == check && one.Level == level }) {
		f.add(check, level, format, args...)
	}
}

// wheels refuses a robot that could not even stand, since a wheel stands by being sent a speed of 0.
func (f *Findings) wheels(robot *config.Robot) {
	for _, i := range robot.Hardware.PositionOnly() {
		if j := &robot.Joints[i]; j.Unbounded {
			f.add("actions", Failure, "%s is a wheel, but its position servo is sent an angle alone\n"+
				"  a wheel needs a motor that takes a speed", j.Name)
			return
		}
	}
}

// kinds checks that the motors can follow a policy's speeds and torques, and that something would end them.
func (f *Findings) kinds(robot *config.Robot, spec *policy.Spec) {
	before := len(*f)
	servos := robot.Hardware.PositionOnly()
	for k, control := range spec.Controls() {
		i := slices.Index(robot.JointNames(), spec.Joints[k])
		if i < 0 || control.Angular() {
			continue
		}
		j := &robot.Joints[i]
		if slices.Contains(servos, i) {
			f.addOnce(before, "actions", Failure, "policy %s asks %s for a %s, "+
				"but its position servo is sent an angle alone\n"+
				"  use a policy whose actions are positions, or motors that take a %[3]s", spec.Name, j.Name, control)
			continue
		}

		const watchFix = "drive them through the bridge firmware, " +
			"or set a timeout in CAN motors and state it as `motor_timeout_s`"
		motor := robot.Hardware.Freedom(i)
		if motor.Unwatched && j.Unbounded {
			f.addOnce(before, "actions", Failure, "policy %s drives the wheel %s, whose motor has no watchdog: "+
				"if this computer hangs or the cable comes out, the robot drives on\n  "+watchFix, spec.Name, j.Name)
		} else if motor.Unwatched {
			f.addOnce(before, "actions", Warning, "policy %s asks %s for a %s, and its motor has no watchdog: "+
				"if this computer hangs or the cable comes out, it drives into its end stop\n  "+watchFix,
				spec.Name, j.Name, control)
		}
		if robot.Hardware.IsFactory() && j.Unbounded {
			f.addOnce(before, "actions", Warning, "policy %s drives wheels over a network: if the cable comes out, "+
				"they keep their speed until the robot's own timeout, whose length is unknown\n"+
				"  secure the cable, or run Trot on the robot's own computer", spec.Name)
		}

		limit := limitOf(control, j)
		ceiling := motor.Torque
		if control == policy.SpeedControl {
			ceiling = motor.Speed
		}
		if ceiling > 0 && ceiling < limit {
			f.addOnce(before, "ceilings", Warning, "policy %s may ask %s for a %s of %g %s, "+
				"but its motor takes up to %.4g, so more is cut\n"+
				"  raise the motor's range, or lower the joint's limit in robot.yaml",
				spec.Name, j.Name, control, limit, units[control], ceiling)
		}
	}
}

// firstSpeedsAndTorques judges those on a standing robot, against the joints' limits if robot is not nil.
func (f *Findings) firstSpeedsAndTorques(p *policy.Policy, robot *hal.Description) {
	pipe, problem := stand(p)
	if problem != "" {
		return
	}
	pipe.Commit(1)
	spec := p.Spec()
	for _, kind := range []policy.Control{policy.SpeedControl, policy.TorqueControl} {
		before := len(*f)
		count := 0
		var largest float32
		for k, control := range spec.Controls() {
			if control != kind {
				continue
			}
			size := fmath.Abs(pipe.Targets()[k])
			count++
			largest = max(largest, size)
			if robot == nil {
				continue
			}
			if i := slices.Index(robot.JointNames(), spec.Joints[k]); i >= 0 && size > limitOf(kind, &robot.Joints[i]) {
				f.addOnce(before, "standing", Warning, "on a robot that stands still, the first %s for %s is %.3g %s, "+
					"over its limit\n  compare `action.scale` with training", kind, spec.Joints[k], size, units[kind])
			}
		}
		if count > 0 && len(*f) == before {
			f.add("standing", OK, "standing, the %d joints that follow a %s are first asked for up to %.3g %s",
				count, kind, largest, units[kind])
		}
	}
}

var units = map[policy.Control]string{policy.SpeedControl: "rad/s", policy.TorqueControl: "N·m"}

func limitOf(kind policy.Control, j *hal.Joint) float32 {
	if kind == policy.SpeedControl {
		return j.MaxVelocity
	}
	return j.MaxTorque
}

// wheelAngles warns of a policy that observes an angle which grows without end.
func (f *Findings) wheelAngles(spec *policy.Spec, robot *hal.Description) {
	for _, o := range spec.Observations {
		for _, t := range o.Terms {
			for k, name := range spec.Elements(&t) {
				i := slices.Index(robot.JointNames(), name)
				isWheel := i >= 0 && robot.Joints[i].Unbounded
				if t.Kind == policy.JointPosition && isWheel && element(t.Scale, k, 1) != 0 {
					f.add("wheels", Warning, "the policy observes the angle of the wheel %s, which grows without end\n"+
						"  if training fed 0 in its place, as is usual, "+
						"give it a `scale` of 0 in the joint_position term", name)
					return
				}
			}
		}
	}
}
