package estimate_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/estimate"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

// roll stands a Go2W up and drives its wheels at 1 m/s, with noisy sensors and axles that have long been turning.
// It returns the estimate's error, and how far the robot got.
func roll(ground string, lacks hal.Signals) (rms, distance float64) {
	d := &must.Get(config.LoadRobot("go2w")).Description
	world := must.Get(sim.Options{Terrain: must.Get(terrain.Parse(ground)), Seed: 1}.Open(d))
	world.AddNoise(1)
	e, cmd := estimate.New(d), hal.Command{Drive: hal.Active}
	const standing, ticks = 100, 500
	for tick := range ticks {
		var st hal.State
		must.Get(0, world.Read(&st))
		st.Has &^= lacks
		for i, j := range d.Joints {
			cmd.Position[i] = vec.Lerp(j.Rest, j.Stand, min(float32(tick)/standing, 1))
			cmd.Kp[i], cmd.Kd[i] = j.StandKp, j.StandKd
			if j.Unbounded {
				cmd.Velocity[i], cmd.Kd[i] = min(max(float32(tick-standing)/25, 0), 1)/0.086, 2
				st.Position[i] += 1e7
			}
		}
		e.Update(&st, &st.Torque, vec.Down(st.Quaternion), period)
		if tick >= standing {
			off := e.Velocity.Sub(vec.Of(st.LinearVelocity))
			rms += float64(off.Dot(off)) / (ticks - standing)
		}
		must.Get(0, world.Write(&cmd))
		world.AdvanceTo(time.Duration(tick+1) * period)
	}
	return math.Sqrt(rms), world.Truth().Position[0]
}

func TestWheelsGiveTheirRollingSpeed(t *testing.T) {
	for ground, bound := range map[string]float64{"flat": 0.02, "slope:0.15": 0.05, "rough:0.03": 0.05} {
		for _, lacks := range []hal.Signals{0, hal.HasAcceleration} {
			rms, distance := roll(ground, lacks)
			t.Logf("%s, lacking %v: %.3f m/s off over %.1f m", ground, lacks, rms, distance)
			if !(rms < bound && distance > 6) {
				t.Fail()
			}
		}
	}
}

func TestAWheelOfUnknownSizeGivesNoEstimate(t *testing.T) {
	d := &must.Get(config.LoadRobot("go2w")).Description
	d.Feet[2].Wheel = false
	if estimate.New(d) != nil {
		t.Error("it would take a rolling robot for a standing one")
	}
}

func TestFeetGiveTheSpeedOnUnevenGround(t *testing.T) {
	for _, ground := range []string{"slope:0.15", "rough:0.03", "stairs:0.02"} {
		r := observing(1)
		r.ground = must.Get(terrain.Parse(ground))
		o := r.run(12 * time.Second)
		t.Logf("%s: %+v", ground, o)
		if !o.walksOn() || !(o.rms < 0.03 && o.speed > 0.3) {
			t.Fail()
		}
	}
}
