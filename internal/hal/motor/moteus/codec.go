package moteus

import (
	"encoding/binary"
	"math"

	"github.com/trotrt/trot/internal/hal/can"
)

// MaxID is the highest id of a controller.
const MaxID = 126

// An identifier is a source and a destination of seven bits each. The host is 0.
const (
	idMask     = 0x7F
	wantsReply = 0x8000
)

// A frame's data is a run of subframes. Each starts with the sum of an action, a format and a count of up to 3.
const (
	actionWrite, actionRead, actionReply = 0x00, 0x10, 0x20
	writeError, readError                = 0x30, 0x31
	padding                              = 0x50
)

// format is how a register's value is sent.
type format byte

const (
	asInt8 format = iota
	asInt16
	asInt32
	asFloat
)

func (f format) size() int { return [...]int{1, 2, 4, 4}[f] }

// The registers. Angles are in revolutions of the output.
const (
	regMode, regPosition, regVelocity, regTorque = 0x000, 0x001, 0x002, 0x003
	regVoltage, regTemperature, regFault         = 0x00D, 0x00E, 0x00F

	regTargetPosition, regTargetVelocity, regFeedForward = 0x020, 0x021, 0x022
	regKpScale, regKdScale, regMaxTorque, regStopAt      = 0x023, 0x024, 0x025, 0x026
	regWatchdog, regVelocityLimit, regAccelerationLimit  = 0x027, 0x028, 0x029
)

// The modes.
const (
	modeStopped, modeFault     = 0, 1
	modePosition, modeTimedOut = 10, 11
	modeZeroVelocity           = 12
)

// unit is what one count of a register is worth in an integer format.
func unit(register int, f format) float64 {
	units := [3]float64{1, 1, 1}
	switch register {
	case regPosition, regTargetPosition, regStopAt:
		units = [3]float64{0.01, 0.0001, 0.00001}
	case regVelocity, regTargetVelocity, regVelocityLimit:
		units = [3]float64{0.1, 0.00025, 0.00001}
	case regTorque, regFeedForward, regMaxTorque:
		units = [3]float64{0.5, 0.01, 0.001}
	case regKpScale, regKdScale:
		units = [3]float64{1.0 / math.MaxInt8, 1.0 / math.MaxInt16, 1.0 / math.MaxInt32}
	case regWatchdog:
		units = [3]float64{0.01, 0.001, 0.000001}
	case regAccelerationLimit:
		units = [3]float64{0.05, 0.001, 0.00001}
	case regVoltage:
		units = [3]float64{0.5, 0.1, 0.001}
	case regTemperature:
		units = [3]float64{1, 0.1, 0.001}
	}
	return units[f]
}

// message is a frame that is being filled. What does not fit is left out.
type message struct{ can.Frame }

// newMessage has an extended identifier only where a standard one is too short.
func newMessage(id uint32) message {
	return message{can.Frame{ID: id, Extended: id > can.MaxStandardID, FD: true}}
}

func (m *message) add(bytes ...byte) { m.Size += copy(m.Data[m.Size:], bytes) }

func (m *message) addNumber(n int) {
	var bytes [binary.MaxVarintLen64]byte
	m.add(bytes[:binary.PutUvarint(bytes[:], uint64(n))]...)
}

// begin starts a subframe. A read is no more than that.
func (m *message) begin(action byte, f format, first, count int) {
	const mostInline = 3
	if count <= mostInline {
		m.add(action | byte(f)<<2 | byte(count))
	} else {
		m.add(action | byte(f)<<2)
		m.addNumber(count)
	}
	m.addNumber(first)
}

// write adds a subframe that sets a run of registers.
func (m *message) write(f format, first int, values ...float64) {
	m.begin(actionWrite, f, first, len(values))
	for i, v := range values {
		m.addValue(f, first+i, v)
	}
}

// addValue sends NaN in an integer format as its most negative number.
func (m *message) addValue(f format, register int, v float64) {
	var raw uint32
	most := float64(uint32(1)<<(8*f.size()-1) - 1)
	switch {
	case f == asFloat && math.IsNaN(v):
		raw = 0x7FC00000 // the same NaN on every CPU
	case f == asFloat:
		raw = math.Float32bits(float32(v))
	case math.IsNaN(v):
		raw = uint32(most) + 1
	default:
		raw = uint32(int32(min(max(math.Round(v/unit(register, f)), -most), most)))
	}
	var bytes [4]byte
	binary.LittleEndian.PutUint32(bytes[:], raw)
	m.add(bytes[:f.size()]...)
}

// padded is the frame at a length that CAN FD has.
func (m *message) padded() can.Frame {
	f := m.Frame
	for ; f.Size < can.PaddedSize(m.Size); f.Size++ {
		f.Data[f.Size] = padding
	}
	return f
}

// subframe acts on a run of registers.
type subframe struct {
	action       byte
	format       format
	first, count int
	values       []byte // none in a read
}

func (s *subframe) value(i int) float64 {
	p := s.values[i*s.format.size():]
	var counts int64
	switch s.format {
	case asFloat:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(p)))
	case asInt8:
		counts = int64(int8(p[0]))
	case asInt16:
		counts = int64(int16(binary.LittleEndian.Uint16(p)))
	case asInt32:
		counts = int64(int32(binary.LittleEndian.Uint32(p)))
	}
	if counts == -1<<(8*s.format.size()-1) {
		return math.NaN()
	}
	return float64(counts) * unit(s.first+i, s.format)
}

// cutSubframe takes the next that acts on registers, and passes over padding and errors.
// It reports false at the end of the data, and at anything that it does not know.
func cutSubframe(p []byte) (s subframe, rest []byte, ok bool) {
	for len(p) > 0 && p[0] >= writeError {
		code := p[0]
		p = p[1:]
		if code == writeError || code == readError {
			_, p = cutNumber(p) // the register
			_, p = cutNumber(p) // the reason
		} else if code != padding {
			return s, nil, false
		}
	}
	if len(p) == 0 {
		return s, nil, false
	}
	s = subframe{action: p[0] & 0xF0, format: format(p[0] >> 2 & 3), count: int(p[0] & 3)}
	p = p[1:]
	if s.count == 0 {
		s.count, p = cutNumber(p)
	}
	s.first, p = cutNumber(p)
	size := s.count * s.format.size()
	if s.action == actionRead {
		size = 0
	}
	if s.count < 0 || s.count > can.MaxSize || s.first < 0 || size > len(p) {
		return s, nil, false
	}
	s.values = p[:size]
	return s, p[size:], true
}

// cutNumber gives -1 and no rest for one that is cut short, or beyond any register.
func cutNumber(p []byte) (int, []byte) {
	n, size := binary.Uvarint(p)
	if size <= 0 || n > math.MaxUint16 {
		return -1, nil
	}
	return int(n), p[size:]
}

// registers are the values that one frame holds. Higher registers are of no use here.
type registers struct {
	values [regAccelerationLimit + 1]float64
	given  uint64 // a bit for each
}

// collect reads the subframes of one action, which is a write or a reply.
func collect(f *can.Frame, action byte) (r registers) {
	for s, rest, ok := cutSubframe(f.Payload()); ok; s, rest, ok = cutSubframe(rest) {
		for i := 0; s.action == action && i < s.count && s.first+i < len(r.values); i++ {
			r.values[s.first+i] = s.value(i)
			r.given |= 1 << (s.first + i)
		}
	}
	return r
}

func (r *registers) has(register int) bool { return r.given>>register&1 != 0 }

// or gives the fallback for a register that is absent or NaN.
func (r *registers) or(register int, fallback float64) float64 {
	if !r.has(register) || math.IsNaN(r.values[register]) {
		return fallback
	}
	return r.values[register]
}
