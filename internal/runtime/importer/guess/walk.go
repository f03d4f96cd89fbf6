package guess

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// stretch is a part of a walk at one command.
type stretch struct {
	command [3]float64
	seconds float64
	// shove is a change of the base's velocity at the start, in m/s to the left.
	shove float64
}

// course is the stretches of a walk, one after the other.
type course int

const (
	// short asks for a curve, which a policy with its sides exchanged cannot follow.
	short course = iota
	// long asks for each axis by itself, since a wrong term can go unnoticed on any one.
	long
	courseCount
)

var courses = [courseCount][]stretch{
	short: {{command: [3]float64{0.5, 0, 0.5}, seconds: 1.6}},
	long: {
		{command: [3]float64{0.5, 0, 0}, seconds: 2},
		{command: [3]float64{0.5, 0, -0.6}, seconds: 1.6},
		{command: [3]float64{0.8, 0, 0}, seconds: 1.6, shove: 0.3},
		{command: [3]float64{0.3, 0.3, 0.6}, seconds: 1.6},
		{seconds: 1.4},
	},
}

const (
	physicsStep = 0.005 // s, as in most training
	settling    = 0.6   // s at the start of a stretch that are not judged
	reach       = 0.5   // m; it weighs a rate of turn against a speed
	leastSpeed  = 0.5   // m/s; an error at a standstill counts as a share of this
	fallenTilt  = 0.7   // the sine of 45 degrees
	// A fall scores from fallScore up to worstWalk, by how late it comes, so that any walk beats any fall.
	fallScore, worstWalk = -1, -0.5
)

// outcome is how a walk went.
type outcome struct {
	// following is 1 less the mean velocity's error as a share of the command. Standing still earns about 0.
	following float64
	// score takes off what training would have, for rocking, leaning and stumbling.
	score float64
}

// walker drives bare physics by a candidate's pipeline, with no safety rule, no delay and the true velocity.
type walker struct {
	net      network
	pipe     *policy.Pipeline
	readings *policy.Readings
	spec     policy.Spec
	robot    *hal.Description
	joints   []int
	controls []policy.Control
	engine   *physics.Engine
	motors   hal.Command
}

func (sp *space) walk(net network, c candidate, over course) (outcome, error) {
	p, err := sp.policy(c)
	if err != nil {
		return outcome{}, err
	}
	w := &walker{
		net: net, pipe: p.NewPipeline(), readings: p.NewReadings(), spec: p.Spec(), robot: sp.robot,
		joints: sp.orders[c[orderSetting]].joints,
	}
	if !w.setDown() {
		return outcome{score: fallScore}, nil
	}
	var sum outcome
	count := float64(len(courses[over]))
	for i, st := range courses[over] {
		o, lasted := w.follow(st)
		if lasted < 1 {
			return outcome{score: fallScore + (worstWalk-fallScore)*(float64(i)+lasted)/count}, nil
		}
		sum.following += o.following / count
		sum.score += max(o.score, worstWalk) / count
	}
	return sum, nil
}

// setDown stands the robot in the default pose, and reports whether that is within its limits.
func (w *walker) setDown() bool {
	robot := *w.robot
	robot.Joints = slices.Clone(robot.Joints)
	for i := range robot.Joints {
		j := &robot.Joints[i]
		j.Rest = j.Stand
		w.motors.Position[i] = j.Stand
		w.motors.Kp[i] = j.StandKp
		w.motors.Kd[i] = j.StandKd
	}
	for i, joint := range w.joints {
		robot.Joints[joint].Rest = w.spec.DefaultPose[i]
		w.motors.Kp[joint], w.motors.Kd[joint] = w.spec.Kp[i], w.spec.Kd[i]
		if w.spec.Armature != nil {
			robot.Joints[joint].Armature = w.spec.Armature[i]
		}
	}
	w.controls = w.spec.Controls()
	w.net.Reset()
	var err error
	w.engine, err = physics.New(&robot)
	return err == nil
}

// follow walks one stretch. lasted is the share of it that passed before a fall.
func (w *walker) follow(st stretch) (o outcome, lasted float64) {
	state := w.engine.State()
	axes := state.Orientation.Mat()
	state.Linear = state.Linear.Add(axes.Apply(geom.Vec{Y: st.shove}))
	for i, v := range st.command {
		w.readings.Commands[i] = float32(v)
	}
	ticks, skipped := int(st.seconds*w.spec.RateHz), int(settling*w.spec.RateHz)
	var t tally
	for tick := range ticks {
		ok := w.tick()
		axes = state.Orientation.Mat()
		tilt := math.Hypot(axes.Z.X, axes.Z.Y)
		if !ok || state.BaseTouches || !(tilt < fallenTilt) {
			return o, float64(tick) / float64(ticks)
		}
		if tick >= skipped {
			t.add(axes.Undo(state.Linear), axes.Undo(state.Angular), tilt)
		}
	}
	return t.outcome(st.command), 1
}

// tick reports whether all stayed finite.
func (w *walker) tick() bool {
	w.sense()
	w.pipe.Observe(w.readings)
	copy(w.net.Observation(), w.pipe.Observation())
	w.net.Infer()
	w.net.Commit(1)
	copy(w.pipe.Action(), w.net.Action())
	w.pipe.Commit(1)
	for i, joint := range w.joints {
		target := w.pipe.Targets()[i]
		j := &w.robot.Joints[joint]
		switch {
		case w.controls[i] == policy.SpeedControl:
			w.motors.Velocity[joint] = target
		case w.controls[i] == policy.TorqueControl:
			w.motors.Torque[joint] = target
		case w.spec.Action.TorqueBeyondRange:
			w.motors.Position[joint] = target
		default:
			w.motors.Position[joint] = min(max(target, j.Min), j.Max)
		}
	}
	if !w.motors.Finite(len(w.robot.Joints)) {
		return false
	}
	period := 1 / w.spec.RateHz
	steps := math.Ceil(period/physicsStep - 1e-6) // rounding must not make five steps of four
	for range int(steps) {
		if w.engine.Step(&w.motors, period/steps) != nil {
			return false
		}
	}
	return true
}

func (w *walker) sense() {
	state, r := w.engine.State(), w.readings
	axes := state.Orientation.Mat()
	r.Quaternion = state.Orientation.Narrow()
	r.Gyro = axes.Undo(state.Angular).Narrow()
	r.LinearVelocity = axes.Undo(state.Linear).Narrow()
	for i, joint := range w.joints {
		r.Position[i] = float32(state.Angle[joint])
		r.Velocity[i] = float32(state.Speed[joint])
	}
	for _, heights := range r.External {
		for i := range heights {
			heights[i] = float32(state.Position.Z) - scanHeight
		}
	}
}

// tally sums the base's motion over a stretch.
type tally struct {
	ticks float64
	// velocity is forward, left and the turn at reach; squares sums its squared length.
	velocity               geom.Vec
	squares, rocking, tilt float64
}

func (t *tally) add(linear, angular geom.Vec, tilt float64) {
	v := geom.Vec{X: linear.X, Y: linear.Y, Z: reach * angular.Z}
	t.ticks++
	t.velocity = t.velocity.Add(v)
	t.squares += v.Dot(v)
	t.rocking += angular.X*angular.X + angular.Y*angular.Y
	t.tilt += tilt
}

func (t *tally) outcome(command [3]float64) outcome {
	// Each weight makes a sound walk lose a few hundredths, and a stumbling one a few tenths.
	const perUnsteadiness, perRocking, perTilt = 0.4, 0.06, 0.7
	want := geom.Vec{X: command[0], Y: command[1], Z: reach * command[2]}
	mean := t.velocity.Scale(1 / t.ticks)
	following := 1 - mean.Sub(want).Norm()/max(want.Norm(), leastSpeed)
	unsteadiness := math.Sqrt(max(0, t.squares/t.ticks-mean.Dot(mean)))
	loss := perUnsteadiness*unsteadiness + perRocking*math.Sqrt(t.rocking/t.ticks) + perTilt*t.tilt/t.ticks
	return outcome{following, following - loss}
}
