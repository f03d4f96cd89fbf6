package socket

import (
	"fmt"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/promise"
)

func TestReleasedProtocol(t *testing.T) {
	c := newBench(t).dial()
	c.status() // holds what the server sends to the fields of Status
	today := slices.Concat(
		[]string{fmt.Sprint("protocol is ", Protocol)},
		promise.Fields[Request]("request"),
		promise.Fields[Status]("status"),
		promise.Values(t, "reply", c.ask(`{"op":"stop"}`)),
		promise.Values(t, "refusal", c.ask(`{"op":}`)),
	)
	for _, o := range operations {
		today = append(today, fmt.Sprintf("op %s: named %t, values %d, request %v", o.op, o.named, o.values, o.request))
	}
	for _, name := range linkNames {
		today = append(today, "status .link can be "+name)
	}
	promise.Keep(t, "socket", today)
}
