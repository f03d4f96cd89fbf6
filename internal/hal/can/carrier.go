package can

import (
	"bytes"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Carriers are chosen by a bus's `carrier`.
var Carriers = []*Carrier{SocketCAN, Slcan, DamiaoUSB, RobStrideUSB, Fdcanusb}

// Carrier is one way to reach a CAN bus.
type Carrier struct {
	// Name is its word in robot.yaml.
	Name string
	// Baud is the usual rate of its serial port. An adapter with native USB ignores it.
	Baud int
	// Takes are the frames that it can carry.
	Takes Formats
	// ToBus is the bytes that the host writes, and ToHost those that it reads.
	ToBus, ToHost Codec
	// Reports says that it gives Sent and Error events. With any other, a bus that has failed is merely silent.
	Reports bool

	// start sets the adapter up, and startFD does so for FD frames as well.
	start, startFD string
	// burstFrames and burstBytes bound what is written before replies are awaited.
	burstFrames, burstBytes int
	adapter                 adapterModel
}

// Codec is one direction of a carrier's line. Neither function allocates.
type Codec struct {
	// Append adds the bytes of a frame that the carrier takes.
	Append func(dst []byte, f Frame) []byte
	// Parse reads the frame that starts p, which is not empty. It gives its size, bus.Partial or bus.Noise.
	Parse func(p []byte) (Frame, int)
}

// Split finds frames in a bus.Stream.
func (c Codec) Split(p []byte) int {
	_, size := c.Parse(p)
	return size
}

// Start is what to write before the first frame, and again if the adapter may have been reset.
func (c *Carrier) Start(formats Formats) string {
	if formats&FD != 0 {
		return c.startFD
	}
	return c.start
}

// Burst is how many frames of the size of f may be written before their replies are awaited.
func (c *Carrier) Burst(f Frame) int {
	if c.burstBytes == 0 {
		return c.burstFrames
	}
	return min(c.burstFrames, c.burstBytes/len(c.ToBus.Append(nil, f)))
}

// parseChatter finds one of an adapter's fixed lines. The frame's ID is its place in the list.
func parseChatter(p []byte, lines ...string) (Frame, int) {
	for i, line := range lines {
		if !bus.Starts(p, line) {
			continue
		}
		if len(p) < len(line) {
			return Frame{}, bus.Partial
		}
		return Frame{Event: Chatter, ID: uint32(i)}, len(line)
	}
	return Frame{}, bus.Noise
}

// cutLine gives the text up to the first of the ends, and its size with that end, or bus.Partial or bus.Noise.
func cutLine(p []byte, ends string, longest int) (line []byte, size int) {
	end := bytes.IndexAny(p[:min(len(p), longest)], ends)
	switch {
	case end >= 0:
		return p[:end], end + 1
	case len(p) < longest:
		return nil, bus.Partial
	}
	return nil, bus.Noise
}
