package gamepad

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

// Auto stands for the first gamepad that there is.
const Auto = "auto"

// retryPeriod is how often a missing gamepad is looked for: soon enough that plugging it in seems to act at once.
const retryPeriod = 250 * time.Millisecond

// ErrAbsent means that the gamepad is not plugged in.
var ErrAbsent = errors.New("no gamepad is plugged in")

// Follow listens to a gamepad through any number of unplugs, until stop, which waits for its last call of the
// listener. It waits for one that is absent, and fails only if the first try finds something else wrong.
func Follow(open func() (Device, error), layout Layout, listener Listener) (stop func(), _ error) {
	device, err := layout.admit(open)
	if errors.Is(err, ErrAbsent) {
		listener.Note(fmt.Sprintf("%v; waiting for it", err))
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	done := spawn.Go(func() {
		for {
			if err == nil {
				serve(ctx, device, &layout, listener)
			}
			select {
			case <-ctx.Done():
				return
			case <-time.After(retryPeriod):
			}
			// A new device is closed to us for a moment, until udev has set its group.
			wasRefused := errors.Is(err, errNoStop)
			device, err = layout.admit(open)
			if errors.Is(err, errNoStop) && !wasRefused {
				listener.Note(err.Error())
			}
		}
	})
	return func() {
		cancel()
		<-done
	}, nil
}

func serve(ctx context.Context, device Device, layout *Layout, listener Listener) {
	listener.Note("gamepad connected: " + device.Name())
	cancelClose := context.AfterFunc(ctx, func() { device.Close() })
	err := listen(device, nativeRecord, layout, listener)
	listener.Lost()
	if cancelClose() { // so it was the device that failed, and not ctx that ended
		device.Close()
		listener.Note(fmt.Sprintf("gamepad lost (%v); its command is zero until it is back", err))
	}
}
