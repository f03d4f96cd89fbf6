package guard

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
)

const (
	// The body clearly turns when the gyro reads this, which is far above any bias.
	turningRate = 0.2 // rad/s
	// It has also turned when gravity has moved by this much, which is five deviations of an attitude's noise.
	turnedAngle = 0.03 // rad
	// One of an IMU's signals may come less often than the others, but not this seldom.
	repeatTime = 120 * time.Millisecond
)

// The IMU's signals.
const (
	attitudeSignal = iota
	gyroSignal
	accelerometerSignal
	imuSignals
)

// Repeats finds one of the IMU's signals that has frozen while the others live. A robot on a
// stand does not turn, and some IMUs then hold a signal still, so only a turning body counts.
type Repeats struct {
	last           [imuSignals]vec.V
	lasted         [imuSignals]Streak
	downAtLastGyro vec.V // down, when the gyro last changed
}

// Frozen takes each plausible state, and names such a signal or returns "".
func (p *Repeats) Frozen(r Reading, walking bool, period time.Duration) (what string) {
	if !walking || r.Gyro != p.last[gyroSignal] {
		p.downAtLastGyro = r.Down
	}
	turning := r.Gyro.Across(r.Down).Length() > turningRate || r.Down.Sub(p.downAtLastGyro).Length() > turnedAngle

	names := [...]string{"the IMU's attitude", "the IMU's gyro", "the IMU's accelerometer"}
	for i, now := range [...]vec.V{r.Down, r.Gyro, r.Acceleration} {
		absent := i == accelerometerSignal && now == vec.V{}
		repeats := walking && !absent && now == p.last[i]
		// A moment of stillness neither counts nor clears.
		if turning || !repeats {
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
	for _, v := range [...]*vec.V{&p.last[0], &p.last[1], &p.last[2], &p.downAtLastGyro} {
		c.Float(&v.X, &v.Y, &v.Z)
	}
	snapshot.Int(c, &p.lasted[0], &p.lasted[1], &p.lasted[2])
}
