package guard

import (
	"math"
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

// No working sensor on a legged robot reads beyond these.
const (
	maxOvertravel   = math.Pi // rad past a joint's limit
	maxGyro         = 40      // rad/s; a 2000 °/s gyro saturates at 35
	maxAcceleration = 2000    // m/s²
	maxSpeed        = 30      // m/s
	maxEffort       = 1e5     // N·m or N
	maxTemperature  = 300     // °C
	maxVoltage      = 1000    // V
	maxNormError    = 0.1     // of a quaternion; 16-bit rounding gives 1e-4
	// A small wheel may be rated for more than any leg can do, and a slope drives it faster still.
	wheelOverrun = 1.5 // times its speed limit
	// A joint this fast crosses even a 12-bit encoder's step 650 times a second.
	movingSpeed = 1 // rad/s
	// This is four deviations of a speed with 0.5 rad/s of noise.
	clearlyMoving = 2 // rad/s
)

// Doubt is a reading that the other signals contradict. What is "" if there is none.
type Doubt struct {
	What  string
	Value float32
	Why   string
}

type jointLabels struct{ angle, speed, torque, temperature string }

func labelJoints(joints []hal.Joint) (labels []jointLabels) {
	for _, j := range joints {
		of := " of " + j.Name
		labels = append(labels, jointLabels{
			angle:       "the angle" + of,
			speed:       "the speed" + of,
			torque:      "the torque" + of,
			temperature: "the temperature" + of,
		})
	}
	return labels
}

// Sensors judges each signal by itself.
type Sensors struct {
	joints        []hal.Joint
	labels        []jointLabels
	maxJointSpeed float32

	// The last readings, and for how long each has repeated.
	position [hal.MaxJoints]float32
	stuck    [hal.MaxJoints]Streak
	imu      [10]float32 // the quaternion, the gyro and the acceleration
	imuStuck Streak
}

// NewSensors takes a joint speed beyond maxJointSpeed to be implausible.
func NewSensors(joints []hal.Joint, maxJointSpeed float32) *Sensors {
	return &Sensors{joints: joints, labels: labelJoints(joints), maxJointSpeed: maxJointSpeed}
}

// Implausible names the first reading that is not finite or cannot be true, or returns "".
func (s *Sensors) Implausible(st *hal.State) (what string, value float32) {
	for i := range s.joints {
		j, q := &s.joints[i], st.Position[i]
		if !Within(q-Clamp(q, j.Min, j.Max, 0), maxOvertravel) {
			return s.labels[i].angle, q
		}
		fastest := s.maxJointSpeed
		if j.Unbounded {
			fastest = max(fastest, wheelOverrun*j.MaxVelocity)
		}
		if !Within(st.Velocity[i], fastest) {
			return s.labels[i].speed, st.Velocity[i]
		}
		if v, ok := beyond(st, hal.HasTorque, st.Torque[i:][:1], maxEffort); ok {
			return s.labels[i].torque, v
		}
		if v, ok := beyond(st, hal.HasTemperature, st.Temperature[i:][:1], maxTemperature); ok {
			return s.labels[i].temperature, v
		}
	}

	if norm := vec.Norm(st.Quaternion); !Within(norm-1, maxNormError) {
		return "the length of the quaternion", norm
	}
	if v, ok := beyond(st, 0, st.Gyro[:], maxGyro); ok {
		return "the gyro", v
	}
	if v, ok := beyond(st, hal.HasAcceleration, st.Acceleration[:], maxAcceleration); ok {
		return "the acceleration", v
	}
	if v, ok := beyond(st, hal.HasLinearVelocity, st.LinearVelocity[:], maxSpeed); ok {
		return "the base velocity", v
	}
	if v, ok := beyond(st, hal.HasFootForce, st.FootForce[:], maxEffort); ok {
		return "a foot force", v
	}
	if st.Has&hal.HasVoltage != 0 && !Within(st.Voltage, maxVoltage) {
		return "the voltage", st.Voltage
	}
	return "", 0
}

// beyond returns the first value that is not within the limit, if the state has that signal. Every state has signal 0.
func beyond(st *hal.State, signal hal.Signals, values []float32, limit float32) (float32, bool) {
	for _, v := range values {
		if st.Has&signal == signal && !Within(v, limit) {
			return v, true
		}
	}
	return 0, false
}

// FrozenIMU takes each plausible state, and names the IMU once all of it has repeated itself for longer than limit
// although the legs move. It is judged only while walking: legs can fold and unfold under a body that lies still.
func (s *Sensors) FrozenIMU(st *hal.State, walking bool, period, limit time.Duration) string {
	moving := false
	for i := range s.joints {
		moving = moving || !Within(st.Velocity[i], movingSpeed)
	}

	var imu [10]float32
	copy(imu[:], st.Quaternion[:])
	copy(imu[4:], st.Gyro[:])
	if st.Has&hal.HasAcceleration != 0 {
		copy(imu[7:], st.Acceleration[:])
	}
	// A pause between steps neither counts nor clears.
	same := walking && imu == s.imu
	if moving || !same {
		s.imuStuck.Tick(same, period)
	}
	s.imu = imu
	if time.Duration(s.imuStuck) > limit {
		return "the IMU"
	}
	return ""
}

// Visit saves or restores what is remembered.
func (s *Sensors) Visit(c *snapshot.Codec) {
	c.Floats(s.position[:len(s.joints)], s.imu[:])
	snapshot.Int(c, &s.imuStuck)
	for i := range s.joints {
		snapshot.Int(c, &s.stuck[i])
	}
}
