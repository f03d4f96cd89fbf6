package guard

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/hal"
)

const (
	// The travel that a joint's speeds imply is forgotten over this time, so that noise and bias do not add up.
	travelMemory = 300 * time.Millisecond
	// An angle that repeats is frozen once its speeds imply this much travel, beyond what their noise could explain.
	frozenTravel = 0.08 // rad
	// Noise explains this many times its mean size, which is six deviations of the implied travel at the slowest rate.
	noiseTravel = 0.53 // s
	// The joint must also have read as moving for this long lately, so that a glitch on a still joint is ridden out.
	movingTime   = 0.065 // s
	movingMemory = time.Second
	// The noise is learnt while no policy runs. Until one does, the worst is assumed.
	worstNoise  = 1.2 // rad/s
	noiseMemory = 500 * time.Millisecond
	// A faster reading is no noise, and is learnt as this one.
	maxNoiseSample = 3 * worstNoise
	// A speed disagrees with its angle once it implies this much travel that did not happen.
	// Footfalls between two readings account for up to 0.4.
	maxSlip = 1 // rad
	// No reading adds to either travel faster than this, so that a brief glitch is ridden out.
	maxSlipRate = 8 // rad/s
	// Past this a float32 steps by 0.016 rad, and a wheel's angle is too coarse to hold against its speed.
	coarseAngle = 1 << 17 // rad
)

// Encoders checks each joint's angle and speed against each other, and against their past.
type Encoders struct {
	labels []jointLabels
	joints []encoder
	limits []hal.Joint
}

type encoder struct {
	trustedAngle, trustedSpeed float32
	lastAngle, lastSpeed       float32 // trusted or not
	repeated                   Streak
	implied                    float32 // travel, by the speeds, since the angle last changed
	moving                     float32 // for how long since then it has read as moving, in seconds
	frozen                     bool
	noise                      float32 // the mean size of the speed while the angle repeats
	slip                       float32 // recent travel by the speeds, less that by the angles
}

// NewEncoders has seen nothing yet.
func NewEncoders(joints []hal.Joint) *Encoders {
	return &Encoders{labels: labelJoints(joints), joints: make([]encoder, len(joints)), limits: joints}
}

// Follow takes each plausible state. It names an angle that has repeated itself for longer than patience
// although its speed says that it moves, and a speed that has gone on disagreeing with its angle.
func (e *Encoders) Follow(
	st *hal.State, walking bool, period, maxRepeat time.Duration,
) (frozen string, slipping Doubt) {
	for i := range e.joints {
		j := &e.joints[i]
		j.follow(st.Position[i], st.Velocity[i], walking, period, maxRepeat)
		if !Within(st.Position[i], coarseAngle) && e.limits[i].Unbounded {
			continue
		}
		if j.frozen && frozen == "" {
			frozen = e.labels[i].angle
		}
		if !Within(j.slip, maxSlip) {
			slipping = Doubt{e.labels[i].speed, st.Velocity[i], "the angle does not move like that"}
		}
	}
	return frozen, slipping
}

// follow takes one joint's reading, and updates its slip and whether it is frozen.
func (j *encoder) follow(angle, speed float32, walking bool, period, maxRepeat time.Duration) {
	dt := Seconds(period)
	unexplained := float32((speed+j.lastSpeed)/2*dt) - (angle - j.lastAngle)
	j.slip = fade(j.slip, period, travelMemory) + Clamp(unexplained, -maxSlipRate*dt, maxSlipRate*dt, 0)

	repeats := angle == j.lastAngle
	j.lastAngle, j.lastSpeed = angle, speed
	lasted := j.repeated.Tick(repeats, period)
	if !repeats {
		// Only a new angle takes back the verdict, since holding the command slows the joint.
		j.implied, j.moving, j.frozen = 0, 0, false
		return
	}

	noise := j.noise
	if !walking {
		size := min(max(speed, -speed), maxNoiseSample)
		j.noise = size + fade(j.noise-size, period, noiseMemory)
		noise = worstNoise
	}

	// Noise cancels, and motion does not.
	j.implied = fade(j.implied, period, travelMemory) + float32(Clamp(speed, -maxSlipRate, maxSlipRate, 0)*dt)
	j.moving = fade(j.moving, period, movingMemory)
	if !Within(speed, movingSpeed) {
		j.moving += dt
	}
	shouldHaveMoved := j.moving > movingTime && !Within(j.implied, frozenTravel+float32(noiseTravel*noise))
	if lasted > maxRepeat && shouldHaveMoved {
		j.frozen = true
	}
}

// Jumps are the largest changes from one tick to the next that are believed.
type Jumps struct{ Angle, Speed float32 }

// Jump names a reading that cannot follow from the last trusted state, which is gap old.
// sent is the command since then.
func (e *Encoders) Jump(st *hal.State, sent *hal.Command, gap, period time.Duration, limit Jumps) Doubt {
	// Across a gap a joint may also have overshot its target. This stays below a jump, however long the gap.
	overshoot := float32(limit.Angle * (1 - Seconds(period)/Seconds(gap)))
	for i := range e.joints {
		j, angle, speed := &e.joints[i], st.Position[i], st.Velocity[i]
		if e.limits[i].Unbounded {
			// Many motors wrap a wheel's angle, so it may jump. Follow still holds it against the speed.
			if !j.wheelMayReach(speed, sent.Velocity[i], sent.Torque[i], limit.Speed) {
				return Doubt{e.labels[i].speed, speed, "it jumped"}
			}
			continue
		}

		// A foot that strikes a stair stops its knee dead, from any speed.
		if !Within(speed-j.trustedSpeed, limit.Speed) && !Within(speed, clearlyMoving) {
			return Doubt{e.labels[i].speed, speed, "it jumped"}
		}

		predicted := j.trustedAngle + float32((j.trustedSpeed+speed)/2*Seconds(gap))
		// An angle on the way to where the joint was sent is believed, whatever the speeds predict.
		onTheWay := Clamp(angle, min(j.trustedAngle, sent.Position[i]), max(j.trustedAngle, sent.Position[i]), 0)
		if !Within(angle-predicted, limit.Angle) && !Within(angle-onTheWay, overshoot) {
			return Doubt{e.labels[i].angle, angle, "it jumped"}
		}
	}
	return Doubt{}
}

// wheelMayReach allows for how light a wheel is. In the air it goes where it is sent within a tick,
// and on landing it stops as fast.
func (j *encoder) wheelMayReach(speed, sentSpeed, sentTorque, jump float32) bool {
	onTheWay := Clamp(speed, min(j.trustedSpeed, sentSpeed, 0), max(j.trustedSpeed, sentSpeed, 0), 0)
	pushed := sentTorque > 0 && speed > onTheWay || sentTorque < 0 && speed < onTheWay
	return pushed || Within(speed-onTheWay, jump)
}

// Trust makes a state the one that the next is judged by.
func (e *Encoders) Trust(st *hal.State) {
	for i := range e.joints {
		e.joints[i].trustedAngle, e.joints[i].trustedSpeed = st.Position[i], st.Velocity[i]
	}
}

// Visit saves or restores what is remembered.
func (e *Encoders) Visit(c *snapshot.Codec) {
	for i := range e.joints {
		j := &e.joints[i]
		c.Float(&j.trustedAngle, &j.trustedSpeed, &j.lastAngle, &j.lastSpeed, &j.implied, &j.moving, &j.noise, &j.slip)
		snapshot.Int(c, &j.repeated)
		c.Bool(&j.frozen)
	}
}
