package can

import (
	"bytes"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Fdcanusb is mjbots' adapter, which starts on the bus at the right rates. It takes an identifier for an extended one
// only if it is too high to be standard, which suits moteus alone.
var Fdcanusb = &Carrier{
	Name: "fdcanusb", Baud: 8_000_000, Takes: FD, // that is about what full-speed USB carries
	ToBus:  Codec{appendFdcanusbSend, parseFdcanusbSend},
	ToHost: Codec{appendFdcanusbReceived, parseFdcanusbReceived},
	// The size of its buffer is not known, so few frames are in flight.
	burstFrames: 3,
	adapter:     adapterModel{buffer: 4 * fdcanusbLongest, queue: 32, answersFrame: fdcanusbOK},
}

const (
	fdcanusbSend, fdcanusbReceived = "can send ", "rcv "
	fdcanusbOK                     = "OK\r\n"
	// fdcanusbLongest has room for the most data, and for the flags after it.
	fdcanusbLongest = 2*MaxSize + 48
)

func appendFdcanusbSend(dst []byte, f Frame) []byte {
	dst = append(dst, fdcanusbSend...)
	dst = appendFdcanusb(dst, &f)
	return append(dst, " BF\n"...)
}

func appendFdcanusbReceived(dst []byte, f Frame) []byte {
	dst = append(dst, fdcanusbReceived...)
	dst = appendFdcanusb(dst, &f)
	return append(dst, " B F\r\n"...)
}

func appendFdcanusb(dst []byte, f *Frame) []byte {
	width := 4
	if f.ID > 0xFFFF {
		width = 8
	}
	dst = appendNumber(dst, f.ID, width, lowerDigits)
	return appendData(append(dst, ' '), f.Payload())
}

func parseFdcanusbSend(p []byte) (Frame, int) { return parseFdcanusb(p, fdcanusbSend) }

// parseFdcanusbReceived knows the lines that say nothing, so that they do not count as damage.
func parseFdcanusbReceived(p []byte) (Frame, int) {
	if f, size := parseChatter(p, "OK", "\r", "\n"); size != bus.Noise {
		return f, size
	}
	return parseFdcanusb(p, fdcanusbReceived)
}

func parseFdcanusb(p []byte, verb string) (Frame, int) {
	if !bus.Starts(p, verb) {
		return Frame{}, bus.Noise
	}
	line, size := cutLine(p, "\r\n", fdcanusbLongest)
	if size <= 0 {
		return Frame{}, size
	}
	id, rest, _ := bytes.Cut(line[len(verb):], []byte{' '})
	data, flags, _ := bytes.Cut(rest, []byte{' '})
	number, ok := parseNumber(id)
	f := Frame{ID: number, Extended: number > MaxStandardID, FD: true}
	// A line that lost its end runs on into the next.
	joined := bytes.Contains(flags, []byte(verb))
	if !ok || joined || !f.parseData(data) || !f.valid() {
		return Frame{}, bus.Noise
	}
	return f, size
}
