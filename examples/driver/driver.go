package main

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
)

// Board is your hardware, as its maker's library gives it. Each call returns within a few milliseconds.
// The board must damp by itself when Drive is not called for 100 ms: no driver can, once its host has hung.
type Board interface {
	// Sense fills in the joints' angles and speeds, the orientation and the gyro.
	Sense(*hal.State) error
	// Drive makes each joint give kp·(position − angle) + kd·(velocity − speed) + torque.
	Drive(*hal.Command) error
	Close() error
}

// Driver is a hal.Robot. It decides when the board may be driven.
type Driver struct {
	board  Board
	joints int

	armed     bool
	latched   bool // it damps, whatever it is told, until it is armed again
	faults    hal.Faults
	lastDrive hal.Drive
	lastWrite time.Time

	// Commands that are kept here, so that a tick allocates nothing.
	safe, limp, damp hal.Command
}

// NewDriver starts disarmed.
func NewDriver(board Board, robot *hal.Description) *Driver {
	d := &Driver{board: board, joints: len(robot.Joints)}
	d.safe.Drive, d.damp.Drive = hal.Damp, hal.Damp
	for i, joint := range robot.Joints {
		d.safe.Kd[i] = joint.DampKd
	}
	return d
}

// watchdog notices that the board has damped by itself, so that a host which comes back does not jerk the robot.
func (d *Driver) watchdog() {
	if d.armed && time.Since(d.lastWrite) >= hal.WatchdogTimeout {
		d.armed, d.latched, d.faults = false, true, hal.FaultWatchdog
	}
}

// Read gives a fresh state. For optional signals, such as the voltage, it would also set s.Has.
func (d *Driver) Read(s *hal.State) error {
	d.watchdog()
	*s = hal.State{Armed: d.armed, Faults: d.faults}
	return d.board.Sense(s)
}

// Write passes on as much of a command as its drive, and the arming, allow.
func (d *Driver) Write(c *hal.Command) error {
	if !c.Finite(d.joints) {
		return hal.ErrNotFinite
	}
	d.watchdog()
	if c.Drive == hal.Limp {
		d.armed = false
	} else if c.Drive == hal.Active && d.lastDrive == hal.Limp {
		d.armed, d.latched, d.faults = true, false, 0
	}
	d.lastDrive, d.lastWrite = c.Drive, time.Now()

	switch {
	case d.latched, c.Drive == hal.Active && !d.armed:
		return d.board.Drive(&d.safe)
	case c.Drive == hal.Limp:
		return d.board.Drive(&d.limp)
	case c.Drive == hal.Damp:
		d.damp.Kd = c.Kd
		return d.board.Drive(&d.damp)
	}
	return d.board.Drive(c)
}

// Close leaves an armed robot damping.
func (d *Driver) Close() error {
	var err error
	if d.armed {
		err = d.board.Drive(&d.safe)
	}
	return errors.Join(err, d.board.Close())
}
