package session

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/loop"
)

// arrivals times each tick from the sensors' sample to the command's arrival at the device.
type arrivals struct {
	device port.Timed
	times  *loop.Latency
}

// timeArrivals does nothing for a device that cannot know when its commands arrive.
func (s *Session) timeArrivals() {
	if device, ok := s.Device.(port.Timed); ok {
		s.arrivals = &arrivals{device, loop.NewLatency()}
		s.Loop.Observers = append(s.Loop.Observers, s.arrivals)
	}
}

func (a *arrivals) Observe(t *loop.Tick) {
	if t.In.Link == control.LinkOK && !t.WriteFailed {
		a.times.Add(t.Delay + a.device.Transit())
	}
}
