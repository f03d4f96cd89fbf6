package guard

import (
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/vec"
)

func TestOneSignalOfTheIMUThatRepeats(t *testing.T) {
	// A live signal differs a little from tick to tick.
	const noise = 1e-3
	for _, c := range []struct {
		name    string
		walking bool
		read    func(now float32) Reading
		want    string
		after   time.Duration
	}{
		{"all live", true, func(s float32) Reading { return pitched(s, 1+noise*s).feeling(s) }, "", never},
		{"no accelerometer", true, func(s float32) Reading { return pitched(s, 1+noise*s) }, "", never},
		{"attitude", true, func(s float32) Reading { return pitched(0, 1+noise*s) }, "the IMU's attitude", repeatTime},
		{"gyro", true, func(s float32) Reading { return pitched(s, 1) }, "the IMU's gyro", repeatTime},
		{"gyro at zero", true, func(s float32) Reading { return pitched(s/10, 0) }, "the IMU's gyro",
			10*turnedAngle*1e9 + repeatTime},
		{"accelerometer", true, func(s float32) Reading { return pitched(s, 1+noise*s).feeling(0) },
			"the IMU's accelerometer", repeatTime},
		{"with no policy", false, func(float32) Reading { return pitched(0, 1) }, "", never},
		{"on a stand", true, func(s float32) Reading { return pitched(0, 0.1+noise*s).feeling(0) }, "", never},
		{"leaning slowly", true, func(s float32) Reading { return pitched(s/10, 0.1+noise*s).feeling(0) }, "", never},
		{"on a turntable", true, func(float32) Reading { return Reading{Down: vec.V{Z: -1}, Gyro: vec.V{Z: 1}} }, "",
			never},
	} {
		for _, period := range periods {
			var p Repeats
			what := p.Frozen(c.read(0), false, period)
			got := firstTime(period, func(now float32) bool {
				what = p.Frozen(c.read(now), c.walking, period)
				return what != ""
			})
			expectTime(t, c.name, got, c.after, period)
			if what != c.want {
				t.Errorf("%s, every %v: got %q", c.name, period, what)
			}
			expectRestored(t, &p, &Repeats{})
		}
	}
}

func TestARepeatOutlastsAPauseButNotAChange(t *testing.T) {
	var p Repeats
	for i, c := range []struct {
		angle, rate float32
		frozen      bool
	}{{0, 1, false}, {0, 2, false}, {0, 0.1, false}, {0, 1, true}, {0.01, 0.1, false}, {0.01, 1, false}} {
		if got := p.Frozen(pitched(c.angle, c.rate), true, repeatTime); (got != "") != c.frozen {
			t.Errorf("tick %d: got %q", i, got)
		}
	}
}
