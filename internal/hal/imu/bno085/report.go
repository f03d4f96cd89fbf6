package bno085

import (
	"time"

	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/imu/chip"
)

// The first byte of a sensor's report.
const (
	idAcceleration = 0x01
	idGyro         = 0x02
	idRotation     = 0x05 // with the magnetometer
	idGameRotation = 0x08 // without
	idGyroRotation = 0x2A
	idRebase       = 0xFA
	idTimeBase     = 0xFB
)

// What one count stands for.
const (
	accelerationUnit = 1.0 / (1 << 8)
	gyroUnit         = 1.0 / (1 << 9)
	fineGyroUnit     = 1.0 / (1 << 10)
	quaternionUnit   = 1.0 / (1 << 14)
	timeUnit         = 100 * time.Microsecond
)

// Reports carry no lengths, so the sizes of those that are not used must be known too.
var (
	sensorSizes = [256]int{
		idAcceleration: 10, idGyro: 10, 0x03: 10, 0x04: 10, idRotation: 14, 0x06: 10, 0x07: 16, idGameRotation: 12,
		idRebase: 5, idTimeBase: 5,
	}
	controlSizes = [256]int{
		idFlushed: 2, idCommandAnswer: 16, idRecordRead: 16, idRecordWritten: 4, idProductAnswer: 16,
		idFeatureAnswer: featureSize,
	}
)

const gyroRotationSize = 14

// cutReport splits off the first report. It gives nil at an unknown one, after which nothing can be found.
func cutReport(p []byte, sizes *[256]int) (report, rest []byte) {
	if len(p) == 0 || sizes[p[0]] == 0 || sizes[p[0]] > len(p) {
		return nil, nil
	}
	return p[:sizes[p[0]]], p[sizes[p[0]]:]
}

// measurement is a sensor's report. Only the parts of Motion that its id stands for are set.
type measurement struct {
	id, sequence, accuracy byte
	// offset is when it was taken, from the time at which the chip had the packet ready.
	offset time.Duration
	chip.Motion
}

// eachMeasurement decodes a packet from one of the three channels of sensors.
func eachMeasurement(channel byte, body []byte, each func(measurement)) {
	if channel == channelGyroRotation {
		for ; len(body) >= gyroRotationSize; body = body[gyroRotationSize:] {
			m := chip.Motion{Orientation: quaternion(body), Gyro: chip.Vector(le, body[8:], fineGyroUnit)}
			each(measurement{id: idGyroRotation, Motion: m})
		}
		return
	}
	var base time.Duration
	for report, rest := cutReport(body, &sensorSizes); report != nil; report, rest = cutReport(rest, &sensorSizes) {
		switch report[0] {
		case idTimeBase:
			base = -time.Duration(int32(le.Uint32(report[1:]))) * timeUnit
		case idRebase:
			base += time.Duration(int32(le.Uint32(report[1:]))) * timeUnit
		default:
			each(decodeMeasurement(report, base))
		}
	}
}

func decodeMeasurement(report []byte, base time.Duration) measurement {
	status, values := report[2], report[4:]
	delay := time.Duration(status>>2)<<8 | time.Duration(report[3])
	m := measurement{id: report[0], sequence: report[1], accuracy: status & 3, offset: base + delay*timeUnit}
	switch m.id {
	case idAcceleration:
		m.Acceleration = chip.Vector(le, values, accelerationUnit)
	case idGyro:
		m.Gyro = chip.Vector(le, values, gyroUnit)
	case idRotation, idGameRotation:
		m.Orientation = quaternion(values)
	}
	return m
}

// quaternion decodes x, y, z and w.
func quaternion(p []byte) geom.Quat {
	v := chip.Vector(le, p, quaternionUnit)
	return geom.Quat{W: float64(int16(le.Uint16(p[6:]))) * quaternionUnit, X: v.X, Y: v.Y, Z: v.Z}
}

// Product is what the chip says of its firmware.
type Product struct {
	ResetCause   byte
	Major, Minor byte
	Patch        uint16
	Part, Build  uint32
}

func decodeProduct(report []byte) Product {
	return Product{
		ResetCause: report[1], Major: report[2], Minor: report[3],
		Part: le.Uint32(report[4:]), Build: le.Uint32(report[8:]), Patch: le.Uint16(report[12:]),
	}
}
