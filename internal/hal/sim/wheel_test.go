package sim_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/testenv"
)

// drive stands a Go2W up, and turns its left and right wheels at these speeds, in rad/s. It tells how far it went.
func drive(t *testing.T, robot, scene string, left, right float32) (float64, sim.Truth) {
	g := start(t, load(t, robot), scene).standUp()
	for _, f := range g.desc.Feet {
		joint := g.desc.Bodies[f.Body].Joint
		g.cmd.Velocity[joint], g.cmd.Kd[joint] = right, 2
		if f.Sphere.Center[1] > 0 {
			g.cmd.Velocity[joint] = left
		}
	}
	from := geom.V(g.Truth().Position)
	g.wait(3 * time.Second)
	return geom.V(g.Truth().Position).Sub(from).Norm(), g.Truth()
}

func TestWheelsRollAsInMuJoCo(t *testing.T) {
	testenv.Tool(t, "trot-mujoco")
	scene := testenv.Shared(t, "robots", "go2w", "scene.xml")
	robot := write(t, "robot.yaml", "format: 1\narmature: 0.01\nfriction: 0.2\nurdf: "+
		testenv.Shared(t, "robots", "go2w", "go2w.urdf"))
	// A turn skids all four wheels, and the scene's friction cone is a soft pyramid, where ours is hard and round.
	for _, c := range []struct {
		left, right float32
		share       float64
	}{{10, 10, 0.02}, {10, 4, 0.25}} {
		ourWay, ours := drive(t, robot, "", c.left, c.right)
		theirWay, theirs := drive(t, robot, scene, c.left, c.right)
		speed, theirSpeed := ours.LinearVelocity[0], theirs.LinearVelocity[0]
		turn, theirTurn := ours.AngularVelocity[2], theirs.AngularVelocity[2]
		t.Logf("%.3f m against %.3f; %.3f m/s against %.3f; %.3f rad/s against %.3f",
			ourWay, theirWay, speed, theirSpeed, turn, theirTurn)
		sameTurn := near(turn, theirTurn, 0.005+c.share*math.Abs(theirTurn))
		sameHeight := near(ours.Position[2], theirs.Position[2], 0.015)
		if !near(ourWay, theirWay, c.share*theirWay) || !near(speed, theirSpeed, 0.03*theirSpeed) ||
			!sameTurn || !sameHeight {
			t.Errorf("at %g and %g rad/s: %+v, and in MuJoCo %+v", c.left, c.right, ours, theirs)
		}
	}
}
