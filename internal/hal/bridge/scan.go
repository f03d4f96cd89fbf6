package bridge

import (
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// greetings is how often Greet tries. A device that was left at a raised rate answers only the third hello.
const greetings = 3

// Greet asks whether a bridge is on the line, with the hello that changes nothing on it. The Info is nil if none is.
func Greet(conn port.Conn, clk clock.Clock) (found *wire.Info, err error) {
	var parser wire.Parser
	hear := func(in []byte) {
		for _, b := range in {
			var info wire.Info
			if f, ok := parser.Feed(b); ok && f.Kind == wire.KindInfo && info.Decode(f.Payload) == nil {
				found = &info
			}
		}
	}
	hello := wire.Frame{Kind: wire.KindHello, Seq: 1}.Append(nil)
	for i := 0; i < greetings && found == nil && err == nil; i++ {
		err = port.Talk(conn, clk, hello, retryPeriod, hear)
	}
	return found, err
}
