package ros2

import (
	"time"

	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Each type here is the ROS message of its name, and is written in the order of that message's fields.

type header struct {
	stamp time.Time
	frame string
}

func (h header) encode(e *cdr.Encoder) {
	e.Uint32(uint32(h.stamp.Unix()))
	e.Uint32(uint32(h.stamp.Nanosecond()))
	e.String(h.frame)
}

func skipHeader(d *cdr.Decoder) {
	d.Bytes(8) // the stamp
	d.Text()   // the frame
}

func encodeDoubles(e *cdr.Encoder, values ...float64) {
	for _, v := range values {
		e.Float64(v)
	}
}

func encodeVector(e *cdr.Encoder, v geom.Vec) { encodeDoubles(e, v.X, v.Y, v.Z) }

// encodeQuaternion puts w last, where Trot has it first.
func encodeQuaternion(e *cdr.Encoder, q geom.Quat) { encodeDoubles(e, q.X, q.Y, q.Z, q.W) }

func decodeVector(d *cdr.Decoder) geom.Vec {
	return geom.Vec{X: d.Float64(), Y: d.Float64(), Z: d.Float64()}
}

type twist struct{ linear, angular geom.Vec }

// decodeTwist reads a Twist, or a TwistStamped less its header.
func decodeTwist(payload []byte, stamped bool) (twist, error) {
	d := cdr.Decode(payload)
	if stamped {
		skipHeader(&d)
	}
	t := twist{linear: decodeVector(&d), angular: decodeVector(&d)}
	return t, d.Err()
}

func decodeString(payload []byte) ([]byte, error) {
	d := cdr.Decode(payload)
	text := d.Text()
	return text, d.Err()
}

// decodeFloatArray returns how many values a Float32MultiArray has, and copies them if that is just what fits.
// Its shape is ignored.
func decodeFloatArray(payload []byte, into []float32) (count int, err error) {
	const smallestDimension = 12 // bytes: a label's length, a size and a stride
	d := cdr.Decode(payload)
	for range d.Count(smallestDimension) {
		d.Text()
		d.Uint32() // size
		d.Uint32() // stride
	}
	offset := d.Uint32()
	count = d.Count(4)
	padding := int(min(offset, uint32(count)))
	d.Bytes(4 * padding)
	count -= padding
	if count == len(into) {
		for i := range into {
			into[i] = d.Float32()
		}
	}
	return count, d.Err()
}

// image has its sizes in 64 bits, so that no product of two overflows. Its slices point into the payload.
type image struct {
	height, width uint64
	encoding      []byte
	bigEndian     bool
	step          uint64 // bytes from one row to the next
	data          []byte
}

func decodeImage(payload []byte) (image, error) {
	d := cdr.Decode(payload)
	skipHeader(&d)
	var m image
	m.height = uint64(d.Uint32())
	m.width = uint64(d.Uint32())
	m.encoding = d.Text()
	m.bigEndian = d.Uint8() != 0
	m.step = uint64(d.Uint32())
	m.data = d.Octets()
	return m, d.Err()
}

type jointState struct {
	header
	names                      []string
	position, velocity, effort []float32
}

func (m *jointState) encode(e *cdr.Encoder) {
	m.header.encode(e)
	e.Count(len(m.names))
	for _, name := range m.names {
		e.String(name)
	}
	for _, values := range [...][]float32{m.position, m.velocity, m.effort} {
		e.Count(len(values))
		for _, v := range values {
			e.Float64(float64(v))
		}
	}
}

// A covariance of zeros is unknown. One that begins with this says that the quantity is not measured.
const notMeasured = -1

type imu struct {
	header
	orientation                                                geom.Quat
	angular, acceleration                                      geom.Vec
	orientationCovariance, angularCovariance, linearCovariance [9]float64
}

func (m *imu) encode(e *cdr.Encoder) {
	m.header.encode(e)
	encodeQuaternion(e, m.orientation)
	encodeDoubles(e, m.orientationCovariance[:]...)
	encodeVector(e, m.angular)
	encodeDoubles(e, m.angularCovariance[:]...)
	encodeVector(e, m.acceleration)
	encodeDoubles(e, m.linearCovariance[:]...)
}

type odometry struct {
	header
	child                           string
	position                        geom.Vec
	orientation                     geom.Quat
	twist                           twist // in the child's frame
	poseCovariance, twistCovariance [36]float64
}

func (m *odometry) encode(e *cdr.Encoder) {
	m.header.encode(e)
	e.String(m.child)
	encodeVector(e, m.position)
	encodeQuaternion(e, m.orientation)
	encodeDoubles(e, m.poseCovariance[:]...)
	encodeVector(e, m.twist.linear)
	encodeVector(e, m.twist.angular)
	encodeDoubles(e, m.twistCovariance[:]...)
}

// batteryState has NaN, or 0 for the three kinds, where something is unknown.
type batteryState struct {
	header
	volts, celsius, amps                    float32
	charge, capacity, designCapacity, share float32 // in Ah; and from 0 to 1
	status, health, technology              uint8
	cellVolts                               []float32
	location                                string
}

func (m *batteryState) encode(e *cdr.Encoder) {
	m.header.encode(e)
	for _, v := range [...]float32{m.volts, m.celsius, m.amps, m.charge, m.capacity, m.designCapacity, m.share} {
		e.Float32(v)
	}
	const present = 1
	e.Bytes([]byte{m.status, m.health, m.technology, present})
	e.Count(len(m.cellVolts))
	for _, v := range m.cellVolts {
		e.Float32(v)
	}
	e.Count(0) // the cells' temperatures
	e.String(m.location)
	e.String("") // the serial number
}

// The levels of a diagnosticStatus.
const (
	levelOK uint8 = iota
	levelWarning
	levelError
)

type diagnosticStatus struct {
	level                   uint8
	name, message, hardware string
	values                  []keyValue
}

type keyValue struct {
	key   string
	value []byte
}

type diagnosticArray struct {
	header
	statuses []diagnosticStatus
}

func (m *diagnosticArray) encode(e *cdr.Encoder) {
	m.header.encode(e)
	e.Count(len(m.statuses))
	for _, s := range m.statuses {
		e.Uint8(s.level)
		e.String(s.name)
		e.String(s.message)
		e.String(s.hardware)
		e.Count(len(s.values))
		for _, v := range s.values {
			e.String(v.key)
			e.Text(v.value)
		}
	}
}
