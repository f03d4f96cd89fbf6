package backend

import (
	"fmt"

	"periph.io/x/conn/v3/gpio/gpioreg"
	"periph.io/x/host/v3"

	"github.com/trotrt/trot/internal/hal/estop"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// openStop opens the emergency stop on a GPIO pin.
func openStop(o *opening, name string) (bus.Stop, error) {
	feed, err := o.feed(StopFeedLine, nil)
	if feed != nil {
		return feed, nil
	}
	if err == nil {
		_, err = host.Init()
	}
	if err != nil {
		return nil, err
	}
	pin := gpioreg.ByName(name)
	if pin == nil {
		return nil, fmt.Errorf("no pin %q is open to this user; give a name that `gpioinfo` lists, such as GPIO17, "+
			"and join the group that owns /dev/gpiochip0 (often gpio)", name)
	}
	return estop.Open(pin)
}
