package hal

import (
	"errors"
	"fmt"
	"time"
)

const (
	// MaxJoints bounds a robot's joints, so that State and Command need no heap.
	MaxJoints = 32
	// MaxFeet bounds a robot's feet.
	MaxFeet = 4
	// WatchdogTimeout is how long an armed device waits for a command before it damps by itself.
	WatchdogTimeout = 100 * time.Millisecond
)

// Robot is a device that is read and then written once per tick, from one goroutine.
// When a fault is cleared, that tick may write twice: Limp to disarm, and at once Damp.
// Every wait is bounded, and neither Read nor Write allocates while the link works.
type Robot interface {
	// Read fills in a fresh state, never a backlog. After an error the state means nothing.
	Read(*State) error
	// Write sends a command. It refuses one that is not finite.
	Write(*Command) error
	// Close releases the device. One that is still armed is told to damp.
	Close() error
}

// Errors of Read and Write. Any other error counts as ErrTimeout does.
var (
	// ErrTimeout means that this exchange failed and the next may work.
	ErrTimeout = errors.New("the robot did not answer in time")
	// ErrDisconnected means that the port is gone. The Robot reconnects by itself, disarmed.
	ErrDisconnected = errors.New("the robot is disconnected")
	// ErrReset is an ErrDisconnected that says more: the port is there, but the device behind it has restarted.
	ErrReset = fmt.Errorf("%w, since its device was reset", ErrDisconnected)
	// ErrNotFinite means that Write was given a NaN or an infinity, and sent none of it.
	ErrNotFinite = errors.New("the command is not finite")
)
