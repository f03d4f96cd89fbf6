package guard

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
)

const (
	// The body clearly turns when the gyro reads this, far above any bias,
	turningRate = 0.2 // rad/s
	// or when gravity has moved by this much, which is five deviations of an attitude's noise.
	turnedAngle = 0.03 // rad
	// One of an IMU's signals may come less often than the others, but not this seldom.
	repeatTime = 120 * time.Millisecond
)

// Repeats finds one of the IMU's signals that has frozen while the others live. A robot on a
// stand does not turn, and some IMUs then hold a signal still, so only a turning body counts.
type Repeats struct {
	last    [3]vec.V
	lasted  [3]Streak
	gyroWas vec.V // down, when the gyro last changed
}

// Frozen takes each plausible state, and names such a signal or returns "".
func (p *Repeats) Frozen(r Reading, walking bool, period time.Duration) (what string) {
	if !walking || r.Gyro != p.last[1] {
		p.gyroWas = r.Down
	}
	turning := r.Gyro.Across(r.Down).Length() > turningRate || r.Down.Sub(p.gyroWas).Length() > turnedAngle
	names := [...]string{"the IMU's attitude", "the IMU's gyro", "the IMU's accelerometer"}
	for i, now := range [...]vec.V{r.Down, r.Gyro, r.Acceleration} {
		absent := i == 2 && now == vec.V{}
		// A moment of stillness neither counts nor clears.
		if repeats := walking && !absent && now == p.last[i]; turning || !repeats {
			p.lasted[i].Tick(repeats, period)
		}
		p.last[i] = now
		if time.Duration(p.lasted[i]) > repeatTime {
			what = names[i]
		}
	}
	return what
}

// Visit saves or restores what is remembered.
func (p *Repeats) Visit(c *snapshot.Codec) {
	for _, v := range [...]*vec.V{&p.last[0], &p.last[1], &p.last[2], &p.gyroWas} {
		c.Float(&v.X, &v.Y, &v.Z)
	}
	snapshot.Int(c, &p.lasted[0], &p.lasted[1], &p.lasted[2])
}
