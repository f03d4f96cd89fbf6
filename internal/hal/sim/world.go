package sim

import (
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// Engine is the physics of one robot. It starts level and still in its rest pose, on the ground or just above.
type Engine interface {
	// Step advances by dt seconds, with each motor following all of the command within its torque limit.
	Step(cmd *hal.Command, dt float64) error
	// State is always the same value, which Step updates. A change to its Linear takes effect at the next Step.
	State() *physics.State
	// Heights is as World's.
	Heights(at [][2]float64, heights []float64) error
	Close() error
}

const (
	maxStep = 2 * time.Millisecond // steps of 1 to 5 ms work
	minStep = time.Microsecond     // in less, an impulse does not mean a force

	// Heat and the battery are not simulated, so these readings are those of a healthy robot.
	temperature = 35 // °C
	voltage     = 28 // V

	// The accelerometer has a low-pass filter and a range, as real ones do. A rigid footfall would otherwise be a
	// spike of one step.
	accelerometerLag   = 0.01 // s
	accelerometerRange = 16 * physics.Gravity

	allSignals = hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasLinearVelocity |
		hal.HasFootForce | hal.HasVoltage
)

// A new robot is set down holding its pose for setDownTime, and then let go. It is looked at once per settleStep, until
// nothing moves faster than settledSpeed, in m/s or rad/s. One that keeps rocking is taken as it is at settleTimeout.
const (
	setDownTime   = 200 * time.Millisecond
	settleStep    = 100 * time.Millisecond
	settleTimeout = 3 * time.Second
	settledSpeed  = 0.005
)

// World is a robot on the ground. It is for one goroutine. Its Read and Write are those of bare motors, with no
// interlock and no watchdog.
type World struct {
	engine  Engine
	state   *physics.State
	joints  int
	damping hal.Command
	err     error

	// Each of these is nil where the robot has no such flaw.
	commands *delayLine[hal.Command]
	motors   *flawedMotors
	imu      *flawedIMU
	noise    *noise

	now          time.Duration
	command      hal.Command // as the motors follow it
	armed        bool
	lastVelocity geom.Vec
	acceleration geom.Vec
	walk         walk
	effort       effortSums
	published    published
}

// New simulates the robot with the built-in physics, on a flat floor. It starts limp and settled, lying in its rest
// pose.
func New(desc *hal.Description) (*World, error) { return Options{}.Open(desc) }

// NewWorld is New with another engine, which the World then owns.
func NewWorld(desc *hal.Description, engine Engine) (*World, error) {
	w := &World{engine: engine, state: engine.State(), joints: len(desc.Joints), damping: interlock.Damping(desc)}
	w.setDown(desc.Joints)
	if w.err != nil {
		engine.Close()
		return nil, fmt.Errorf("cannot simulate robot %q: %w", desc.Name, w.err)
	}
	w.now = 0
	return w, nil
}

func (w *World) setDown(joints []hal.Joint) {
	for i, j := range joints {
		w.command.Position[i], w.command.Kp[i], w.command.Kd[i] = j.Rest, j.StandKp, j.StandKd
	}
	w.AdvanceTo(setDownTime)

	w.command = hal.Command{}
	for w.err == nil && w.now < settleTimeout {
		w.AdvanceTo(w.now + settleStep)
		if !w.moving() {
			return
		}
	}
}

func (w *World) moving() bool {
	fastest := max(w.state.Linear.Norm(), w.state.Angular.Norm())
	for _, v := range w.state.Speed[:w.joints] {
		fastest = max(fastest, math.Abs(v))
	}
	return fastest > settledSpeed
}

// AdvanceTo integrates up to a time since the start. An earlier time changes nothing.
func (w *World) AdvanceTo(now time.Duration) {
	for w.now < now && w.err == nil {
		until := now
		if w.commands != nil {
			w.commands.take(w.now+minStep, &w.command)
			until = w.commands.next(now)
		}
		steps := (until - w.now + maxStep - 1) / maxStep
		step := (until - w.now) / steps
		if step < minStep { // the next step takes it in
			return
		}
		w.now += step
		w.err = w.move(step.Seconds())
		if w.err == nil {
			w.observe(step)
		}
	}
}

func (w *World) move(dt float64) error {
	if w.motors == nil {
		return w.engine.Step(&w.command, dt)
	}
	err := w.engine.Step(w.motors.command(&w.command, w.state, dt), dt)
	w.motors.follow(w.state)
	return err
}

// observe updates the accelerometer and all that is measured of the walk, after a step.
func (w *World) observe(step time.Duration) {
	s, dt := w.state, step.Seconds()
	body := s.Orientation.Mat()
	felt := body.Undo(s.Linear.Sub(w.lastVelocity).Scale(1 / dt).Add(geom.Vec{Z: physics.Gravity}))
	w.acceleration = w.acceleration.Add(felt.Sub(w.acceleration).Scale(dt / (dt + accelerometerLag)))
	w.lastVelocity = s.Linear
	w.walk.add(s, &body, step)
	if w.walk.since > RunUp {
		w.effort.add(s, w.joints, dt)
	}
	w.publish(&body)
	if w.imu != nil {
		w.imu.follow(w.now, step, w.trueIMU())
	}
}

func (w *World) trueIMU() imuReading {
	body := w.state.Orientation.Mat()
	return imuReading{orientation: w.state.Orientation, gyro: body.Undo(w.state.Angular), acceleration: w.acceleration}
}

// Push adds to the robot's velocity, in m/s along its own forward, left and up.
func (w *World) Push(deltaV [3]float64) {
	body := w.state.Orientation.Mat()
	w.state.Linear = w.state.Linear.Add(body.Apply(geom.V(deltaV)))
}

// Read gives the state at the time last advanced to. It fails only once the engine has.
func (w *World) Read(out *hal.State) error {
	if w.err != nil {
		return w.err
	}
	s := w.state
	body, imu := s.Orientation.Mat(), w.trueIMU()
	if w.imu != nil {
		imu = w.imu.read(imu)
	}
	*out = hal.State{
		Has: allSignals, Armed: w.armed, Voltage: voltage,
		Quaternion:     imu.orientation.Narrow(),
		Gyro:           imu.gyro.Narrow(),
		LinearVelocity: body.Undo(s.Linear).Narrow(),
	}
	for i, a := range imu.acceleration.Narrow() {
		out.Acceleration[i] = min(max(a, -accelerometerRange), accelerometerRange)
	}
	for i := range w.joints {
		out.Position[i], out.Velocity[i], out.Torque[i] = float32(s.Angle[i]), float32(s.Speed[i]), float32(s.Torque[i])
		out.Temperature[i] = temperature
	}
	for i, f := range s.FootForce {
		out.FootForce[i] = float32(f)
	}
	if w.motors != nil {
		w.motors.read(s, out)
	}
	if w.noise != nil {
		w.noise.addTo(out, w.joints, imu.orientation)
	}
	return nil
}

// Write sets the command that the motors follow from now on, or after their delay. Negative gains count as zero.
func (w *World) Write(cmd *hal.Command) error {
	if !cmd.Finite(w.joints) {
		return hal.ErrNotFinite
	}
	var followed hal.Command
	w.armed = cmd.Drive == hal.Active
	if w.armed {
		followed = *cmd
	} else if cmd.Drive == hal.Damp {
		followed.Kd = cmd.Kd
	}
	for i := range w.joints {
		followed.Kp[i], followed.Kd[i] = max(followed.Kp[i], 0), max(followed.Kd[i], 0)
	}
	if w.commands != nil {
		w.commands.put(w.now, &followed)
	} else {
		w.command = followed
	}
	return w.err
}

// Err is why the engine stopped, if it has. The world then stands still.
func (w *World) Err() error { return w.err }

// Close releases the engine. Truth and Summary go on working.
func (w *World) Close() error { return w.engine.Close() }
