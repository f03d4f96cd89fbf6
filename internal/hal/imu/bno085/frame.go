package bno085

// A frame on the UART is a flag, a protocol, the content, and a flag. It has no checksum.
const (
	flag       = 0x7E
	escape     = 0x7D
	escapedBit = 0x20

	// protocolRoom is the question of how many bytes the chip can take, and its answer.
	protocolRoom   = 0x00
	protocolPacket = 0x01
)

func appendFrame(p []byte, protocol byte, content []byte) []byte {
	p = append(p, flag, protocol)
	for _, b := range content {
		if b == flag || b == escape {
			p = append(p, escape)
			b ^= escapedBit
		}
		p = append(p, b)
	}
	return append(p, flag)
}

// deframer cuts bytes into frames. Every flag both ends one and starts one, so a lost flag costs two frames at most.
// The zero value waits for a flag.
type deframer struct {
	frame           [1 + maxPacket]byte
	n               int
	inside, escaped bool
}

// add gives the frame that a byte completes, if it does: the protocol and the content. It lasts until the next call.
func (d *deframer) add(b byte) (frame []byte) {
	switch {
	case b == flag:
		if d.inside && !d.escaped {
			frame = d.frame[:d.n]
		}
		d.n, d.inside, d.escaped = 0, true, false
	case d.n == len(d.frame):
		d.inside = false
	case b == escape:
		d.escaped = true
	default:
		if d.escaped {
			b ^= escapedBit
		}
		d.frame[d.n] = b
		d.escaped = false
		d.n++
	}
	return frame
}

// framedPacket gives a nil body unless the frame holds one whole packet. Its length is the only sign of a lost byte.
func framedPacket(frame []byte) (channel byte, body []byte) {
	if len(frame) <= 1+headerSize || frame[0] != protocolPacket {
		return 0, nil
	}
	packet := frame[1:]
	if int(le.Uint16(packet)) != len(packet) || packet[2] >= channels {
		return 0, nil
	}
	return packet[2], packet[headerSize:]
}

// framedRoom gives the bytes that the chip can take, or 0 if the frame is no such answer.
func framedRoom(frame []byte) int {
	if len(frame) != 3 || frame[0] != protocolRoom {
		return 0
	}
	return int(le.Uint16(frame[1:]))
}
