package session

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/realtime"
)

// Prepare fits policies to a robot and sets Control, which finds what is wrong before any port is
// opened. The robot's stand pose becomes the first policy's default pose. trueVelocity takes the
// base velocity from the device, which is then likely a simulator, and not from the estimator.
func (o *Options) Prepare(robot *config.Robot, policies []*policy.Policy, trueVelocity bool) error {
	o.Control = control.Config{Robot: robot.Description, Limits: robot.Limits, Policies: policies}
	if trueVelocity {
		o.Control.Robot.Signals |= hal.HasLinearVelocity
	}
	if _, err := control.New(o.Control); err != nil {
		return err
	}
	for _, p := range policies {
		warnings, err := preflight.Start(p)
		for _, w := range warnings {
			o.warn(w)
		}
		if err != nil {
			return err
		}
	}
	spec, pose := policies[0].Spec(), make([]float32, len(robot.Joints))
	for i, j := range robot.Joints {
		pose[i] = j.Stand
		if k := slices.Index(spec.Joints, j.Name); k >= 0 {
			pose[i] = spec.DefaultPose[k]
		}
	}
	robot.StandAt(pose)
	o.Control.Robot.Joints = slices.Clone(robot.Joints)
	return nil
}

// Simulate makes the device a simulator in virtual time: MuJoCo on a scene, or ours if that is "".
func (o *Options) Simulate(scene string) error {
	world, err := sim.Open(&o.Control.Robot, scene)
	if err != nil {
		return err
	}
	clk := new(clock.Virtual)
	clk.Every(o.Control.Policies[0].Period(), world.AdvanceTo)
	o.Device, o.Clock, o.World, o.Realtime = world, clk, world, realtime.Options{}
	return nil
}

// Connect makes the device the robot's hardware. The port and the baud rate may be left to robot.yaml.
func (o *Options) Connect(robot *config.Robot, port string, baud int) (err error) {
	if !robot.OrderKnown {
		return fmt.Errorf("%s is a bare URDF, whose joint order means nothing, so it can only be simulated\n"+
			"  for a port, write a robot.yaml that names the URDF and lists `joints` in the hardware's order", robot.Source)
	}
	o.Clock = clock.Real{}
	o.Device, err = hardware.Open(robot, hardware.Options{Port: port, Baud: baud, Period: o.Control.Policies[0].Period(), Warn: o.warn})
	return err
}

func (o *Options) warn(message string) {
	if o.Warn != nil {
		o.Warn(message)
	}
}
