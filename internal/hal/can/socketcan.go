package can

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// SocketCAN is a network interface of Linux. A socket passes one frame to a call, and a port.Conn passes bytes, so on
// its line each of the kernel's frames is wrapped in a record. The record's checksum stands in for CAN's own: on an
// emulated line, too, damage can lose a frame but not change it.
var SocketCAN = &Carrier{
	Name: "socketcan", Baud: 100_000_000, Takes: Standard | Extended | FD, // its records take next to no time
	ToBus:   Codec{appendRecord, parseRecord},
	ToHost:  Codec{appendRecord, parseRecord},
	Reports: true,
	// That fits the kernel's default queue of 10.
	burstFrames: 6,
	adapter:     adapterModel{queue: sendBufferFrames},
}

// A socket's send buffer bounds what waits for a stalled controller, however long the interface's queue is.
// This one holds a round of twelve commands, and the damping that follows them.
const sendBufferBytes, sendBufferFrames = 9216, 25

// The kernel's can_frame and canfd_frame.
const (
	classicBytes, fdBytes = 16, 72
	kernelDataAt          = 8
	kernelRateSwitch      = 0x01
)

func appendKernelFrame(dst []byte, f *Frame) []byte {
	flags, room := byte(0), maxClassicSize
	if f.FD {
		flags, room = kernelRateSwitch, MaxSize
	}
	dst = binary.NativeEndian.AppendUint32(dst, f.flaggedID())
	dst = append(dst, byte(f.Size), flags, 0, 0)
	return append(dst, f.Data[:room]...)
}

// parseKernelFrame takes classicBytes or fdBytes. The kernel itself checks little.
func parseKernelFrame(p []byte) (f Frame, ok bool) {
	id := binary.NativeEndian.Uint32(p)
	f = Frame{
		ID: id & MaxExtendedID, Size: int(p[4]),
		Extended: id&FlagExtended != 0, Remote: id&FlagRemote != 0, FD: len(p) == fdBytes,
	}
	if id&flagError != 0 {
		f.Event = Error
	}
	if !f.valid() {
		return Frame{}, false
	}
	copy(f.Payload(), p[kernelDataAt:])
	return f, true
}

// A record is a mark, the size of the kernel's frame, that frame, and a CRC-32 of all three.
const (
	markTraffic, markSent  = 0xCA, 0xCB
	recordHead, recordTail = 2, 4
	longestRecord          = recordHead + fdBytes + recordTail
)

func appendRecord(dst []byte, f Frame) []byte {
	start, mark := len(dst), byte(markTraffic)
	if f.Event == Sent {
		mark = markSent
	}
	dst = append(dst, mark, 0)
	dst = appendKernelFrame(dst, &f)
	dst[start+1] = byte(len(dst) - start - recordHead)
	return binary.LittleEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

func parseRecord(p []byte) (Frame, int) {
	if p[0] != markTraffic && p[0] != markSent {
		return Frame{}, bus.Noise
	}
	if len(p) > 1 && p[1] != classicBytes && p[1] != fdBytes {
		return Frame{}, bus.Noise
	}
	if len(p) < recordHead || len(p) < recordHead+int(p[1])+recordTail {
		return Frame{}, bus.Partial
	}
	end := recordHead + int(p[1])
	f, ok := parseKernelFrame(p[recordHead:end])
	if !ok || crc32.ChecksumIEEE(p[:end]) != binary.LittleEndian.Uint32(p[end:]) {
		return Frame{}, bus.Noise
	}
	if p[0] == markSent && f.Event == Traffic {
		f.Event = Sent
	}
	return f, end + recordTail
}
