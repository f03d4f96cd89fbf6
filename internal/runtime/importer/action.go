package importer

import (
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// This file has the actions that are more than an offset from the default pose.

const (
	toLimitsAction = "JointPositionToLimitsAction"
	// withoutWheel is robot_lab's joint_pos_rel, with 0 for each wheel.
	withoutWheel = "joint_pos_rel_without_wheel"
)

// isaacActions are Isaac Lab's action terms that scale and offset the action, by the name of their class.
var isaacActions = map[string]policy.Control{
	positionAction:                policy.PositionControl,
	"RelativeJointPositionAction": policy.RelativeControl,
	"JointVelocityAction":         policy.SpeedControl,
	"JointEffortAction":           policy.TorqueControl,
}

// setControl gives a kind of control to the joints that addAction added last.
func (d *draft) setControl(control policy.Control, joints []string, from string) {
	a := &d.spec.Action
	for i := len(a.Control) - len(joints); i < len(a.Control); i++ {
		a.Control[i] = control
	}
	if control != policy.PositionControl {
		d.from["action.control"] = from
	}
	if control == policy.RelativeControl {
		d.warnf("Isaac Lab adds a relative action to the angle at every physics step, and Trot at every tick; " +
			"if the joints fall short, use `control: torque`, with kp 0 and the scale times training's kp")
	}
}

// envOffset is the offset of an action term in env.yaml.
func envOffset(env *document, term *yamlfile.Node, control policy.Control) *yamlfile.Node {
	start := env.Get("scene", "robot", "init_state")
	zero := term.Get("use_zero_offset")
	switch {
	case control == policy.PositionControl && usesDefaultOffset(term):
		return start.Get("joint_pos")
	case control == policy.SpeedControl && usesDefaultOffset(term):
		return start.Get("joint_vel")
	case control == policy.RelativeControl && (zero.Bool() || !zero.Present()):
		return nil
	}
	return term.Get("offset")
}

// envToLimits reads an action that is scaled to the joints' soft limits, which only the robot's own file has.
func (d *draft) envToLimits(env *document, set *jointSet, term *yamlfile.Node) {
	joints := set.choose(term)
	d.envAction(set, term, joints, make([]float32, len(joints)))
	if flag := term.Get("rescale_to_limits"); flag.Present() && !flag.Bool() {
		return
	}
	if d.Robot == nil {
		term.Fail("this action is scaled to the joints' limits, which are not in this file; " +
			"give the robot with --robot")
		return
	}
	// The limits that training used are this share of each joint's range, about its middle.
	share := float32(env.Get("scene", "robot", "soft_joint_pos_limit_factor").FloatIn(0.01, 10, 1))
	a := &d.spec.Action
	for n, name := range joints {
		j := slices.Index(d.Robot.JointNames(), name)
		if j < 0 || d.Robot.Joints[j].Unbounded {
			term.Fail("this action is scaled to the limits of %s, and robot %s has no joint of that name with limits",
				name, d.Robot.Name)
			return
		}
		low, high := d.Robot.Joints[j].Min, d.Robot.Joints[j].Max
		middle, half := (low+high)/2, share*(high-low)/2
		i := len(a.Joints) - len(joints) + n
		a.ToLimits[i] = policy.Range{middle - half, middle + half}
		// Isaac Lab clips before it spreads the action over the limits.
		if clip := &a.TargetClip[i]; *clip != noLimit {
			*clip = policy.Range{middle + half*min(max(clip[0], -1), 1), middle + half*min(max(clip[1], -1), 1)}
		}
	}
	d.from["action.to_limits"] = "the limits of robot " + d.Robot.Name + ", times " +
		env.key("soft_joint_pos_limit_factor")
}

// zeroSlots makes a term read 0 for the wheels, which keep their places in it.
func (d *draft) zeroSlots(t *policy.Term, wheels []string) {
	elements := d.elements(t)
	if len(wheels) == 0 || len(t.Scale) > 1 && len(t.Scale) != len(elements) {
		return
	}
	scale := slices.Repeat([]float32{1}, len(elements))
	for i, name := range elements {
		if len(t.Scale) > 0 {
			scale[i] = t.Scale[i%len(t.Scale)]
		}
		if slices.Contains(wheels, name) {
			scale[i] = 0
		}
	}
	t.Scale = scale
}

// wheelsOf names the joints that a joint_pos_rel_without_wheel term zeroes; of are those that it reads.
func (d *draft) wheelsOf(set *jointSet, term *yamlfile.Node, of []string) (wheels []string) {
	cfg := term.Get("params", "wheel_asset_cfg").Required()
	if !has(cfg, "joint_names") {
		return subset(cfg.Get("joint_ids"), set.names)
	}
	for _, p := range patternNodes(cfg.Get("joint_names")) {
		wheels = append(wheels, set.match(p, p.Text())...)
	}
	// The function takes the wheels' places in the simulator's order for places in its own result.
	misplaced := func(wheel string) bool {
		place := slices.Index(set.names, wheel)
		return place >= len(of) || !slices.Contains(wheels, of[place])
	}
	if set.ordered && slices.ContainsFunc(wheels, misplaced) {
		d.warnf("taking %s to zero the wheels, %s; with this order of joints, robot_lab's own version zeroes others, "+
			"so check a trace (docs/traces.md)", withoutWheel, list(wheels))
	}
	return wheels
}

// rollingJoints stands in for wheelsOf in a file that does not name the wheels: it lists those whose action is a speed.
func (d *draft) rollingJoints() (names []string) {
	for i, control := range d.spec.Controls() {
		if control == policy.SpeedControl {
			names = append(names, d.spec.Joints[i])
		}
	}
	return names
}

// leavesOutWheels reports whether a term of deploy.yaml is joint_pos_rel_without_wheel, by its key or by env.yaml.
func (d *draft) leavesOutWheels(key string) bool {
	env := d.companion(isaacEnv)
	if env == nil || !has(env.Node, "observations", "policy", key, "func") {
		return key == withoutWheel
	}
	function, _ := envFunction(env, env.Get("observations", "policy", key))
	return function == withoutWheel
}

// usableGains reports whether every joint that is sent an angle has a stiffness.
func (d *draft) usableGains() bool {
	s := &d.spec
	if len(s.Kp) == 0 {
		return false
	}
	for i, control := range s.Controls() {
		if i < len(s.Kp) && control.Angular() && !(s.Kp[i] > 0) {
			return false
		}
	}
	return true
}

// dropSprings gives kp 0 to the joints that are asked for a speed or a torque. One --kp for all means the others.
func (d *draft) dropSprings() {
	s := &d.spec
	warned := len(d.Kp) == 1
	for i, control := range s.Controls() {
		if control.Angular() || i >= len(s.Kp) || s.Kp[i] == 0 {
			continue
		}
		if !warned {
			d.warnf("%s has kp %g in %s, but its action is a %s, so it gets kp 0; "+
				"if that spring acted in training, the policy will miss it",
				s.Joints[i], s.Kp[i], d.from["gains.kp"], control)
		}
		s.Kp[i] = 0
		warned = true
	}
}

// tidyAction leaves out what policy.yaml assumes anyway.
func (d *draft) tidyAction() {
	s, a := &d.spec, &d.spec.Action
	if all(a.Control, policy.PositionControl) {
		a.Control = nil
	}
	a.ToLimits = clipped(a.ToLimits)
	usual := pick(s.DefaultPose, s.Joints, s.ActionJoints())
	for i := range usual {
		spreadOut := a.ToLimits != nil && a.ToLimits[i] != noLimit
		if spreadOut || a.Control != nil && a.Control[i] != policy.PositionControl {
			usual[i] = 0
		}
	}
	if slices.Equal(a.Offset, usual) {
		a.Offset = nil
	}
}
