// Package interlock is the rule that only a change from Limp to Active arms a device.
//
// The rule has two halves, since they can sit at the two ends of a cable: a [Trigger] sees the change in the host's
// commands, and a [Latch] holds whether the device is armed. A driver with no device of ours behind it has both:
//
//	if trigger.Next(c.Drive) && healthy {
//		latch.Arm()
//	}
//	if !latch.Admit(c.Drive) {
//		c = &damping
//	}
package interlock

import "github.com/trotrt/trot/hal"

// Trigger finds the requests to arm in a series of commands. The zero value needs a Limp first.
type Trigger struct {
	limp bool // the last command was Limp
}

// Primed is the Trigger of a robot that was just opened, whose first command may arm it.
func Primed() Trigger { return Trigger{limp: true} }

// Next takes the drive of the next command, and reports whether that command asks to arm.
func (t *Trigger) Next(drive hal.Drive) bool {
	asks := t.limp && drive == hal.Active
	t.limp = drive == hal.Limp
	return asks
}

// Reset forgets the last command. A Limp from before a link was lost must not arm the device that comes back.
func (t *Trigger) Reset() { t.limp = false }

// Latch holds whether a device is armed. The zero value is disarmed, and has not tripped.
type Latch struct {
	armed   bool
	tripped bool // damping until armed again
	faults  hal.Faults
}

// Armed reports whether the device follows Active commands.
func (l *Latch) Armed() bool { return l.armed }

// Faults are those given to Trip since the device was last armed.
func (l *Latch) Faults() hal.Faults { return l.faults }

// Arm grants a Trigger's request. The caller has found nothing wrong with the device.
func (l *Latch) Arm() { *l = Latch{armed: true} }

// Trip disarms the device until the next Arm. The caller damps the motors.
func (l *Latch) Trip(faults hal.Faults) {
	l.armed, l.tripped = false, true
	l.faults |= faults
}

// Admit reports whether the motors may follow a command of this drive; if not, they must damp. Limp disarms.
// After a trip not even Limp is admitted, as it would drop a robot that is still sinking.
func (l *Latch) Admit(drive hal.Drive) bool {
	if drive == hal.Limp {
		l.armed = false
	}
	return !l.tripped && (l.armed || drive != hal.Active)
}

// Damping is the command that takes the place of one that is not admitted.
func Damping(d *hal.Description) hal.Command {
	c := hal.Command{Drive: hal.Damp}
	for i, j := range d.Joints {
		c.Kd[i] = j.DampKd
	}
	return c
}
