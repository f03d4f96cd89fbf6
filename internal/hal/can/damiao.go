package can

import (
	"encoding/binary"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// DamiaoUSB is Damiao's own adapter. Only standard frames of eight bytes are known to pass through it.
var DamiaoUSB = &Carrier{
	Name: "damiao_usb", Baud: 921_600, Takes: Standard,
	ToBus:  Codec{appendDamiaoRequest, parseDamiaoRequest},
	ToHost: Codec{appendDamiaoReply, parseDamiaoReply},
	// The size of its buffer is not known, so few frames are in flight.
	burstFrames: 3,
	adapter:     adapterModel{buffer: 4 * damiaoRequestSize, queue: 32},
}

const (
	damiaoRequestHead = "\x55\xAA\x1E\x03\x01\x00\x00\x00\x0A\x00\x00\x00\x00"
	damiaoRequestSize = 30
	// Where a request has its length and its data. The identifier follows the head.
	damiaoLengthAt, damiaoDataAt = 18, 21

	damiaoReplyHead, damiaoReplyTail = "\xAA\x11", 0x55
	damiaoReplySize                  = 16
	// Where a reply has its identifier and its data.
	damiaoReplyIDAt, damiaoReplyDataAt = 3, 7
)

func appendDamiaoRequest(dst []byte, f Frame) []byte {
	var packet [damiaoRequestSize]byte
	copy(packet[:], damiaoRequestHead)
	binary.LittleEndian.PutUint32(packet[len(damiaoRequestHead):], f.ID)
	packet[damiaoLengthAt] = byte(f.Size)
	copy(packet[damiaoDataAt:], f.Data[:maxClassicSize])
	return append(dst, packet[:]...)
}

func parseDamiaoRequest(p []byte) (Frame, int) {
	if !bus.Starts(p, damiaoRequestHead) {
		return Frame{}, bus.Noise
	}
	if len(p) < damiaoRequestSize {
		return Frame{}, bus.Partial
	}
	f := Frame{ID: binary.LittleEndian.Uint32(p[len(damiaoRequestHead):]), Size: int(p[damiaoLengthAt])}
	if !f.valid() || p[damiaoRequestSize-1] != 0 {
		return Frame{}, bus.Noise
	}
	copy(f.Payload(), p[damiaoDataAt:])
	return f, damiaoRequestSize
}

func appendDamiaoReply(dst []byte, f Frame) []byte {
	dst = append(dst, damiaoReplyHead...)
	dst = append(dst, byte(f.Size))
	dst = binary.LittleEndian.AppendUint32(dst, f.ID)
	dst = append(dst, f.Data[:maxClassicSize]...)
	return append(dst, damiaoReplyTail)
}

// parseDamiaoReply takes every frame to have eight bytes, as the maker's library does.
func parseDamiaoReply(p []byte) (Frame, int) {
	if !bus.Starts(p, damiaoReplyHead) {
		return Frame{}, bus.Noise
	}
	if len(p) < damiaoReplySize {
		return Frame{}, bus.Partial
	}
	f := Frame{ID: binary.LittleEndian.Uint32(p[damiaoReplyIDAt:]), Size: maxClassicSize}
	if !f.valid() || p[damiaoReplySize-1] != damiaoReplyTail {
		return Frame{}, bus.Noise
	}
	copy(f.Payload(), p[damiaoReplyDataAt:])
	return f, damiaoReplySize
}
