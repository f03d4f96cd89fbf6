package guard

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

const (
	// What the gyro does not explain is summed over about this long.
	driftMemory = 500 * time.Millisecond
	// No reading of the gyro adds to that faster than this, so that a brief glitch is ridden out.
	maxDriftRate = 2 // rad/s
	// An IMU's own filter makes its attitude lag its gyro by up to this.
	filterLag = 0.03 // s
	// While no state is trusted, the body may turn this much faster than the gyro said before and after.
	unseenRate = 1.5 // rad/s
	// That counts for no longer than this, or a wrong attitude would pass once it had been held for long enough.
	maxUnseen = 60 * time.Millisecond

	gravity = 9.81 // m/s²
	// The accelerometer is averaged over this long. Walking off at 1 m/s then looks like a tilt of 0.15 rad.
	gravityMemory = 700 * time.Millisecond
	// An impact counts for no more than turning the robot upside down does.
	maxImpact = 2 * gravity
	// Footfalls make the accelerometer noisier than the gyro, so it may disagree by this many times as much.
	accelerometerSlack = 2
)

// Attitude checks the direction of gravity that the IMU reports against its gyro and its accelerometer.
// Yaw is left out: a magnetometer may move it, and a wrong yaw makes no robot fall.
type Attitude struct {
	down, gyro       vec.V // of the last trusted state
	drift            vec.V // how down has lately moved, beyond what the gyro explains
	meanAcceleration vec.V // kept still in the world by the gyro; it points up
}

// Reading is what the IMU gives on one tick. Acceleration is zero if it has none.
type Reading struct{ Down, Gyro, Acceleration vec.V }

// atRest is what the accelerometer would read on a still robot, if Down is right.
func (r *Reading) atRest() vec.V { return r.Down.Scale(-gravity) }

// ReadIMU takes a state, the direction of gravity by its quaternion, and the signals that may be believed.
func ReadIMU(st *hal.State, down vec.V, signals hal.Signals) Reading {
	r := Reading{Down: down, Gyro: vec.Of(st.Gyro)}
	if st.Has&signals&hal.HasAcceleration != 0 {
		r.Acceleration = vec.Of(st.Acceleration)
	}
	return r
}

// Next returns the Attitude to go on with if the reading, which came gap after the last trusted one, is
// trusted too. It also says what is wrong with the reading; maxError is the disagreement that passes, in radians.
func (a *Attitude) Next(r Reading, gap, period time.Duration, maxError float32) (Attitude, Doubt) {
	turn, missed := a.explain(r, Seconds(gap))
	next := Attitude{down: r.Down, gyro: r.Gyro}

	// An attitude that comes less often than the ticks moves in steps, which must count in full.
	step := r.Down.Sub(a.down).Length()
	counted := missed.Capped(max(maxDriftRate*Seconds(period), step))
	next.drift = a.drift.Scale(fade(1, gap, driftMemory)).Add(counted)

	next.meanAcceleration = r.atRest()
	if r.Acceleration != (vec.V{}) {
		mean := a.meanAcceleration.Seen(turn)
		change := r.Acceleration.Sub(mean).Capped(maxImpact)
		next.meanAcceleration = mean.Add(change.Scale(1 - fade(1, gap, gravityMemory)))
	}

	const (
		byGyro          = "the attitude's difference from the gyro"
		byAccelerometer = "the attitude's difference from the accelerometer"
		advice          = "are the quaternion's order (w, x, y, z) and the sensors' axes and units right?"
	)
	lag := float32(filterLag * min(a.gyro.Length(), r.Gyro.Length()))
	unseen := float32(unseenRate * Seconds(min(gap-period, maxUnseen)))
	if size := missed.Length(); !Within(size, float32(maxError/2)+lag+unseen) {
		return next, Doubt{byGyro, size, "one of them jumped"}
	}
	if size := next.drift.Length(); !Within(size, maxError+lag) {
		return next, Doubt{byGyro, size, advice}
	}
	if size := next.meanAcceleration.Sub(r.atRest()).Length() / gravity; !Within(size, accelerometerSlack*maxError) {
		return next, Doubt{byAccelerometer, size, advice}
	}
	return next, Doubt{}
}

// explain returns the body's turn by the gyro, and the move of down that this leaves unexplained.
// The last trusted rate may have been a small glitch, so it is left out if that fits over twice as well.
func (a *Attitude) explain(r Reading, dt float32) (turn, missed vec.V) {
	turn = a.gyro.Add(r.Gyro).Scale(dt / 2)
	missed = r.Down.Sub(a.down.Seen(turn))
	newTurn := r.Gyro.Scale(dt)
	newMissed := r.Down.Sub(a.down.Seen(newTurn))
	if 2*newMissed.Length() < missed.Length() {
		return newTurn, newMissed
	}
	return turn, missed
}

// StartAttitude takes a reading on trust, for want of any before it.
func StartAttitude(r Reading) Attitude {
	return Attitude{down: r.Down, gyro: r.Gyro, meanAcceleration: r.atRest()}
}

// Visit saves or restores what is remembered.
func (a *Attitude) Visit(c *snapshot.Codec) {
	for _, v := range [...]*vec.V{&a.down, &a.gyro, &a.drift, &a.meanAcceleration} {
		c.Float(&v.X, &v.Y, &v.Z)
	}
}
