package unitreeudp

import (
	"github.com/trotrt/trot/internal/hal/factory/floats"
)

// Offsets and sizes in a state.
const (
	imuSize       = 53
	stateSlotSize = 32
	// From the start of the IMU, where the quaternion is.
	gyroAt, accelerationAt, anglesAt, imuHeatAt = 16, 28, 40, 52
	// From the start of a motor's slot.
	motorAccelerationAt, stateTorqueAt, motorHeatAt = 9, 11, 23
	// From the feet's forces.
	tickAt, remoteAt = 16, 20
	// From the start of the battery.
	chargeAt, currentAt, cellsAt = 3, 4, 14

	millivoltsPerCount = 32
)

// MotorState is one slot of a state, in SI units at the joint.
type MotorState struct {
	Mode                       uint8
	Position, Velocity, Torque float32
	Acceleration               int16
	Celsius                    int8
}

// State is what the robot reports.
type State struct {
	Quaternion                 [4]float32 // w, x, y, z
	Gyro, Acceleration, Angles [3]float32
	IMUCelsius                 int8
	Motors                     [Joints]MotorState

	// The battery is all zero in a layout that has none. So are the cells that it lacks.
	ChargePercent  uint8
	Milliamps      int32
	CellMillivolts [10]uint16

	FootForce [4]int16 // in no known unit
	// Tick counts milliseconds or microseconds, so only its change means anything.
	Tick   uint32
	Remote [40]byte
}

// ParseState reports whether p begins with a state that has a good CRC, and if so fills in s.
func (l *Layout) ParseState(p []byte, s *State) bool {
	if !l.holdsState(p) {
		return false
	}
	*s = State{}
	imu := p[len(l.header):]
	floats.Fill(s.Quaternion[:], imu)
	floats.Fill(s.Gyro[:], imu[gyroAt:])
	floats.Fill(s.Acceleration[:], imu[accelerationAt:])
	floats.Fill(s.Angles[:], imu[anglesAt:])
	s.IMUCelsius = int8(imu[imuHeatAt])
	for i := range s.Motors {
		slot := imu[imuSize+i*stateSlotSize:]
		s.Motors[i] = MotorState{
			Mode:         slot[0],
			Position:     floats.Get(slot[positionAt:]),
			Velocity:     floats.Get(slot[velocityAt:]),
			Acceleration: int16(le.Uint16(slot[motorAccelerationAt:])),
			Torque:       float32(int16(le.Uint16(slot[stateTorqueAt:]))) / torqueScale,
			Celsius:      int8(slot[motorHeatAt]),
		}
	}
	if l.HasBattery() {
		battery := p[l.battery:]
		s.ChargePercent = battery[chargeAt]
		s.Milliamps = int32(le.Uint32(battery[currentAt:]))
		for i := range s.CellMillivolts {
			s.CellMillivolts[i] = uint16(battery[cellsAt+i]) * millivoltsPerCount
		}
	}
	for i := range s.FootForce {
		s.FootForce[i] = int16(le.Uint16(p[l.feet+2*i:]))
	}
	s.Tick = le.Uint32(p[l.feet+tickAt:])
	copy(s.Remote[:], p[l.feet+remoteAt:])
	return true
}

// layoutOf is the layout in which p is a state, or nil.
func layoutOf(p []byte) *Layout {
	for _, l := range Layouts {
		if l.holdsState(p) {
			return l
		}
	}
	return nil
}

func (l *Layout) holdsState(p []byte) bool {
	return len(p) >= l.StateSize && le.Uint32(p[l.StateSize-4:]) == checksum(p[:l.StateSize])
}

// AppendState appends a datagram, as the robot sends it.
func (l *Layout) AppendState(out []byte, s *State) []byte {
	out, p := l.begin(out, l.StateSize)
	imu := p[len(l.header):]
	floats.Put(imu, s.Quaternion[:]...)
	floats.Put(imu[gyroAt:], s.Gyro[:]...)
	floats.Put(imu[accelerationAt:], s.Acceleration[:]...)
	floats.Put(imu[anglesAt:], s.Angles[:]...)
	imu[imuHeatAt] = byte(s.IMUCelsius)
	for i, m := range s.Motors {
		slot := imu[imuSize+i*stateSlotSize:]
		slot[0] = m.Mode
		floats.Put(slot[positionAt:], m.Position, m.Velocity)
		le.PutUint16(slot[motorAccelerationAt:], uint16(m.Acceleration))
		le.PutUint16(slot[stateTorqueAt:], signedCount(m.Torque*torqueScale))
		slot[motorHeatAt] = byte(m.Celsius)
	}
	if l.HasBattery() {
		battery := p[l.battery:]
		battery[chargeAt] = s.ChargePercent
		le.PutUint32(battery[currentAt:], uint32(s.Milliamps))
		for i, cell := range s.CellMillivolts {
			battery[cellsAt+i] = byte(min(cell/millivoltsPerCount, 0xFF))
		}
	}
	for i, force := range s.FootForce {
		le.PutUint16(p[l.feet+2*i:], uint16(force))
	}
	le.PutUint32(p[l.feet+tickAt:], s.Tick)
	copy(p[l.feet+remoteAt:], s.Remote[:])
	le.PutUint32(p[len(p)-4:], checksum(p))
	return out
}
