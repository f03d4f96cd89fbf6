package bus

import (
	"cmp"
	"fmt"

	"github.com/trotrt/trot/hal"
)

// LineFixes say what to do about each fault that a Watcher can give.
var LineFixes = map[hal.MotorStatus]string{
	hal.MotorBusOff: "look for a short, wrong termination or two motors with one id, " +
		"then set the interface down and up",
	hal.MotorQueueStalled: "check the motors' power and the cable, as a frame leaves only once a motor acknowledges it",
	hal.MotorContested:    "stop that program, or the computer that it runs on",
}

// Unheard reports whether a motor with this status gives no readings.
func Unheard(status hal.MotorStatus) bool {
	return status == hal.MotorSilent || status == hal.MotorBusOff || status == hal.MotorQueueStalled
}

// fault is the status that a fault of the whole line gives to a motor on it.
func (l *line) fault(silent bool) hal.MotorStatus {
	watcher, ok := l.Protocol.(Watcher)
	if !ok {
		return hal.MotorOK
	}
	status := watcher.LineFault()
	// A short stall is tolerated, as any lost reply is.
	if status == hal.MotorQueueStalled && !silent {
		return hal.MotorOK
	}
	return status
}

// faultError is nil unless the whole line has a fault.
func (l *line) faultError() error {
	status := l.fault(l.missed == All(len(l.motors)))
	if status == hal.MotorOK {
		return nil
	}
	return fmt.Errorf("bus %q: each motor is %v; %s", l.Name, status, LineFixes[status])
}

func (l *line) rate() string { return cmp.Or(l.traits.FixedRate, fmt.Sprintf("%d baud", l.Baud)) }
