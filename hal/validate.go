package hal

import (
	"errors"
	"fmt"
	"math"
)

// Validate reports the first thing that makes the description unusable.
func (d *Description) Validate() error {
	if n := len(d.Joints); n < 1 || n > MaxJoints {
		return fmt.Errorf("the robot has %d joints; 1 to %d are supported", n, MaxJoints)
	}
	seen := map[string]bool{}
	for _, j := range d.Joints {
		if j.Name == "" || seen[j.Name] {
			return fmt.Errorf("joint name %q is empty or used twice", j.Name)
		}
		seen[j.Name] = true
		if err := j.validate(); err != nil {
			return fmt.Errorf("joint %q: %w", j.Name, err)
		}
	}
	return d.validateTree()
}

// validate checks a joint's own numbers. Each test is written so that NaN fails it.
func (j *Joint) validate() error {
	const huge = math.MaxFloat32
	switch {
	case !(-huge <= j.Min && j.Min < j.Max && j.Max <= huge):
		return fmt.Errorf("limits %g to %g rad are not a finite, rising range", j.Min, j.Max)
	case j.Unbounded && (j.Min != -NoLimit || j.Max != NoLimit):
		return fmt.Errorf("it is unbounded, but has limits of %g to %g rad, not -NoLimit to NoLimit", j.Min, j.Max)
	case !(j.Min <= j.Rest && j.Rest <= j.Max):
		return fmt.Errorf("rest angle %g rad is outside its limits, %g to %g", j.Rest, j.Min, j.Max)
	case !(j.Min <= j.Stand && j.Stand <= j.Max):
		return fmt.Errorf("stand angle %g rad is outside its limits, %g to %g", j.Stand, j.Min, j.Max)
	}

	standKp := j.StandKp
	if j.Unbounded && standKp == 0 { // it has no angle to hold
		standKp = 1
	}
	for _, f := range []struct {
		name  string
		value float32
	}{
		{"torque limit", j.MaxTorque}, {"speed limit", j.MaxVelocity},
		{"stand kp", standKp}, {"stand kd", j.StandKd}, {"damping kd", j.DampKd},
	} {
		if !(f.value > 0 && f.value <= huge) {
			return fmt.Errorf("%s is %g; it must be positive and finite", f.name, f.value)
		}
	}
	if !(j.Armature >= 0 && j.Armature <= huge && j.Friction >= 0 && j.Friction <= huge) {
		return errors.New("armature and friction must be finite and not negative")
	}
	return nil
}

// validateTree checks that the bodies form a tree with one joint for each, and that the feet are on it.
func (d *Description) validateTree() error {
	if n := len(d.Bodies); n != 0 && n != len(d.Joints)+1 {
		return fmt.Errorf("%d joints need %d bodies, not %d", len(d.Joints), len(d.Joints)+1, n)
	}
	var moved [MaxJoints]bool
	for i, b := range d.Bodies {
		if i == 0 {
			if b.Parent != -1 || b.Joint != -1 {
				return fmt.Errorf("body %q is first, so it must be the base", b.Name)
			}
			continue
		}
		if b.Parent < 0 || b.Parent >= i || b.Joint < 0 || b.Joint >= len(d.Joints) || moved[b.Joint] {
			return fmt.Errorf("body %q needs an earlier parent and a joint of its own", b.Name)
		}
		moved[b.Joint] = true
	}

	if len(d.Feet) > MaxFeet {
		return fmt.Errorf("the robot has %d feet; at most %d are supported", len(d.Feet), MaxFeet)
	}
	for _, f := range d.Feet {
		if f.Body < 1 || f.Body >= len(d.Bodies) {
			return fmt.Errorf("foot %q is not on a leg", f.Name)
		}
		if f.Wheel && !(f.Sphere.Radius > 0 && f.Width >= 0 && d.Joints[d.Bodies[f.Body].Joint].Unbounded) {
			return fmt.Errorf("wheel %q needs a radius and an unbounded joint", f.Name)
		}
	}
	return nil
}
