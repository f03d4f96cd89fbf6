package guard

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

const attitudeError = 0.2

// pitched is the reading of a body at an angle, whose gyro gives a rate.
func pitched(angle, rate float32) Reading {
	sin, cos := math.Sincos(float64(angle))
	return Reading{Down: vec.V{X: float32(sin), Z: float32(-cos)}, Gyro: vec.V{Y: rate}}
}

// feeling adds an accelerometer that finds the body at an angle.
func (r Reading) feeling(angle float32) Reading {
	r.Acceleration = pitched(angle, 0).Down.Scale(-9.81)
	return r
}

func TestAnAccelerometerCountsOnlyIfListedAndReported(t *testing.T) {
	const has = hal.HasAcceleration
	for _, c := range []struct {
		reported, listed hal.Signals
		want             float32
	}{{has, has, 9}, {has, 0, 0}, {0, has, 0}, {hal.HasTorque, hal.HasTorque, 0}} {
		st := hal.State{Has: c.reported, Gyro: [3]float32{1}, Acceleration: [3]float32{9}}
		want := Reading{vec.V{Z: -1}, vec.V{X: 1}, vec.V{X: c.want}}
		if got := ReadIMU(&st, want.Down, c.listed); got != want {
			t.Errorf("reporting %v and listing %v: %+v", c.reported, c.listed, got)
		}
	}
}

func TestAnAttitudeThatJumps(t *testing.T) {
	for _, c := range []struct {
		name          string
		before, after float32 // the gyro's rates
		gap           time.Duration
		turn, room    float32 // what the gyro explains, and how far from that the attitude may be
	}{
		{"still", 0, 0, tick, 0, 0.1},
		{"turning, so the filter may lag", 4, 4, tick, 0.08, 0.1 + 4*filterLag},
		{"beginning to turn", 0, 2, tick, 0.02, 0.1},
		{"after a gap", 0, 0, 3 * tick, 0, 0.1 + 0.04*unseenRate},
		{"after a long hold", 0, 0, time.Second, 0, 0.1 + 0.06*unseenRate},
	} {
		a := StartAttitude(pitched(0, c.before))
		if _, doubt := a.Next(pitched(c.turn+c.room-0.005, c.after), c.gap, tick, attitudeError); doubt != (Doubt{}) {
			t.Errorf("%s: just inside gives %+v", c.name, doubt)
		}
		_, doubt := a.Next(pitched(c.turn+c.room+0.005, c.after), c.gap, tick, attitudeError)
		if !strings.Contains(doubt.Why, "jumped") || !near(doubt.Value, c.room+0.005) {
			t.Errorf("%s: just outside gives %+v", c.name, doubt)
		}
	}
}

func TestAGlitchOfTheGyroIsNotHeldAgainstTheNextReading(t *testing.T) {
	a := StartAttitude(pitched(0, 9))
	if _, doubt := a.Next(pitched(0.06, 1), 3*tick, tick, 0.01); doubt != (Doubt{}) {
		t.Errorf("%+v", doubt)
	}
}

func TestAnAttitudeAgainstTheOtherSensors(t *testing.T) {
	// drifted is when a steady disagreement, in rad/s, has added up to what passes.
	drifted := func(rate, room float64) time.Duration {
		return time.Duration(-float64(driftMemory) * math.Log(1-room/(rate*driftMemory.Seconds())))
	}
	// felt is that for an accelerometer which is off by so many g.
	felt := func(off float64) time.Duration {
		return time.Duration(-float64(gravityMemory) * math.Log(1-accelerometerSlack*attitudeError/off))
	}
	blow := func(s float32) Reading {
		r := pitched(0, 0).feeling(0)
		if s < 0.07 {
			r.Acceleration.X = 1000
		}
		return r
	}
	for _, c := range []struct {
		name    string
		read    func(now float32) Reading
		after   time.Duration
		witness string
	}{
		{"a sound somersault", func(s float32) Reading { return pitched(3*s, 3).feeling(3 * s) }, never, ""},
		{"a gyro with a bias", func(float32) Reading { return pitched(0, 0.3) }, never, ""},
		{"a frozen attitude", func(float32) Reading { return pitched(0, 1) }, drifted(1, attitudeError+filterLag),
			"gyro"},
		{"a dead gyro", func(s float32) Reading { return pitched(s, 0) }, drifted(1, attitudeError), "gyro"},
		{"a dead gyro in a fall", func(s float32) Reading { return pitched(2.9*s, 0) },
			drifted(2.9, attitudeError), "gyro"},
		{"a gyro that is far off", func(float32) Reading { return pitched(0, 2.5) },
			drifted(maxDriftRate, attitudeError+2.5*filterLag), "gyro"},
		{"a little off", func(float32) Reading { return pitched(0, 0).feeling(0.35) }, never, ""},
		{"a blow", blow, never, ""},
		{"far off", func(float32) Reading { return pitched(0, 0).feeling(math.Pi / 3) }, felt(1), "accelerometer"},
		{"upside down", func(float32) Reading { return pitched(math.Pi, 0).feeling(0) }, felt(2), "accelerometer"},
	} {
		for _, period := range periods {
			a, doubt := StartAttitude(c.read(0)), Doubt{}
			got := firstTime(period, func(now float32) bool {
				a, doubt = a.Next(c.read(now), period, period, attitudeError)
				return doubt.What != ""
			})
			expectTime(t, c.name, got, c.after, period)
			if !strings.HasSuffix(doubt.What, c.witness) || strings.Contains(doubt.Why, "jumped") {
				t.Errorf("%s, every %v: %+v", c.name, period, doubt)
			}
			expectRestored(t, &a, &Attitude{})
		}
	}
}

func TestAnAttitudeThatComesLessOftenThanTheTicks(t *testing.T) {
	const period = time.Millisecond
	rocking := func(tick int) Reading {
		const swing, pace = 0.4, 2 * math.Pi / 1000
		angle := swing * math.Sin(pace*float64(tick/10*10))
		rate := swing * pace * 1000 * math.Cos(pace*float64(tick))
		return pitched(float32(angle), float32(rate))
	}
	a := StartAttitude(rocking(0))
	for tick := 1; tick < 3000; tick++ {
		var doubt Doubt
		if a, doubt = a.Next(rocking(tick), period, period, attitudeError); doubt != (Doubt{}) {
			t.Fatalf("tick %d: %+v", tick, doubt)
		}
	}
}
