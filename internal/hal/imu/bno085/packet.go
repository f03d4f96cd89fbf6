package bno085

import (
	"encoding/binary"
	"time"
)

// A transfer starts with the packet's length, its channel and a sequence number.
const (
	headerSize   = 4
	continuation = 0x8000 // a bit of the length
	maxPacket    = 1024
)

// The channels.
const (
	channelTransport = iota
	channelReset
	channelControl
	channelReports
	channelWakeReports
	channelGyroRotation
	channels
)

// The first byte of what goes over the control channel.
const (
	idFlushed        = 0xEF
	idCommandAnswer  = 0xF1
	idCommand        = 0xF2
	idRecordRead     = 0xF3
	idRecordWritten  = 0xF5
	idProductAnswer  = 0xF8
	idProductRequest = 0xF9
	idFeatureAnswer  = 0xFC
	idSetFeature     = 0xFD
)

const (
	// resetByte asks for a reset on its channel, and comes back when the chip has started.
	resetByte          = 0x01
	commandCalibration = 0x07
	featureSize        = 17
)

var le = binary.LittleEndian

// request is a packet without its header.
type request struct {
	channel byte
	body    []byte
}

var (
	resetRequest   = request{channelReset, []byte{resetByte}}
	productRequest = request{channelControl, []byte{idProductRequest, 0}}
	// Slow turns fool the gyro's running calibration, and the magnetometer is not used.
	calibrateAccelerometerOnly = request{channelControl, []byte{idCommand, 0, commandCalibration, 1, 11: 0}}
)

// appendFeature writes the request for a report, or the chip's answer to that. An interval of 0 is off.
func appendFeature(p []byte, id, report byte, interval time.Duration) []byte {
	p = append(p, id, report, 0, 0, 0)
	p = le.AppendUint32(p, uint32(interval/time.Microsecond))
	return le.AppendUint64(p, 0)
}

func featureRequest(report byte, interval time.Duration) request {
	return request{channelControl, appendFeature(nil, idSetFeature, report, interval)}
}

func featureInterval(body []byte) time.Duration {
	return time.Duration(le.Uint32(body[5:])) * time.Microsecond
}

// sequences numbers the transfers of one direction.
type sequences [channels]byte

func (s *sequences) appendPacket(p []byte, r request) []byte {
	p = le.AppendUint16(p, uint16(headerSize+len(r.body)))
	p = append(p, r.channel, s[r.channel])
	s[r.channel]++
	return append(p, r.body...)
}

// assembler joins transfers into packets. The zero value is ready.
type assembler struct {
	body              [maxPacket]byte
	filled, missing   int
	channel, sequence byte // that the next piece must have
	// broken marks a packet that has lost a piece. Its rest must still be read, or the chip sends nothing else.
	broken bool
}

// add gives the packet that a transfer completes, if it does. Its body lasts until the next call.
func (a *assembler) add(transfer []byte) (channel byte, body []byte) {
	missing := a.missing
	a.missing = 0
	if len(transfer) < headerSize {
		return 0, nil
	}
	length := le.Uint16(transfer)
	size := int(length&^continuation) - headerSize
	channel, sequence := transfer[2], transfer[3]
	// This also covers a chip with nothing to send, and a dead bus.
	if size <= 0 || size > maxPacket-headerSize || channel >= channels {
		return 0, nil
	}
	if length&continuation == 0 {
		a.filled, a.broken = 0, false
	} else if size != missing || channel != a.channel || sequence != a.sequence {
		a.filled, a.broken = 0, true
	}
	n := copy(a.body[a.filled:a.filled+size], transfer[headerSize:])
	a.filled += n
	a.missing = size - n
	a.channel, a.sequence = channel, sequence+1
	if a.missing > 0 || a.broken {
		return 0, nil
	}
	return channel, a.body[:a.filled]
}
