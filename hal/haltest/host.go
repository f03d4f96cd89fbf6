package haltest

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
)

const (
	// period is that of most policies.
	period = 20 * time.Millisecond
	// patience is how many ticks a change may take to show: as long as the controller waits for arming.
	patience = 10
	// watch is how many ticks something must last: longer than a device's watchdog.
	watch = 8
)

var driveNames = map[hal.Drive]string{hal.Limp: "Limp", hal.Damp: "Damp", hal.Active: "Active"}

// host drives a Rig as the control loop would. After its first failure, its ticks do nothing.
type host struct {
	Rig
	state  hal.State
	closed bool
	err    error
}

func newHost(rig Rig) *host {
	if rig.Sleep == nil {
		rig.Sleep = time.Sleep
	}
	return &host{Rig: rig}
}

func (h *host) failf(format string, args ...any) {
	if h.err == nil {
		h.err = fmt.Errorf(format, args...)
	}
}

// command gives each joint a different target, so that two that are swapped show.
func (h *host) command(drive hal.Drive) *hal.Command {
	c := &hal.Command{Drive: drive}
	for i, j := range h.Description.Joints {
		switch drive {
		case hal.Active:
			share := 0.4 + 0.2*float32(i)/float32(len(h.Description.Joints))
			c.Position[i] = j.Min + share*(j.Max-j.Min)
			c.Kp[i], c.Kd[i] = j.StandKp, j.StandKd
		case hal.Damp:
			c.Kd[i] = j.DampKd
		}
	}
	return c
}

// read tries again after a timeout, since the next exchange may work.
func (h *host) read() {
	err := h.Robot.Read(&h.state)
	for tries := 1; errors.Is(err, hal.ErrTimeout) && tries < 3; tries++ {
		err = h.Robot.Read(&h.state)
	}
	if err != nil {
		h.failf("Read failed: %w", err)
	}
}

func (h *host) tick(drive hal.Drive) {
	if h.err != nil {
		return
	}
	h.read()
	if err := h.Robot.Write(h.command(drive)); err != nil {
		h.failf("Write of %s failed: %w", driveNames[drive], err)
	}
	h.Sleep(period)
}

// until sends drive until the condition holds.
func (h *host) until(drive hal.Drive, want string, holds func() bool) {
	for range patience {
		h.tick(drive)
		if h.err != nil || holds() {
			return
		}
	}
	h.failf("after %v of %s, %s; want %s", patience*period, driveNames[drive], h.found(), want)
}

// throughout sends drive for a while, and the condition must hold after every tick.
func (h *host) throughout(drive hal.Drive, want string, holds func() bool) {
	for range watch {
		h.tick(drive)
		if !holds() {
			h.failf("during %s, %s; want %s", driveNames[drive], h.found(), want)
		}
	}
}

func (h *host) found() string {
	return fmt.Sprintf("Armed is %t, the faults are %v and the motors are %s",
		h.state.Armed, h.state.Faults, driveNames[h.Motors().Drive])
}

func (h *host) following() bool {
	return h.state.Armed && h.state.Faults == 0 && h.Motors().Drive == hal.Active
}

func (h *host) disarmed() bool { return !h.state.Armed && h.Motors().Drive != hal.Active }

func (h *host) damping() bool { return h.Motors().Drive == hal.Damp }

func (h *host) arm() {
	h.until(hal.Limp, "it disarmed", h.disarmed)
	h.until(hal.Active, "it armed, with no fault", h.following)
}

func (h *host) close() {
	if h.closed {
		return
	}
	h.closed = true
	if err := h.Robot.Close(); err != nil {
		h.failf("Close failed: %w", err)
	}
}
