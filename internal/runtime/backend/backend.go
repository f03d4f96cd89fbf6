package backend

import (
	"time"

	"github.com/trotrt/trot/hal"
)

// Backend is one way to reach a robot's motors and sensors, with its settings.
type Backend interface {
	// lines lists its serial lines, if it has any. baud is Options.Baud.
	lines(baud int) []Line
	// open connects, and waits for the first state.
	open(o *opening) (hal.Robot, error)
	// emulate puts what open talks to in front of a plant.
	emulate(h *Hardware, d *hal.Description, plant hal.Robot) Emulator
	// examine checks the way to the robot before it is opened. A failed check named "port" keeps it closed.
	examine(o *opening, e Examiner)
	// advice is for the faults that show once the robot is open.
	advice() Advice
	// traits describes one of h's motors.
	traits(h *Hardware, m Motor) Traits
	// abilities says what the devices can take and give.
	abilities(h *Hardware, d *hal.Description) Abilities
	// busNames is nil if robot.yaml gives the buses by number.
	busNames() []string
	// idlePeriod is the longest period that suits the motors, up to the usual one.
	idlePeriod(usual time.Duration) time.Duration
	// behindBridge is what Trot's firmware drives, or nil if the robot does not run it.
	behindBridge(h *Hardware) *Direct
}

// Examiner takes the findings of `trot doctor`.
type Examiner interface {
	OK(check, format string, args ...any)
	Fail(check, fix, format string, args ...any)
	// FailWith takes a driver's message, which ends in its fix.
	FailWith(check, message string)
	// Setting is the first word of a file such as sys/class/net/eth0/operstate, or "".
	Setting(file string) string
}

// Advice is what `trot doctor` tells the owner of such a robot to do.
type Advice struct {
	// OpenStop is for a stop circuit that is open.
	OpenStop string
	// DeafStop is for a press that is not seen. It is empty if the pin cannot float, and needs no trial.
	DeafStop string
	// NoStop is empty if the robot has a stop circuit.
	NoStop string
	// SilentIMU is for an IMU that gives no new samples.
	SilentIMU string
}

const checkTheIMU = "check its power, its wiring, and its settings under hardware.imu"

// Traits is what checking and calibrating must know of a motor.
type Traits struct {
	// PositionOnly says that the motor is sent the target angle alone: no gains, speed or torque.
	PositionOnly bool
	// LosesTurns says that the motor forgets its whole turns when its power is cut.
	LosesTurns bool
	// Reduction is that of the motor's model, which holds where the file gives none. It may be zero.
	Reduction float32
	// Wraps says that a limp motor's readings stay within one turn, and jump at its ends.
	Wraps bool
	// IfSilent, if not empty, is one more thing to check when no motor on its bus answers.
	IfSilent string
	// Scale is the setting in robot.yaml that its positions are multiplied by, or 1 if there is none.
	Scale float64
}
