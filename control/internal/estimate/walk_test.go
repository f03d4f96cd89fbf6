package estimate_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

const length = 7 * time.Second

func TestStiffLegsDoNotMakeAPolicyRunAway(t *testing.T) {
	r := go1(t, 2)
	for name, lacks := range lacking {
		r.lacks = lacks
		if o := r.run(length); !o.walksOn() || !(math.Abs(o.speed-0.5) < 0.05) || !(o.rms < 0.12) {
			t.Errorf("%s: %+v", name, o)
		}
	}
	// Edition 0 shows that these gains do put an estimator to the test.
	r.lacks, r.robot.Limits.Edition = 0, 0
	if o := r.run(length); !(o.speed > 1) {
		t.Errorf("edition 0: %+v", o)
	}
}

func TestAHardSwingIsNotTakenForAStance(t *testing.T) {
	for gain, bound := range map[float32]float64{0.6: 0.03, 1: 0.03, 3: 0.08} {
		r := observing(gain)
		for name, lacks := range lacking {
			r.lacks = lacks
			if o := r.run(length); !o.walksOn() || !(o.rms < bound) {
				t.Errorf("kp times %g, %s: %+v", gain, name, o)
			}
		}
	}
}

func TestAHungRobotWalksInTheAir(t *testing.T) {
	check := func(t *testing.T, r trial) {
		t.Helper()
		// Not even the least doubt is allowed.
		r.hung, r.robot.Limits.MaxVelocityDoubt = true, 0.01
		for name, lacks := range lacking {
			r.lacks = lacks
			if o := r.run(length); !o.walksOn() || !(o.rms < 0.1) {
				t.Errorf("%s: %+v", name, o)
			}
		}
	}
	t.Run("demo", func(t *testing.T) { check(t, observing(1)) })
	t.Run("go1", func(t *testing.T) { check(t, go1(t, 1)) })
}

// shaken adds an error to every joint's speed, so that no two feet and no two ticks agree.
func shaken() func(*hal.State) {
	var turn float64
	return func(st *hal.State) {
		for i := range st.Velocity {
			turn++
			st.Velocity[i] += float32(6 * math.Sin(turn*turn))
		}
	}
}

func TestLastingDoubtSitsTheRobotDown(t *testing.T) {
	r := observing(1)
	r.spoil = shaken()
	o := r.run(10 * time.Second)
	if o.sat.Code != control.FaultVelocityUnsure || !(o.sat.Value > o.sat.Limit) || o.mode != control.ModePassive {
		t.Errorf("%+v", o)
	}
}

func TestDoubtSitsNoRobotThatHasNoNeedToMindIt(t *testing.T) {
	measured, lenient, brief := observing(1), observing(1), observing(1)
	measured.trueVelocity = true
	lenient.robot.Limits.MaxVelocityDoubt = 1
	shake, ticks := shaken(), 0
	brief.spoil = func(st *hal.State) {
		ticks++
		if ticks/50 == 1 {
			shake(st)
		}
	}
	for name, r := range map[string]trial{
		"the policy does not observe the velocity": demo(1), "the robot measures it": measured,
		"the limit is at its widest": lenient, "the trouble lasts a second": brief,
	} {
		if r.spoil == nil {
			r.spoil = shaken()
		}
		if o := r.run(length); !o.walksOn() {
			t.Errorf("%s: %+v", name, o)
		}
	}
}
