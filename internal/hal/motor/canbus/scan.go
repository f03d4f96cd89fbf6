package canbus

import (
	"errors"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// RollCall is how a protocol asks who is on a bus, with a request that moves nothing and changes nothing.
type RollCall struct {
	// Formats are the frames that it needs. A classic node takes an FD frame for an error, and destroys it.
	Formats      can.Formats
	MinID, MaxID int
	// Ask is the request to one id.
	Ask func(id int) can.Frame
	// Answer gives the id of the motor that answered with f, or -1.
	Answer func(f can.Frame) int
}

// scanWait is how long a burst's answers are waited for: beyond the 16 ms for which a USB adapter may hold them.
const scanWait = 20 * time.Millisecond

// Scan lists the ids that answer, in order. The carrier must take the roll call's frames.
// It takes 20 ms for each burst, and so under a second. Its only error is hal.ErrDisconnected.
func Scan(conn port.Conn, clk clock.Clock, carrier *can.Carrier, call RollCall) ([]int, error) {
	var found []int
	var stream bus.Stream
	take := func(packet []byte) {
		f, _ := carrier.ToHost.Parse(packet)
		if id := call.Answer(f); f.Event == can.Traffic && id >= call.MinID && id <= call.MaxID {
			found = append(found, id)
		}
	}
	out, in := []byte(carrier.Start(call.Formats)), make([]byte, bus.MaxFrame)
	burst := carrier.Burst(call.Ask(call.MaxID))
	for first := call.MinID; first <= call.MaxID; first += burst {
		for id := first; id < first+burst && id <= call.MaxID; id++ {
			out = carrier.ToBus.Append(out, call.Ask(id))
		}
		deadline := clk.Now() + scanWait
		err := conn.Write(out, deadline)
		for !errors.Is(err, hal.ErrDisconnected) && clk.Now() < deadline {
			var n int
			n, err = conn.Read(in, deadline)
			stream.Feed(in[:n], carrier.ToHost.Split, take)
		}
		if errors.Is(err, hal.ErrDisconnected) {
			return nil, err
		}
		out = out[:0]
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}
