package backend

import (
	"github.com/trotrt/trot/internal/hal/estop"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// openStop opens the emergency stop on a GPIO pin.
func openStop(o *opening, name string) (bus.Stop, error) {
	feed, err := o.feed(StopFeedLine, nil)
	switch {
	case err != nil:
		return nil, err
	case feed != nil:
		return feed, nil
	}
	return estop.Open(name)
}
