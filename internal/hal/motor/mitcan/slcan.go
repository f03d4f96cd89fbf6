package mitcan

import (
	"bytes"
	"encoding/hex"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// startAdapter closes the channel, sets 1 Mbit/s and opens it. Some adapters acknowledge nothing.
	startAdapter = "C\rS8\rO\r"
	// lineSize is a frame of eight bytes as text, and maxLine one with a timestamp.
	lineSize, maxLine = 22, 26

	hexDigits = "0123456789ABCDEF"
)

// frame is a CAN frame with an 11-bit identifier.
type frame struct {
	id, size int
	data     [8]byte
}

func (f *frame) append(dst []byte) []byte {
	dst = append(dst, 't', hexDigits[f.id>>8&7], hexDigits[f.id>>4&15], hexDigits[f.id&15], hexDigits[f.size])
	for _, b := range f.data[:f.size] {
		dst = append(dst, hexDigits[b>>4], hexDigits[b&15])
	}
	return append(dst, '\r')
}

// decode reads a line that starts with 't' and ends with its carriage return.
func (f *frame) decode(line []byte) bool {
	// The identifier's three digits and the size's one make two bytes.
	var head [2]byte
	if len(line) < 6 || !fromHex(head[:], line[1:5]) {
		return false
	}
	*f = frame{id: int(head[0])<<4 | int(head[1]>>4), size: int(head[1] & 15)}
	stamp := len(line) - 6 - 2*f.size
	return f.id <= 0x7FF && f.size <= 8 && (stamp == 0 || stamp == 4) && fromHex(f.data[:], line[5:][:2*f.size])
}

func fromHex(dst, text []byte) bool {
	_, err := hex.Decode(dst, text)
	return err == nil
}

// splitFrame skips all but standard frames. No other line holds a 't'.
func splitFrame(p []byte) int {
	if p[0] != 't' {
		return bus.Noise
	}
	end := bytes.IndexByte(p[:min(len(p), maxLine)], '\r')
	if end < 0 && len(p) < maxLine {
		return bus.Partial
	}
	if f := (frame{}); end < 0 || !f.decode(p[:end+1]) {
		return bus.Noise
	}
	return end + 1
}
