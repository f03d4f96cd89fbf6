// Package wheels says whether a robot's wheels are known well enough to roll on.
package wheels

import (
	"fmt"

	"github.com/trotrt/trot/hal"
)

// Measured fails if a leg ends in an unbounded joint whose wheel has no radius.
// Such a robot can be driven, but it can neither be simulated nor know its speed.
func Measured(d *hal.Description) error {
	for _, f := range d.Feet {
		if j := d.Joints[d.Bodies[f.Body].Joint]; j.Unbounded && !f.Wheel {
			return fmt.Errorf("the wheel on joint %q has no radius, since the URDF has no cylinder for it\n"+
				"  give `wheel_radius`, in metres, in a robot.yaml that names the `urdf`", j.Name)
		}
	}
	return nil
}
