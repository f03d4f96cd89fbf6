package preflight

import (
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
)

// gainSet is the gains that one source asks for, by the robot's joints. They are zero for a joint that it leaves out.
type gainSet struct {
	source string
	kp, kd []float32
}

func ownGains(robot *config.Robot) gainSet {
	g := gainSet{source: "the robot's stand_gains or damping_kd"}
	for _, j := range robot.Joints {
		if j.Unbounded {
			j.StandKp = 0 // it is never sent
		}
		g.kp = append(g.kp, j.StandKp)
		g.kd = append(g.kd, max(j.StandKd, j.DampKd))
	}
	return g
}

func policyGains(robot *config.Robot, spec *policy.Spec) gainSet {
	n := len(robot.Joints)
	g := gainSet{source: "policy " + spec.Name, kp: make([]float32, n), kd: make([]float32, n)}
	for i, j := range robot.Joints {
		if k := slices.Index(spec.Joints, j.Name); k >= 0 {
			g.kp[i], g.kd[i] = spec.Kp[k], spec.Kd[k]
		}
	}
	return g
}

// motors checks that what will be asked of the motors can reach them.
func (f *Findings) motors(robot *config.Robot, policies []*policy.Policy) {
	before := len(*f)
	ceilings := robot.Hardware.Abilities(&robot.Description).Ceilings
	// A driver that would have to cut the robot's own gains refuses to open.
	f.refused(robot, ceilings, ownGains(robot))
	f.wheels(robot)
	for _, p := range policies {
		spec := p.Spec()
		gains := policyGains(robot, &spec)
		f.refused(robot, ceilings, gains)
		f.cut(robot, ceilings, gains)
		f.servos(robot, &spec)
		f.kinds(robot, &spec)
	}
	if len(*f) == before && len(policies) > 0 {
		f.add("ceilings", OK, "the motors take every gain as it is")
	}
}

// firstBeyond is the first joint whose gains are over a ceiling of the given kind, or -1.
func (g gainSet) firstBeyond(ceilings []backend.Ceiling, refusing bool) int {
	for i, ceiling := range ceilings {
		over := ceiling.Kp > 0 && g.kp[i] > ceiling.Kp || ceiling.Kd > 0 && g.kd[i] > ceiling.Kd
		if over && ceiling.Refuses == refusing {
			return i
		}
	}
	return -1
}

// refused fails gains that a device would reject.
func (f *Findings) refused(robot *config.Robot, ceilings []backend.Ceiling, g gainSet) {
	if i := g.firstBeyond(ceilings, true); i >= 0 {
		ceiling := ceilings[i]
		f.add("ceilings", Failure, "%s has kp %g and kd %g in %s, but the device refuses any over %g and %g, "+
			"which would drop the robot\n  lower the gains, or raise %s",
			robot.Joints[i].Name, g.kp[i], g.kd[i], g.source, ceiling.Kp, ceiling.Kd, ceiling.Setting)
	}
}

// cut warns of gains that a motor would take only in part.
func (f *Findings) cut(robot *config.Robot, ceilings []backend.Ceiling, g gainSet) {
	if i := g.firstBeyond(ceilings, false); i >= 0 {
		f.add("ceilings", Warning, "%s has kp %g and kd %g in %s, but its motor takes up to %.4g and %.4g, "+
			"so they are cut\n  train with gains that the motor can take; `trot run --sim` shows the walk with these",
			robot.Joints[i].Name, g.kp[i], g.kd[i], g.source, ceilings[i].Kp, ceilings[i].Kd)
	}
}

// servos warns of what never reaches a motor that is sent an angle alone.
func (f *Findings) servos(robot *config.Robot, spec *policy.Spec) {
	var names []string
	for _, joint := range robot.Hardware.PositionOnly() {
		if name := robot.Joints[joint].Name; slices.Contains(spec.Joints, name) {
			names = append(names, name)
		}
	}
	if names == nil {
		return
	}
	f.add("servos", Warning, "the kp and kd of policy %s do not reach its position servos (%d joints, such as %s)\n"+
		"  they follow their bus's `gains` in robot.yaml; `trot run --sim` shows the walk with those",
		spec.Name, len(names), names[0])
	if spec.Action.TorqueBeyondRange {
		f.add("servos", Warning, "policy %s has `action.beyond_range: torque`, but a position servo takes no torque, "+
			"so its targets are clamped to their ranges\n  if it asks for such targets, train it with them clamped; "+
			"then set `beyond_range: clamp`", spec.Name)
	}
}
