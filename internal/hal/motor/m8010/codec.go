// Package m8010 drives and emulates Unitree GO-M8010-6 motors on RS-485. All values are the rotor's.
package m8010

import (
	"encoding/binary"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Facts of the motor.
const (
	Baud  = 4_000_000
	Gear  = 6.33
	MaxID = 14
)

const (
	broadcast  = 15 // the id that all motors obey, and none answers
	closedLoop = 1  // the mode in which a motor follows its target

	commandHeader, commandSize = "\xFE\xEE", 17
	replyHeader, replySize     = "\xFD\xEE", 16

	turn      = 6.2832 // the maker's 2π
	gainScale = 25.6   // the gain that 32768 counts stand for

	// The maker's library clamps to these, which are about the most that each field holds.
	maxTorque, maxVelocity, maxPosition, maxGain = 127.99, 804, 411774, 25.599

	// otherError is the first error code that has no meaning of its own.
	otherError = 5
)

// statuses is by error code.
var statuses = [8]hal.MotorStatus{
	hal.MotorOK, hal.MotorTooHot, hal.MotorOvercurrent, hal.MotorVoltage,
	hal.MotorEncoder, hal.MotorOther, hal.MotorOther, hal.MotorOther,
}

var le = binary.LittleEndian

// crc is CRC-16/KERMIT.
func crc(p []byte) (sum uint16) {
	for _, b := range p {
		b ^= byte(sum)
		b ^= b << 4
		sum = sum>>8 ^ uint16(b)<<8 ^ uint16(b)<<3 ^ uint16(b)>>4
	}
	return sum
}

func split(p []byte, header string, size int) int {
	switch {
	case !bus.Starts(p, header):
		return bus.Noise
	case len(p) < size:
		return bus.Partial
	case crc(p[:size-2]) != le.Uint16(p[size-2:]):
		return bus.Noise
	}
	return size
}

func splitCommand(p []byte) int { return split(p, commandHeader, commandSize) }

func splitReply(p []byte) int { return split(p, replyHeader, replySize) }

// counts cuts toward zero, as the maker's library does.
func counts(v, lo, hi float32, unit, scale float64) int32 {
	return int32(float64(bus.Clamp(v, lo, hi)) / unit * scale)
}

// appendMotion encodes the eleven bytes that commands and replies share.
func appendMotion(dst []byte, header string, id, mode int, torque, velocity, position float32) []byte {
	dst = append(dst, header...)
	dst = append(dst, byte(id|mode<<4))
	dst = le.AppendUint16(dst, uint16(counts(torque, -maxTorque, maxTorque, 1, 256)))
	dst = le.AppendUint16(dst, uint16(counts(velocity, -maxVelocity, maxVelocity, turn, 256)))
	return le.AppendUint32(dst, uint32(counts(position, -maxPosition, maxPosition, turn, 32768)))
}

func decodeMotion(p []byte) (id, mode int, torque, velocity, position float32) {
	id, mode = int(p[2]&15), int(p[2]>>4&7)
	torque = float32(int16(le.Uint16(p[3:]))) / 256
	velocity = float32(int16(le.Uint16(p[5:]))) * (turn / 256)
	position = float32(float64(int32(le.Uint32(p[7:]))) * (turn / 32768))
	return id, mode, torque, velocity, position
}

func appendCommand(dst []byte, id, mode int, t bus.Target) []byte {
	start := len(dst)
	dst = appendMotion(dst, commandHeader, id, mode, t.Torque, t.Velocity, t.Position)
	dst = le.AppendUint16(dst, uint16(counts(t.Kp, 0, maxGain, gainScale, 32768)))
	dst = le.AppendUint16(dst, uint16(counts(t.Kd, 0, maxGain, gainScale, 32768)))
	return le.AppendUint16(dst, crc(dst[start:]))
}

func decodeCommand(p []byte) (id, mode int, t bus.Target) {
	id, mode, t.Torque, t.Velocity, t.Position = decodeMotion(p)
	t.Kp = float32(le.Uint16(p[11:])) * (gainScale / 32768)
	t.Kd = float32(le.Uint16(p[13:])) * (gainScale / 32768)
	return id, mode, t
}

func appendReply(dst []byte, id, mode int, r bus.Reading) []byte {
	code := 0
	for code < otherError && statuses[code] != r.Status {
		code++
	}
	start := len(dst)
	dst = appendMotion(dst, replyHeader, id, mode, r.Torque, r.Velocity, r.Position)
	dst = append(dst, byte(int8(bus.Clamp(r.Temperature, -128, 127))), byte(code), 0)
	return le.AppendUint16(dst, crc(dst[start:]))
}

func decodeReply(p []byte) (id int, r bus.Reading) {
	id, _, r.Torque, r.Velocity, r.Position = decodeMotion(p)
	r.Temperature, r.Status = float32(int8(p[11])), statuses[p[12]&7]
	return id, r
}
