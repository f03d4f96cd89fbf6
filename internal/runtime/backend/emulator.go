package backend

import (
	"context"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
)

// Emulator is all of a robot's emulated devices. It belongs to the goroutine that calls them.
type Emulator struct {
	// Lines may have their Devices wrapped, before they are put on cables or served.
	Lines []EmulatedLine
	EmulatedMotors
	// Station is a factory robot, whose only line is NetworkLine and has no Device. It is nil for any other.
	Station port.Station
	// listen serves the lines in real time, in the way that the real robot is reached.
	listen func(lines []EmulatedLine, path string) (Listener, error)
}

// EmulatedLine is the far end of a line that Options.Dial is asked for.
type EmulatedLine struct {
	Name   string
	Baud   int
	Device port.Device
}

// EmulatedMotors lets a test disturb the motors and see what they do.
type EmulatedMotors interface {
	// Silence makes a joint's motor stop answering, or answer again. It still hears.
	Silence(joint int, silent bool)
	// Safe reports whether every motor is in its bus's safe state.
	Safe() bool
	// Drive is the most that any motor is doing. A servo with its torque off counts as damping.
	Drive() hal.Drive
	// Trips counts the watchdog's trips, and says how long after the last command the latest came.
	Trips() (int, time.Duration)
}

// Listener is an emulator that another process can open.
type Listener interface {
	// Path suits Options.Port, or for a factory robot Options.Network.
	Path() string
	// Run answers until ctx ends, and calls step at least every millisecond.
	Run(ctx context.Context, step func(now time.Duration)) error
	Close() error
}

// Emulate puts what the host talks to in front of a plant, whose joints are those of d.
func (h *Hardware) Emulate(d *hal.Description, plant hal.Robot) Emulator {
	return h.Backend.emulate(h, d, plant)
}

// Listen makes the emulator reachable at path. With an empty path it chooses one.
func (e *Emulator) Listen(path string) (Listener, error) { return e.listen(e.Lines, path) }
