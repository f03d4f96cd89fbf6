package preflight

import "github.com/trotrt/trot/internal/runtime/config"

// Outline says what was read of a robot, so that its owner can compare that with the real one.
func Outline(robot *config.Robot) (f Findings) {
	if robot.Bodies == nil {
		f.add("robot", Warning, "robot %s has %d joints and no URDF, so it cannot be simulated, "+
			"and its velocity cannot be estimated\n  give `urdf` in robot.yaml", robot.Name, len(robot.Joints))
	} else {
		var mass float64
		for _, b := range robot.Bodies {
			mass += b.Mass
		}
		f.add("robot", OK, "robot %s has %d joints and %d feet, and weighs %.3g kg",
			robot.Name, len(robot.Joints), len(robot.Feet), mass)
	}
	switch {
	case robot.Hardware.Stated:
		f.add("hardware", OK, "each joint has one of its %s", robot.Hardware.Abilities(&robot.Description).Motors)
	case robot.OrderKnown:
		f.add("hardware", OK, "it has no `hardware` section, so a port is taken to lead to a bridge")
	default:
		f.add("hardware", Warning, "%s does not say how the robot is wired, so it can only be simulated\n"+
			"  give it to `trot doctor --scan --robot`, which prints a robot.yaml", robot.Source)
	}
	return f
}
