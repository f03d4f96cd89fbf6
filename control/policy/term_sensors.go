package policy

import (
	"slices"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/internal/fmath"
)

// The terms that measure the robot.

func readGravity(p *Pipeline, _ *term, out []float32) {
	g := vec.Down(p.now.Quaternion)
	out[0], out[1], out[2] = g.X, g.Y, g.Z
}

func quaternionElements(_ *Spec, t *Term) []string {
	if t.WLast {
		return []string{"x", "y", "z", "w"}
	}
	return []string{"w", "x", "y", "z"}
}

func readQuaternion(p *Pipeline, t *term, out []float32) {
	copy(out, p.now.Quaternion[:])
	if t.WLast {
		out[0], out[1], out[2], out[3] = out[1], out[2], out[3], out[0]
	}
}

func angleNames() []string { return []string{"roll", "pitch", "yaw"} }

func bindEulerAngles(_ *Policy, field string, t *term) (err error) {
	t.index, err = indexes(field, "angle", t.elements, angleNames())
	return err
}

// readEulerAngles gives the Z-Y-X angles: the body has turned by yaw, then pitched, then rolled.
func readEulerAngles(p *Pipeline, t *term, out []float32) {
	q := p.now.Quaternion
	w, x, y, z := q[0], q[1], q[2], q[3]
	down := vec.Down(q)
	// The body's x axis, seen from above.
	forwardX := 1 - float32(2*(float32(y*y)+float32(z*z)))
	forwardY := float32(2 * (float32(w*z) + float32(x*y)))
	angles := [3]float32{
		fmath.Atan2(-down.Y, -down.Z),
		// Not an arcsine, whose argument can round to over 1.
		fmath.Atan2(down.X, vec.V{Y: down.Y, Z: down.Z}.Length()),
		fmath.Atan2(forwardY, forwardX),
	}
	gather(out, angles[:], t.index)
}

func bindJoints(p *Policy, field string, t *term) (err error) {
	t.index, err = indexes(field, "joint", t.elements, p.spec.Joints)
	return err
}

func bindJointPosition(p *Policy, field string, t *term) error {
	if err := bindJoints(p, field, t); err != nil {
		return err
	}
	if !t.Absolute {
		t.origin = make([]float32, t.len)
		gather(t.origin, p.spec.DefaultPose, t.index)
	}
	return nil
}

func bindFeet(p *Policy, field string, t *term) (err error) {
	for _, foot := range t.elements {
		if !slices.Contains(p.feet, foot) {
			p.feet = append(p.feet, foot)
		}
	}
	t.index, err = indexes(field, "foot", t.elements, p.feet)
	return err
}

func readFootContact(p *Pipeline, t *term, out []float32) {
	for i, foot := range t.index {
		out[i] = 0
		if p.now.FootForce[foot] > t.Threshold {
			out[i] = 1
		}
	}
}
