package jog

import (
	"fmt"
	"math"
	"slices"
	"testing/fstest"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/onnxwrite"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Plan is a run with no policy. The controller takes its rate, its stand pose and the gains of a jog from one, so it
// gets a stand-in, which is never asked to walk.
func Plan(robot *config.Robot, connect session.Connector) (session.Plan, error) {
	const file = "none.onnx"
	spec := policy.Spec{
		Name: "none", RateHz: 1 / robot.Hardware.IdlePeriod().Seconds(), Commands: policy.VelocityCommands(),
		Observations: []policy.Observation{{Name: "obs", Terms: []policy.Term{{Kind: policy.LastAction}}}},
		Networks:     []policy.Network{{Name: "net", File: file, Inputs: map[string][]policy.Source{"obs": {"obs"}}}},
		Action:       policy.Action{From: "net.action"},
	}
	spec.Commands[0].Range = policy.Range{-1, 1} // a share of the jog's speed
	for i, j := range robot.Joints {
		if !j.Unbounded {
			kp, kd := gains(robot, i)
			spec.Joints = append(spec.Joints, j.Name)
			spec.DefaultPose = append(spec.DefaultPose, j.Stand)
			spec.Kp = append(spec.Kp, kp)
			spec.Kd = append(spec.Kd, kd)
		}
	}
	n := len(spec.Joints)
	if n == 0 {
		return session.Plan{}, fmt.Errorf("robot %s has only wheels, which cannot be jogged", robot.Source)
	}

	// The network multiplies its input by zero.
	g := onnxwrite.New()
	g.Output("action", g.Op("Mul", g.Input("obs", 1, n), g.Scalar(0)), 1, n)
	standIn, err := policy.New(spec, fstest.MapFS{file: {Data: g.Bytes()}})
	return session.Plan{Robot: robot, Policies: []*policy.Policy{standIn}, NoPolicy: true, Connect: connect}, err
}

// reach is how far from its target a joint gets its whole torque, in units of max_jog_error_rad. The torque limit keeps
// a command that near the reading, so a motor that mirrors its command goes only half as far. That must
// still be a fault.
const reach = 2.5

// gains are the stand gains, softened to that reach. A position servo takes none, and its torque is low only while
// its target is near, so it keeps the stiff ones.
func gains(robot *config.Robot, joint int) (kp, kd float32) {
	j, l := &robot.Joints[joint], &robot.Limits
	if slices.Contains(robot.Hardware.PositionOnly(), joint) {
		return j.StandKp, j.StandKd
	}
	kp = min(j.StandKp, l.JogTorqueShare*j.MaxTorque/(reach*l.MaxJogError))
	return kp, j.StandKd * float32(math.Sqrt(float64(kp/j.StandKp))) // which keeps the damping ratio
}

// OnBox is the simulator, with the body propped up so that the legs hang free. It is lifted once its drivers are open,
// since motors that lose their turns must start in the rest pose.
func OnBox(o sim.Options) session.Connector {
	return func(p *session.Plan) (session.Link, error) {
		link, err := session.AsDescribed(o)(p)
		if world, ok := link.World.(*sim.World); ok {
			world.PutOnBox()
		}
		return link, err
	}
}
