package m8010

import (
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// scanWait is beyond the 16 ms for which a USB adapter may hold a reply.
const scanWait = 20 * time.Millisecond

// ScanByCommand lists the ids that answer a command of no torque, so every motor goes limp. No request only reads.
func ScanByCommand(conn port.Conn, clk clock.Clock) (ids []int, _ error) {
	var stream bus.Stream
	hear := func(in []byte) {
		stream.Feed(in, splitReply, func(frame []byte) {
			id, _ := decodeReply(frame)
			ids = append(ids, id)
		})
	}
	for id := range MaxID + 1 {
		if err := port.Talk(conn, clk, appendCommand(nil, id, closedLoop, bus.Target{}), scanWait, hear); err != nil {
			return nil, err
		}
	}
	return ids, nil
}
