package ros2

import (
	"cmp"
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// slowPeriod is for what changes slowly: the battery and the diagnostics. ROS's own nodes use the same.
	slowPeriod = time.Second
	// messageRoom holds any message, beside the users' names in it.
	messageRoom = 4 << 10
	// After a longer gap in the states, nobody knows how the robot moved.
	maxOdometryStep = 200 * time.Millisecond
)

// sensors publishes the robot's state. Its writes' errors are counted by the participant, and reach the diagnostics.
type sensors struct {
	joints, imu, odometry, battery *dds.Writer

	names     []string
	base      string
	estimated bool // the controller can estimate the velocity
	buffer    []byte

	position          geom.Vec
	last, nextBattery time.Duration
}

func newSensors(n *node, namespace Namespace) *sensors {
	robot := &n.session.Control.Robot
	s := &sensors{
		joints:    n.advertise(jointStateType.on(namespace.resolve("joint_states"))),
		imu:       n.advertise(imuType.on(namespace.resolve("imu/data"))),
		odometry:  n.advertise(odometryType.on(namespace.resolve("odom"))),
		battery:   n.advertise(batteryStateType.on(namespace.resolve("battery_state"))),
		base:      "base_link",
		estimated: len(robot.Feet) > 0,
	}
	if len(robot.Bodies) > 0 {
		s.base = cmp.Or(robot.Bodies[0].Name, s.base)
	}
	room := messageRoom + len(s.base)
	for _, j := range robot.Joints {
		s.names = append(s.names, j.Name)
		room += len(j.Name)
	}
	s.buffer = make([]byte, room)
	return s
}

// publish is silent for a tick without a state, so that old readings never get a new stamp.
func (s *sensors) publish(status *session.Status, tickTime time.Time) {
	if status.Link != control.LinkOK {
		return
	}
	state := &status.State
	sensed := tickTime.Add(-state.Age)
	s.publishJoints(state, sensed)
	s.publishIMU(state, sensed)
	if s.estimated || state.Has&hal.HasLinearVelocity != 0 {
		s.publishOdometry(status, sensed)
	}
	if state.Has&hal.HasVoltage != 0 && status.Time >= s.nextBattery {
		s.nextBattery = status.Time + slowPeriod
		s.publishBattery(state, sensed)
	}
}

func (s *sensors) publishJoints(state *hal.State, sensed time.Time) {
	n := len(s.names)
	m := jointState{header: header{stamp: sensed}, names: s.names}
	m.position, m.velocity = state.Position[:n], state.Velocity[:n]
	if state.Has&hal.HasTorque != 0 {
		m.effort = state.Torque[:n]
	}
	e := cdr.Encode(s.buffer)
	m.encode(&e)
	_ = s.joints.WriteStamped(e.Data(), sensed)
}

func (s *sensors) publishIMU(state *hal.State, sensed time.Time) {
	m := imu{header: header{sensed, s.base}, orientation: orientation(state), angular: geom.Widen(state.Gyro)}
	if state.Has&hal.HasAcceleration != 0 {
		m.acceleration = geom.Widen(state.Acceleration)
	} else {
		m.linearCovariance[0] = notMeasured
	}
	e := cdr.Encode(s.buffer)
	m.encode(&e)
	_ = s.imu.WriteStamped(e.Data(), sensed)
}

// orientation has a length of 1, as ROS demands. It is NaN if the reading is all zeros.
func orientation(state *hal.State) geom.Quat { return geom.Q(state.Quaternion).Turned(geom.Vec{}) }

func (s *sensors) publishOdometry(status *session.Status, sensed time.Time) {
	m := odometry{header: header{sensed, "odom"}, child: s.base, orientation: orientation(&status.State)}
	m.twist.angular = geom.Widen(status.State.Gyro)
	// The estimate comes from the legs, and means nothing unless they carry the robot.
	if status.Mode != control.ModePassive && status.Mode != control.ModeDamping {
		m.twist.linear = geom.Widen(status.Estimate)
	}
	rotation := m.orientation.Mat()
	elapsed := min(status.Time-s.last, maxOdometryStep)
	step := rotation.Apply(m.twist.linear).Scale(elapsed.Seconds())
	if !(step.Norm() < math.Inf(1)) { // one bad reading must not spoil the position for good
		return
	}
	step.Z = 0 // the height would only drift
	s.position = s.position.Add(step)
	s.last = status.Time
	m.position = s.position
	e := cdr.Encode(s.buffer)
	m.encode(&e)
	_ = s.odometry.WriteStamped(e.Data(), sensed)
}

func (s *sensors) publishBattery(state *hal.State, sensed time.Time) {
	unknown := float32(math.NaN())
	m := batteryState{
		header: header{stamp: sensed}, volts: state.Voltage, celsius: unknown, amps: unknown,
		charge: unknown, capacity: unknown, designCapacity: unknown, share: unknown,
	}
	e := cdr.Encode(s.buffer)
	m.encode(&e)
	_ = s.battery.WriteStamped(e.Data(), sensed)
}
