package sim_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

// The Go2's first joints.
const (
	hip, thigh, knee             = 0, 1, 2
	hipName, thighName, kneeName = "FR_hip_joint", "FR_thigh_joint", "FR_calf_joint"
)

// onBothEngines runs a test with a function that starts a flawed Go2.
func onBothEngines(t *testing.T, test func(t *testing.T, flawed func(flaw.Set) *rig)) {
	for _, engine := range []string{"built-in", "MuJoCo"} {
		t.Run(engine, func(t *testing.T) {
			var scene string
			if engine == "MuJoCo" {
				testenv.Tool(t, mujoco.Program)
				scene = testenv.Shared(t, "robots", "go2", "scene.xml")
			}
			robot := load(t, "go2")
			test(t, func(f flaw.Set) *rig {
				world := must.Get(sim.Options{Scene: scene, Flaws: f}.Open(&robot.Description))
				g := &rig{World: world, desc: &robot.Description}
				t.Cleanup(func() { g.Close() })
				g.wait(0)
				return g
			})
		})
	}
}

// rise is a quick stand-up.
func (g *rig) rise() *rig {
	g.ramp(500*time.Millisecond, func(j *hal.Joint) float32 { return j.Stand })
	g.wait(700 * time.Millisecond)
	return g
}

// throw puts the robot in the air for 2 s, where a joint has only its own leg to move.
func (g *rig) throw() *rig {
	g.rise().Push([3]float64{0, 0, 10})
	g.wait(200 * time.Millisecond)
	return g
}

// drive gives one joint a torque and nothing else.
func (g *rig) drive(joint int, torque float32, d time.Duration) {
	g.cmd.Drive, g.cmd.Kp[joint], g.cmd.Kd[joint], g.cmd.Torque[joint] = hal.Active, 0, 0, torque
	g.wait(d)
}

func TestLateCommands(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		g := flawed(flaw.Set{CommandDelay: 25 * time.Millisecond})
		g.drive(knee, 1, 20*time.Millisecond)
		for i, want := range []float32{0, 0, 0, 0, 0, 1} { // in steps of 1 ms
			g.drive(knee, 2, time.Millisecond)
			if g.state.Torque[knee] != want || !g.state.Armed {
				t.Errorf("after %d ms the torque is %g, want %g", 21+i, g.state.Torque[knee], want)
			}
		}
		g.wait(20 * time.Millisecond)
		if !near(g.state.Torque[knee], 2, 1e-5) {
			t.Errorf("the second command gives %g N·m", g.state.Torque[knee])
		}
	})
}

func TestAFloodOfLateCommandsKeepsItsDelay(t *testing.T) {
	late := sim.Options{Flaws: flaw.Set{CommandDelay: 10 * time.Millisecond}}
	world := must.Get(late.Open(&load(t, "go2").Description))
	g := &rig{World: world}
	for range 3000 {
		g.drive(knee, float32(g.now.Seconds()), 10*time.Microsecond)
	}
	if late := g.now.Seconds() - float64(g.state.Torque[knee]); !near(late, 0.01, 0.0003) {
		t.Errorf("the delay is %g s", late)
	}
}

func TestALateIMU(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		late, sound := flawed(flaw.Set{IMUDelay: 40 * time.Millisecond}), flawed(flaw.Set{})
		late.drive(knee, 10, 100*time.Millisecond)
		sound.drive(knee, 10, 60*time.Millisecond)
		then := sound.state
		sound.wait(40 * time.Millisecond)
		got := late.state
		if got.Gyro != then.Gyro || got.Quaternion != then.Quaternion || got.Acceleration != then.Acceleration ||
			got.Gyro == sound.state.Gyro || got.Position != sound.state.Position || got.Age != 0 {
			t.Errorf("the gyro reads %v; it was %v, and is %v", got.Gyro, then.Gyro, sound.state.Gyro)
		}
	})
}

func TestATurnedIMUWithTheWrongScale(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		turned, sound := flawed(flaw.Set{IMUMounting: [3]float64{0, 0, 90}, GyroScale: 2}), flawed(flaw.Set{})
		turned.drive(hip, 20, 60*time.Millisecond)
		sound.drive(hip, 20, 60*time.Millisecond)
		got, body := turned.state.Gyro, sound.state.Gyro
		if !near(got[0], 2*body[1], 1e-5) || !near(got[1], -2*body[0], 1e-5) || near(body[0], 0, 0.05) {
			t.Errorf("the gyro reads %v for %v", got, body)
		}
		// Pitched nose down by 30°, its x axis feels half of gravity, and its attitude says the same.
		s := flawed(flaw.Set{IMUMounting: [3]float64{0, 30, 90}}).state
		w, x, y, z := s.Quaternion[0], s.Quaternion[1], s.Quaternion[2], s.Quaternion[3]
		if !near(s.Acceleration[0], -9.81/2, 0.3) || !near(2*(x*z-w*y), -0.5, 0.03) {
			t.Errorf("it feels %v at the attitude %v", s.Acceleration, s.Quaternion)
		}
	})
}

func TestGainAndAWeakMotor(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		g := flawed(flaw.Set{Gain: flaw.PerJoint{hipName: 0.5}, WeakMotor: flaw.PerJoint{kneeName: 4}}).rise()
		asked := func(j int) float32 {
			return g.cmd.Kp[j]*(g.cmd.Position[j]-g.state.Position[j]) - g.cmd.Kd[j]*g.state.Velocity[j]
		}
		if got := g.state.Torque[hip] / asked(hip); !near(got, 0.5, 0.1) {
			t.Errorf("the hip gives %g of its torque", got)
		}
		g.drive(knee, 20, 2*time.Millisecond)
		if !near(g.state.Torque[knee], 4, 1e-4) {
			t.Errorf("the knee gives %g N·m", g.state.Torque[knee])
		}
	})
}

func TestWiring(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		sound := flawed(flaw.Set{})
		wrong := flawed(flaw.Set{
			JointSign: flaw.PerJoint{kneeName: -1}, JointOffset: flaw.PerJoint{hipName: 0.3},
			JointsSwapped: [][2]string{{hipName, thighName}},
		})
		// With each error undone in its commands, the miswired robot moves as the sound one does.
		mirrored := 2 * sound.desc.Joints[knee].Rest
		sound.cmd = hal.Command{Drive: hal.Active, Kp: [32]float32{20, 30, 40}, Kd: [32]float32{1, 2, 3}}
		wrong.cmd = hal.Command{Drive: hal.Active, Kp: [32]float32{30, 20, 40}, Kd: [32]float32{2, 1, 3}}
		sound.cmd.Position, wrong.cmd.Position = [32]float32{0.1, 1, -2}, [32]float32{1, 0.4, mirrored + 2}
		sound.wait(60 * time.Millisecond)
		wrong.wait(60 * time.Millisecond)
		s, w := &sound.state, &wrong.state
		for name, pair := range map[string][2]float32{
			"hip": {w.Position[thigh], s.Position[hip] + 0.3}, "thigh": {w.Position[hip], s.Position[thigh]},
			"knee":          {w.Position[knee], mirrored - s.Position[knee]},
			"knee's speed":  {w.Velocity[knee], -s.Velocity[knee]},
			"knee's torque": {w.Torque[knee], -s.Torque[knee]}, "roll rate": {w.Gyro[0], s.Gyro[0]},
		} {
			if !near(pair[0], pair[1], 1e-3) || pair[1] == 0 {
				t.Errorf("the %s reads %g, want %g", name, pair[0], pair[1])
			}
		}
	})
}

func TestJointFrictionHoldsAWeakerTorque(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		g := flawed(flaw.Set{JointFriction: flaw.PerJoint{thighName: 3}}).throw()
		g.drive(thigh, 2.5, 100*time.Millisecond)
		held := g.state.Velocity[thigh]
		g.drive(thigh, 4, 100*time.Millisecond)
		if held > 0.5 || g.state.Velocity[thigh] < 2 {
			t.Errorf("it turns at %g rad/s, and then at %g", held, g.state.Velocity[thigh])
		}
	})
}

func TestAPayloadIsCarriedWhereItLies(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		weigh := func(f flaw.Set) (all, ahead float32) {
			feet := flawed(f).rise().state.FootForce
			return (feet[0] + feet[1] + feet[2] + feet[3]) / 9.81, (feet[0] + feet[1] - feet[2] - feet[3]) / 9.81
		}
		own, _ := weigh(flaw.Set{})
		_, central := weigh(flaw.Set{Payload: 4})
		all, ahead := weigh(flaw.Set{Payload: 4, PayloadOffset: [3]float64{0.1, 0, 0.05}})
		// The feet are 0.19 m ahead and behind, and the robot leans, which moves more of its weight the same way.
		if moved := (ahead - central) / (4 * 0.1 / 0.19); !near(all-own, 4, 0.2) || moved < 1 || moved > 2 {
			t.Errorf("the feet carry %g kg more, and %g kg has moved ahead", all-own, ahead-central)
		}
	})
}

func TestASlipperyFloor(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		g := flawed(flaw.Set{FloorFriction: 0.1})
		g.Push([3]float64{1, 0, 0})
		g.wait(500 * time.Millisecond)
		if speed := g.Truth().LinearVelocity[0]; !near(speed, 1-0.1*9.81*0.5, 0.05) {
			t.Errorf("it has slowed to %g m/s", speed)
		}
	})
}

func TestBacklashLetsTheRotorTurnAlone(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		// Friction holds the joint, so the encoder shows the play and nothing else.
		loose := flaw.Set{Backlash: flaw.PerJoint{thighName: 0.1}, JointFriction: flaw.PerJoint{thighName: 3}}
		g := flawed(loose).throw()
		g.drive(thigh, -0.5, 150*time.Millisecond)
		from := g.state.Position[thigh]
		g.drive(thigh, 0.5, 20*time.Millisecond)
		if speed := g.state.Velocity[thigh]; !near(speed, 0.5*0.02/g.desc.Joints[thigh].Armature, 0.1) {
			t.Errorf("the free rotor turns at %g rad/s", speed)
		}
		g.wait(130 * time.Millisecond)
		if !near(g.state.Position[thigh]-from, 0.1, 0.01) {
			t.Errorf("the play is %g rad", g.state.Position[thigh]-from)
		}
	})
}

func TestTorqueFallsWithSpeed(t *testing.T) {
	onBothEngines(t, func(t *testing.T, flawed func(flaw.Set) *rig) {
		curve := flaw.Set{NoLoadSpeed: flaw.PerJoint{thighName: 8}, FullTorqueSpeed: flaw.PerJoint{thighName: 3}}
		g := flawed(curve).throw()
		limit := float64(g.desc.Joints[thigh].MaxTorque)
		for _, sign := range []float64{1, -1} {
			for range 30 {
				g.drive(thigh, float32(sign*100), 2*time.Millisecond)
				speed, torque := sign*float64(g.state.Velocity[thigh]), sign*float64(g.state.Torque[thigh])
				if want := limit * math.Min(1, (8-speed)/5); !near(torque, want, 0.15*limit) || speed > 8.5 {
					t.Fatalf("at %g rad/s it gives %g N·m, want %g", speed, torque, want)
				}
			}
			if speed := sign * float64(g.state.Velocity[thigh]); speed < 7 {
				t.Errorf("it reaches only %g rad/s", speed)
			}
		}
	})
}

func TestAFlawedTickDoesNotAllocate(t *testing.T) {
	robot := load(t, "go2")
	g := &rig{desc: &robot.Description, World: must.Get(sim.Options{Flaws: flaw.Set{
		CommandDelay: tick, IMUDelay: tick, Backlash: flaw.PerJoint{hipName: 0.1}, Noise: 1,
	}}.Open(&robot.Description))}
	if n := testing.AllocsPerRun(20, func() { g.drive(hip, 1, tick) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}
