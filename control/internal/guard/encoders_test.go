package guard

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
)

const maxRepeat = 50 * time.Millisecond

// addsUp is when a steady rate, summed over travelMemory, comes to the given travel.
func addsUp(rate, travel float64) time.Duration {
	return time.Duration(-float64(travelMemory) * math.Log(1-travel/(rate*travelMemory.Seconds())))
}

// kneeAt is a state in which the hip is still.
func kneeAt(angle, speed float32) *hal.State {
	return &hal.State{Position: [hal.MaxJoints]float32{1: angle}, Velocity: [hal.MaxJoints]float32{1: speed}}
}

func TestAnAngleThatRepeatsWhileItsSpeedSaysItMoves(t *testing.T) {
	const standingRoom = frozenTravel + noiseTravel*worstNoise
	for _, c := range []struct {
		name         string
		walking      bool
		noise, speed float32 // the size of the speed while it stood, and the speed now
		after        time.Duration
	}{
		{"a bias", true, 0, 0.9, never},
		{"slow", true, 0, 1.1, addsUp(1.1, frozenTravel)},
		{"backward", true, 0, -1.1, addsUp(1.1, frozenTravel)},
		{"fast, which might be a glitch", true, 0, 30, movingTime * 1e9},
		{"slow for a noisy speed", true, 0.9, 1.5, never},
		{"fast for a noisy speed", true, 0.9, 5, addsUp(5, frozenTravel+0.9*noiseTravel)},
		{"slow with no policy", false, 0, 2, never},
		{"fast with no policy", false, 0, 5, addsUp(5, standingRoom)},
	} {
		for _, period := range periods {
			e, st := NewEncoders(joints()), kneeAt(0, c.noise)
			stood := firstTime(period, func(float32) bool {
				st.Velocity[1] *= -1
				frozen, _ := e.Follow(st, false, period, maxRepeat)
				return frozen != ""
			})
			expectTime(t, c.name+", standing", stood, never, period)
			st.Velocity[1] = c.speed
			got := firstTime(period, func(float32) bool {
				frozen, _ := e.Follow(st, c.walking, period, maxRepeat)
				return frozen == "the angle of knee"
			})
			expectTime(t, c.name, got, c.after, period)
		}
	}
}

func TestAFrozenAngleWaitsForItsPatienceAndEndsWithANewAngle(t *testing.T) {
	e := NewEncoders(joints())
	for i, c := range []struct {
		ticks        int
		angle, speed float32
		want         string
	}{
		{11, 1, 2, ""}, {1, 1, 2, "the angle of hip"},
		{100, 1, 0, "the angle of hip"},
		{1, 1.1, 0, ""}, {10, 1.1, 2, ""}, {1, 1.2, 0, ""}, {20, 1.2, 0, ""},
	} {
		st, got := kneeAt(c.angle, c.speed), ""
		st.Position[0], st.Velocity[0] = c.angle, c.speed
		for range c.ticks {
			got, _ = e.Follow(st, true, tick, 10*tick)
		}
		if got != c.want {
			t.Errorf("step %d: got %q", i, got)
		}
	}
}

func TestASpeedThatItsAngleDoesNotBearOut(t *testing.T) {
	for _, c := range []struct {
		name         string
		moves, reads float32 // rad/s
		after        time.Duration
	}{
		{"sound", 20, 20, never},
		{"a little off", 2, 5, never},
		{"of the wrong sign", 3, -3, addsUp(6, maxSlip)},
		{"dead", 6, 0, addsUp(6, maxSlip)},
		{"far too high, which might be a glitch", 1, 90, addsUp(maxSlipRate, maxSlip)},
		{"far too low", 1, -90, addsUp(maxSlipRate, maxSlip)},
	} {
		for _, period := range periods {
			e, doubt := NewEncoders(joints()), Doubt{}
			got := firstTime(period, func(now float32) bool {
				_, doubt = e.Follow(kneeAt(c.moves*now, c.reads), true, period, maxRepeat)
				return doubt.What != ""
			})
			// The first tick counts only half of the speed.
			expectTime(t, c.name, got, c.after, 2*period)
			if got != never && (doubt.What != "the speed of knee" || doubt.Value != c.reads) {
				t.Errorf("%s: %+v", c.name, doubt)
			}
		}
	}
}

func TestJump(t *testing.T) {
	const angle, speed = "the angle of knee", "the speed of knee"
	for _, c := range []struct {
		name            string
		was, sent, q, v float32 // the trusted speed at angle 1, the target since then, and the new reading
		ticks           time.Duration
		want            string
	}{
		{"a footfall", 0, 1, 1.49, 0, 1, ""},
		{"up", 0, 1, 1.51, 0, 1, angle},
		{"down", 0, 1, 0.49, 0, 1, angle},
		{"as the speeds predict", 10, 1, 1.89, 30, 1, ""},
		{"further than they predict", 10, 1, 1.91, 30, 1, angle},
		{"as they predict over a gap", 10, 1, 2.69, 30, 3, ""},
		{"on its way up", 0, 2, 1.9, 0, 1, ""},
		{"on its way down", 0, 0, 0.1, 0, 1, ""},
		{"past its target", 0, 2, 2.01, 0, 1, angle},
		{"past its target after a gap", 0, 2, 2.37, 0, 4, ""},
		{"too far past", 0, 2, 2.38, 0, 4, angle},
		{"no gap excuses a jump", 0, 1, 1.51, 0, 1000, angle},
		{"a hard landing", 25, 1, 1, -15, 1, ""},
		{"a jump in speed", 25, 1, 1, -16, 1, speed},
		{"stopped dead by a stair", 45, 1, 1.2, -1.9, 1, ""},
		{"thrown back faster than a stair would", 45, 1, 1.2, -2.1, 1, speed},
		{"NaN", 0, 1, nan, 0, 1, angle},
	} {
		e, sent := NewEncoders(joints()), hal.Command{Position: [hal.MaxJoints]float32{1: c.sent}}
		e.Trust(kneeAt(1, c.was))
		got := e.Jump(kneeAt(c.q, c.v), &sent, c.ticks*tick, tick, Jumps{Angle: 0.5, Speed: 40})
		if got.What != c.want {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
}

func TestEncodersAreRestored(t *testing.T) {
	e, st := NewEncoders(joints()), kneeAt(1, 9)
	e.Trust(st)
	for range 20 {
		e.Follow(st, false, tick, maxRepeat)
	}
	expectRestored(t, e, NewEncoders(joints()))
}

func TestNeitherMotionNorOneSpikeIsLearntAsNoise(t *testing.T) {
	e := NewEncoders(joints())
	for i := range 50 {
		e.Follow(kneeAt(0.06*float32(i-49), 3), false, tick, maxRepeat)
	}
	e.Follow(kneeAt(0, -3), false, tick, maxRepeat)
	got := firstTime(tick, func(float32) bool {
		frozen, _ := e.Follow(kneeAt(0, 1.1), true, tick, maxRepeat)
		return frozen != ""
	})
	if got > 500*time.Millisecond {
		t.Errorf("frozen after %v", got)
	}
}

func TestGlitchesThatAreFarApartDoNotAddUp(t *testing.T) {
	e := NewEncoders(joints())
	for i := range 1000 {
		st := kneeAt(0, 0)
		if i%50 == 0 {
			st.Velocity[1] = 30
		}
		if frozen, _ := e.Follow(st, true, tick, maxRepeat); frozen != "" {
			t.Fatalf("frozen on tick %d", i)
		}
	}
}
