package estimate

import (
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
)

const gravity = 9.81

// How the prediction's variance grows. A drift is in (m/s)² each second.
const (
	// An accelerometer is biased, and samples miss part of each footfall: about 0.02 m/s in 20 ms.
	sensedDrift = 0.018
	// With none, all that a stride or a push does to the body is unforeseen.
	blindDrift = 3
	// A push or a footfall can lie between two samples. This share of the step from one to the next counts as error.
	unseenShare = 0.45
)

// The variance of the velocity that a foot gives, if it bears all of the robot's weight. The torques that swing a
// leg hard look like half of that weight, so load alone cannot tell which feet are down.
const (
	// A foot that stands still errs by the noise of the joints' speeds.
	stillVariance = 0.025 * 0.025 // (m/s)²
	// A foot's miss is how far it is from the prediction. Only this share of its square is added,
	// since it may be the prediction that is wrong.
	missShare = 0.04
	// In that share a wider miss counts as this one, so that a prediction that is far out is still pulled back.
	widestMiss = 3 // m/s
	// A swinging foot both misses and jumps from one tick to the next. This share of the fourth power of the
	// lesser is added. So a steady foot counts whatever the prediction, and an error cannot shut the feet out.
	swingPenalty = 0.15 // 1/(m/s)²
	// A foot's error lasts about this long. Jumps are scaled to it, and faster ticks bring no more knowledge.
	footTime = 0.02 // s
)

// Support is the share of the robot's weight that the feet bear. A swinging leg's forces cancel over a stride.
const (
	// Support and doubt are averaged over a stride or two.
	strideTime = 0.5 // s
	// A robot that hangs or lies has about none, and one that walks over 0.6. The feet fade in between these two.
	hungSupport, groundSupport = 0.1, 0.3
	// With no support, something else holds the robot, and it is taken to be at rest with this variance.
	restVariance = 0.1 * 0.1 // (m/s)²
)

// Estimator follows one robot.
type Estimator struct {
	// Velocity is in the body frame.
	Velocity vec.V
	// Force is how hard each foot presses on the ground, in N.
	Force [hal.MaxFeet]float32
	// Doubt is how far the loaded feet have lately been from Velocity, from 0 to 1 m/s. It is 0 for a hung robot.
	Doubt float32

	variance     float32 // of Velocity, in (m/s)²
	support      float32
	acceleration vec.V              // the last one measured, without gravity
	previous     [hal.MaxFeet]vec.V // the velocity that each foot gave on the last tick
	lean         vec.V              // of a robot with wheels: the ground's downward normal, less gravity's direction

	legs    []leg
	weight  float32
	wheeled bool
}

// footing is what one foot says on one tick.
type footing struct {
	velocity vec.V   // the base's, if the foot stands still
	load     float32 // the share of the robot's weight that it seems to bear
	at       vec.V   // where it is, in the base frame
}

// New returns nil for a robot whose legs, wheels or mass are not described.
func New(d *hal.Description) *Estimator {
	e := &Estimator{}
	for _, b := range d.Bodies {
		e.weight += float32(float32(b.Mass) * gravity)
	}
	for _, foot := range d.Feet {
		if hasBareAxle(d, foot) {
			return nil
		}
		e.legs = append(e.legs, newLeg(d, foot))
		e.wheeled = e.wheeled || foot.Wheel
	}
	if len(e.legs) == 0 || !(e.weight > 0) {
		return nil
	}
	return e
}

// Update takes a plausible state, the joint torques, the direction of gravity, and the time since the last update.
func (e *Estimator) Update(st *hal.State, torque *[hal.MaxJoints]float32, down vec.V, elapsed time.Duration) {
	dt := float32(min(elapsed, hal.WatchdogTimeout)) / 1e9
	var buffer [hal.MaxFeet]footing
	feet := buffer[:len(e.legs)]
	var support float32
	into := e.intoGround(down)
	for i := range feet {
		velocity, force := e.legs[i].measure(st, torque, down, into)
		// A nearly straight leg turns any torque into a huge force.
		load := min(max(force/e.weight, -1), 1)
		support += load
		feet[i] = footing{velocity, max(load, 0), e.legs[i].at}
		e.Force[i] = max(force, 0)
	}
	if e.wheeled {
		e.learnLean(feet, down, dt)
	}

	change := e.predict(st, down, dt)
	e.correct(feet, change, dt)
	fresh := dt / (dt + strideTime)
	e.support = vec.Lerp(e.support, support, fresh)
	e.Doubt = vec.Lerp(e.Doubt, e.disagreement(feet), fresh)

	// The sum is finite only if all its parts are. If one is not, the filter starts afresh.
	if !fmath.Finite(e.Velocity.Dot(e.Velocity) + e.variance + e.support + e.Doubt + e.lean.Dot(e.lean)) {
		*e = Estimator{legs: e.legs, weight: e.weight, wheeled: e.wheeled}
	}
}

// predict moves the velocity on by the accelerometer, makes it less certain, and returns the change.
func (e *Estimator) predict(st *hal.State, down vec.V, dt float32) vec.V {
	if st.Has&hal.HasAcceleration == 0 {
		e.variance += float32(blindDrift * dt)
		return vec.V{}
	}
	turning := vec.Of(st.Gyro).Cross(e.Velocity)
	acceleration := vec.Of(st.Acceleration).Add(down.Scale(gravity))
	change := acceleration.Sub(turning).Scale(dt)
	unseen := acceleration.Sub(e.acceleration).Scale(unseenShare * dt)
	e.acceleration = acceleration
	e.Velocity = e.Velocity.Add(change)
	e.variance += float32(sensedDrift*dt) + unseen.Dot(unseen)
	return change
}

// correct averages the prediction, the feet and rest, each weighted by its trust, which is 1 over its variance.
func (e *Estimator) correct(feet []footing, change vec.V, dt float32) {
	pace := min(dt/footTime, 1)
	grounded := min(max((e.support-hungSupport)/(groundSupport-hungSupport), 0), 1)
	total := (1 - grounded) / restVariance
	pull := e.Velocity.Scale(-total)
	for i, foot := range feet {
		miss := foot.velocity.Sub(e.Velocity)
		jump := foot.velocity.Sub(e.previous[i]).Sub(change).Scale(1 / pace)
		e.previous[i] = foot.velocity
		trust := grounded * foot.load / footVariance(miss, jump)
		pull = pull.Add(miss.Scale(trust))
		total += trust
	}

	gain := e.variance * pace
	shrink := 1 + float32(gain*total)
	e.Velocity = e.Velocity.Add(pull.Scale(gain / shrink))
	e.variance /= shrink
}

func footVariance(miss, jump vec.V) float32 {
	capped := min(miss.Dot(miss), widestMiss*widestMiss)
	lesser := min(miss.Dot(miss), jump.Dot(jump))
	return stillVariance + float32(missShare*capped) + float32(swingPenalty*lesser*lesser)
}

// disagreement is the feet's mean distance from the velocity, weighted by their loads.
func (e *Estimator) disagreement(feet []footing) float32 {
	const (
		// The feet of a hung robot agree on nothing, and that is no reason for doubt. Legs that flail against their
		// end stops can pass groundSupport for a while, so this asks for more.
		leastSupport = 0.5
		// One wild foot must not outweigh a stride of good ones.
		widest = 1 // m/s
		// A tick in flight, with hardly any load, says nothing.
		flightLoad = 0.1
	)
	if e.support < leastSupport {
		return 0
	}
	var sum, load float32
	for _, foot := range feet {
		miss := foot.velocity.Sub(e.Velocity)
		sum += float32(foot.load * min(fmath.Sqrt(miss.Dot(miss)), widest))
		load += foot.load
	}
	return sum / (load + flightLoad)
}

// Visit lists what Update remembers besides Velocity, which a snapshot holds earlier. All zero is a robot at rest.
func (e *Estimator) Visit(s *snapshot.Codec) {
	s.Float(&e.Doubt, &e.variance, &e.support, &e.acceleration.X, &e.acceleration.Y, &e.acceleration.Z)
	for i := range e.legs {
		v := &e.previous[i]
		s.Float(&v.X, &v.Y, &v.Z)
	}
	if e.wheeled { // no earlier release's log has wheels
		s.Float(&e.lean.X, &e.lean.Y, &e.lean.Z)
	}
}
