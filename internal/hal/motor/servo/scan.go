package servo

import (
	"bytes"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// scanBytes bounds a request and its reply.
	scanBytes = 30
	// scanGap covers the longest reply delay and a USB frame, so that the next request does not run into a reply.
	scanGap = 2 * time.Millisecond
	// scanTail is beyond the 16 ms for which a USB adapter may hold the last reply.
	scanTail = 20 * time.Millisecond
)

// Scan reads the model number at every id, and gives those of the servos that answer. It writes nothing in them.
func Scan(conn port.Conn, clk clock.Clock, baud int, f Family, model Register, maxID int) (map[int]uint32, error) {
	params := appendLittle(nil, uint32(model.Address), f.AddressSize())
	params = appendLittle(params, uint32(model.Size), f.AddressSize())
	models := map[int]uint32{}
	take := func(frame []byte) {
		// Some adapters echo, and in some families a request looks like a reply.
		id, _, _ := f.Open(bytes.Clone(frame))
		if bytes.Equal(frame, f.Append(nil, id, Read, params)) {
			return
		}
		if id, _, data, ok := f.Reply(frame); ok && int(id) <= maxID && len(data) == model.Size {
			models[int(id)] = little(data)
		}
	}
	var stream bus.Stream
	hear := func(in []byte) { stream.Feed(in, f.Split, take) }
	for id := range maxID + 1 {
		err := port.Talk(conn, clk, f.Append(nil, byte(id), Read, params), port.WireTime(scanBytes, baud)+scanGap, hear)
		if err != nil {
			return nil, err
		}
	}
	return models, port.Talk(conn, clk, nil, scanTail, hear)
}
