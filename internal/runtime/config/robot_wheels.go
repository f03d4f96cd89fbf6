package config

import (
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/urdf"
	"github.com/trotrt/trot/internal/yamlfile"
)

// unbounded stands for a joint's range under `limits.position`.
const unbounded = "unbounded"

// The radii that a wheel may have, in m. The largest is short of any radius in centimetres or inches.
const leastRadius, mostRadius = 0.005, 1

func isUnbounded(n *yamlfile.Node) bool {
	return n.Present() && !n.IsList() && !n.IsMap() && n.Text() == unbounded
}

func unbind(j *hal.Joint) {
	j.Unbounded = true
	j.Min, j.Max = -hal.NoLimit, hal.NoLimit
}

// findWheels unbinds the joints that the URDF shows to be wheels'. A range under `limits` may bind them again.
func (r *Robot) findWheels(model *urdf.Model) {
	for _, f := range r.Feet {
		if model.IsWheel(f.Body) {
			unbind(&r.Joints[r.Bodies[f.Body].Joint])
		}
	}
}

// fitWheels makes a wheel of each foot that is on an unbounded joint, once the limits are known.
func (v jointValues) fitWheels(model *urdf.Model) {
	footOn := func(joint int) int {
		return slices.IndexFunc(v.Feet, func(f hal.Foot) bool { return v.Bodies[f.Body].Joint == joint })
	}
	wheels := 0
	for joint, j := range v.Joints {
		if i := footOn(joint); i >= 0 && j.Unbounded {
			v.Feet[i] = model.Wheel(v.Feet[i].Body)
			wheels++
		}
	}
	radii := v.files.get("wheel_radius")
	if radii.Present() && wheels == 0 {
		radii.Fail("the robot has no wheels; if a leg's last joint turns one, make it `%s` under `limits.position`",
			unbounded)
	}
	// One value, or a pattern such as "*", is for the wheels among the joints.
	used := map[*yamlfile.Node]bool{}
	v.each(func(joint int, n *yamlfile.Node) {
		i := footOn(joint)
		isWheel := i >= 0 && v.Joints[joint].Unbounded
		if isWheel {
			v.Feet[i].Wheel = true
			v.Feet[i].Sphere.Radius = n.FloatIn(leastRadius, mostRadius, 1)
		}
		used[n] = used[n] || isWheel
	}, "wheel_radius")
	if !radii.IsMap() {
		return
	}
	for _, n := range radii.Entries() {
		if n.Present() && !used[n] {
			n.Fail("this names no wheel's joint")
		}
	}
}
