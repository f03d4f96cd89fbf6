package unitreedds

import (
	"encoding/binary"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/floats"
	"github.com/trotrt/trot/internal/hal/factory/unitree"
)

var (
	stateTopic   = dds.Topic{Name: "rt/lowstate", Type: "unitree_go::msg::dds_::LowState_", Urgent: true}
	commandTopic = dds.Topic{Name: "rt/lowcmd", Type: "unitree_go::msg::dds_::LowCmd_"}
)

// Both messages have a fixed layout. Offsets count from after the header.
const (
	commandSize, stateSize = 808, 1176
	slots                  = 20 // of motors, in each
	crcSize                = 4

	commandSlotsAt, commandSlotSize = 24, 36

	quaternionAt, gyroAt, accelerationAt, imuHeatAt = 24, 40, 52, 76
	stateSlotsAt, stateSlotSize                     = 80, 48
	batteryStatusAt, chargeAt                       = 1038, 1039
	footForceAt, tickAt, remoteAt, flagsAt, voltsAt = 1080, 1096, 1100, 1140, 1152
)

// Offsets within a motor's state.
const speedAt, torqueAt, heatAt, lostAt, errorsAt = 4, 12, 28, 32, 36

// The bits of a state's flags.
const (
	flagNoCommands  = 0x01
	flagBoardFault  = 0x02
	flagNotCharging = 0x04
	flagNoRemote    = 0x20
	flagNoMotors    = 0x80
)

// DriveMode is the mode in which a Go2's motors follow commands.
const DriveMode = 0x01

var (
	le     = binary.LittleEndian
	header = [cdr.HeaderSize]byte{0, 1}
)

// body gives a payload's fields, or nil if it is not such a message. Trailing bytes are ignored.
func body(payload []byte, size int) []byte {
	if len(payload) < cdr.HeaderSize+size || payload[0] != header[0] || payload[1] != header[1] {
		return nil
	}
	return payload[cdr.HeaderSize:][:size]
}

// The checksums are over Unitree's structs in memory, where the first motor is aligned to four bytes.
// On the wire its mode follows the field before it directly.

func commandCRC(b []byte) uint32 {
	var padded [commandSize]byte
	copy(padded[:], b[:22]) // all before the first motor's mode
	for i := range slots {
		padded[24+commandSlotSize*i] = b[commandModeAt(i)]
		copy(padded[28+commandSlotSize*i:], b[commandSlotsAt+commandSlotSize*i:][:commandSlotSize-4])
	}
	copy(padded[744:], b[740:799]) // the fields after the motors, without the byte of padding that follows them
	copy(padded[804:], b[800:804])
	return unitree.CRC(padded[:])
}

func stateCRC(b []byte) uint32 {
	var padded [stateSize]byte
	copy(padded[:], b[:22])     // all before the IMU
	copy(padded[24:], b[24:77]) // the IMU
	padded[80] = b[77]          // the first motor's mode
	copy(padded[84:], b[80:stateSize-crcSize])
	// Padding counts as zero, whatever the wire has there. From here on, all lies four bytes later than on the wire.
	rest := padded[4:]
	for i := range slots {
		motor := rest[stateSlotsAt+stateSlotSize*i:]
		clear(motor[heatAt+1 : lostAt])
		if i < slots-1 {
			clear(motor[stateSlotSize-3 : stateSlotSize]) // after the next motor's mode
		}
	}
	clear(rest[flagsAt+1 : flagsAt+4])
	clear(rest[voltsAt-2 : voltsAt])
	return unitree.CRC(padded[:])
}

func commandModeAt(slot int) int {
	if slot == 0 {
		return 22
	}
	return commandSlotsAt + commandSlotSize*slot - 4
}

// slot is one motor's part of a command.
type slot struct {
	mode               uint8
	q, dq, tau, kp, kd float32
}

type commandPayload [cdr.HeaderSize + commandSize]byte

// encode leaves zero all that is not a motor's, since some of it switches the battery off.
func (p *commandPayload) encode(motors *[slots]slot) []byte {
	*p = commandPayload{}
	copy(p[:], header[:])
	b := p[cdr.HeaderSize:]
	b[0], b[1], b[2] = 0xFE, 0xEF, 0xFF // the head of every command
	for i, m := range motors {
		b[commandModeAt(i)] = m.mode
		floats.Put(b[commandSlotsAt+commandSlotSize*i:], m.q, m.dq, m.tau, m.kp, m.kd)
	}
	le.PutUint32(b[commandSize-crcSize:], commandCRC(b))
	return p[:]
}

// encodeJoints encodes a command to so many joints. The other slots get a Go2's mode and zeros, on a B2 too.
func (p *commandPayload) encodeJoints(c *hal.Command, joints int, mode uint8) []byte {
	var motors [slots]slot
	for i := range motors {
		motors[i].mode = DriveMode
	}
	for i := range joints {
		motors[i] = slot{mode, c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i]}
	}
	return p.encode(&motors)
}

// decodeCommand reports whether the payload is a sound command. A motor in standby is limp.
func decodeCommand(payload []byte, c *hal.Command) bool {
	b := body(payload, commandSize)
	if b == nil || le.Uint32(b[commandSize-crcSize:]) != commandCRC(b) {
		return false
	}
	*c = hal.Command{}
	for i := range slots {
		var v [5]float32
		if b[commandModeAt(i)] != 0 {
			floats.Fill(v[:], b[commandSlotsAt+commandSlotSize*i:])
		}
		c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i] = v[0], v[1], v[2], v[3], v[4]
	}
	return true
}

// board is what a state tells beyond a factory.Report.
type board struct {
	flags, batteryStatus, charge uint8
}

// hasBattery is false for a simulator.
func (b board) hasBattery() bool { return b.batteryStatus != 0 }

// batteryAlarm knows the two statuses that the battery calls alarms.
func (b board) batteryAlarm() bool { return b.batteryStatus == 11 || b.batteryStatus == 12 }

// motorErrors are the bits of Unitree's app. Any other is an error too.
var motorErrors = [...]struct {
	bits   uint32
	status hal.MotorStatus
}{
	{0x100, hal.MotorSilent}, {0x20, hal.MotorEncoder}, {0x14, hal.MotorTooHot},
	{0x01, hal.MotorOvercurrent}, {0x0A, hal.MotorVoltage}, {^uint32(0), hal.MotorOther},
}

func motorStatus(bits uint32) hal.MotorStatus {
	for _, e := range motorErrors {
		if bits&e.bits != 0 {
			return e.status
		}
	}
	return hal.MotorOK
}

// decodeState reports whether the payload is a sound state. Unitree's simulator leaves the checksum and the
// voltage at zero.
func decodeState(payload []byte, joints int, r *factory.Report) (_ board, sound bool) {
	b := body(payload, stateSize)
	if b == nil {
		return board{}, false
	}
	if crc := le.Uint32(b[stateSize-crcSize:]); crc != 0 && crc != stateCRC(b) {
		return board{}, false
	}
	flags := b[flagsAt]
	*r = factory.Report{}
	s := &r.State
	s.Has = hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasFootForce
	floats.Fill(s.Quaternion[:], b[quaternionAt:])
	floats.Fill(s.Gyro[:], b[gyroAt:])
	floats.Fill(s.Acceleration[:], b[accelerationAt:])
	for i := range joints {
		m := b[stateSlotsAt+stateSlotSize*i:]
		s.Position[i] = floats.Get(m)
		s.Velocity[i] = floats.Get(m[speedAt:])
		s.Torque[i] = floats.Get(m[torqueAt:])
		s.Temperature[i] = float32(int8(m[heatAt]))
		s.Motor[i] = motorStatus(le.Uint32(m[errorsAt:]))
		// A motor's own error says more than the board's flag for them all.
		if flags&flagNoMotors != 0 && s.Motor[i] == hal.MotorOK {
			s.Motor[i] = hal.MotorSilent
		}
	}
	for i := range s.FootForce {
		s.FootForce[i] = float32(int16(le.Uint16(b[footForceAt+2*i:])))
	}
	s.Voltage = floats.Get(b[voltsAt:])
	if s.Voltage != 0 {
		s.Has |= hal.HasVoltage
	}
	// A remote that has timed out may have left its last bytes behind. Only a stop is believed then.
	r.Remote = unitree.ReadRemote(b[remoteAt:])
	if flags&flagNoRemote != 0 && r.Remote.Held != factory.Stop {
		r.Remote = factory.Remote{}
	}
	return board{flags, b[batteryStatusAt], b[chargeAt]}, true
}
