// Package haltest checks that a [hal.Robot] keeps the contract on which Trot's safety rules rely.
// Trot's own drivers and its simulator pass the same checks.
//
// Run it on a mock of your device, never on a robot: it arms the motors and sends them a pose at once.
package haltest

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
)

// Rig is a driver that was just opened, and the mock device behind it.
type Rig struct {
	// Robot is the driver under test. It is read and written every 20 ms, and then closed.
	Robot hal.Robot
	// Description gives the joints. Commands are within their limits, and use their stand and damping gains.
	Description *hal.Description
	// Motors returns what the mock's motors follow now. Drive must be filled in, and Position when that is Active.
	// It is called from the goroutine that called Check, also after the Robot is closed.
	Motors func() hal.Command
	// Sleep lets time pass, for a mock in virtual time. If it is nil, time.Sleep is used.
	Sleep func(time.Duration)
	// NoWatchdog leaves out the check of a host that falls silent. It is for simulators.
	NoWatchdog bool
}

// Check returns an error with a line for each of these rules that the robot breaks:
//
//   - Reading alone moves nothing, and gives finite numbers and a unit quaternion.
//   - Limp and then Active arms, and each joint gets its own target. Damp damps, and Limp disarms.
//   - Nothing else arms.
//   - Write refuses a command that is not finite with [hal.ErrNotFinite], and sends none of it.
//   - A host that was silent for longer than [hal.WatchdogTimeout] finds the robot disarmed, with
//     [hal.FaultWatchdog], until it arms it again.
//   - Close leaves an armed robot damping.
//
// It calls open once for each rule, for a healthy device that is disarmed. In real time it takes a few seconds, and a
// machine that stalls for [hal.WatchdogTimeout] can fail it. It does not measure waits or allocations.
func Check(open func() (Rig, error)) error {
	var broken []error
	for _, rule := range rules {
		rig, err := open()
		if err != nil {
			return errors.Join(append(broken, fmt.Errorf("cannot open the robot: %w", err))...)
		}
		if err := rig.validate(); err != nil {
			if rig.Robot != nil {
				err = errors.Join(err, rig.Robot.Close())
			}
			return err
		}
		h := newHost(rig)
		rule.check(h)
		h.close()
		if h.err != nil {
			broken = append(broken, fmt.Errorf("%s: %w", rule.name, h.err))
		}
	}
	return errors.Join(broken...)
}

func (r *Rig) validate() error {
	if r.Robot == nil || r.Description == nil || r.Motors == nil {
		return errors.New("a Rig needs a Robot, a Description and Motors")
	}
	if err := r.Description.Validate(); err != nil {
		return fmt.Errorf("the Rig's Description: %w", err)
	}
	return nil
}
