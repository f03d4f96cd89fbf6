package promise

import (
	"fmt"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

// Logs and the wire store these numbers, and users' programs read the names.
func TestReleasedCodes(t *testing.T) {
	var today []string
	add := func(kind string, number int, name any) {
		if text := fmt.Sprint(name); text != "unknown" && text != "" {
			today = append(today, fmt.Sprintf("%s %02d: %s", kind, number, text))
		}
	}
	for n := range 256 {
		add("fault", n, control.FaultCode(n))
		add("mode", n, control.Mode(n))
		add("request", n, control.Request(n))
	}
	for n := range hal.MotorOther + 1 {
		add("motor_status", int(n), n)
	}
	for bit := range 16 {
		for _, name := range control.Rules(1 << bit).Names() {
			add("rule_bit", bit, name)
		}
		if faults := hal.Faults(1 << bit); faults.String() != "none" {
			add("device_fault_bit", bit, faults)
		}
		if signals := hal.Signals(1 << bit); signals.String() != "none" {
			add("signal_bit", bit, signals)
		}
	}
	Keep(t, "codes", today)
}
