package interlock

import (
	"testing"

	"github.com/trotrt/trot/hal"
)

func TestSequences(t *testing.T) {
	drives := map[rune]hal.Drive{'L': hal.Limp, 'D': hal.Damp, 'A': hal.Active}
	// In events, ! is a trip and ? a lost link. In motors, d is the device's own damping.
	for events, motors := range map[string]string{
		"AA":       "dd",
		"LAA":      "LAA",
		"LDA":      "LDd",
		"LADA":     "LADA",
		"LALDA":    "LALDd",
		"LA!ADLA":  "LAdddA",
		"LA!LDALA": "LAddddA",
		"L?ALA":    "LdLA",
	} {
		var trigger Trigger
		var latch Latch
		got := ""
		for _, event := range events {
			switch event {
			case '!':
				latch.Trip(0)
			case '?':
				trigger.Reset()
			default:
				if trigger.Next(drives[event]) {
					latch.Arm()
				}
				if !latch.Admit(drives[event]) {
					event = 'd'
				}
				got += string(event)
			}
		}
		if got != motors {
			t.Errorf("%s gives %s, want %s", events, got, motors)
		}
	}
}

func TestFaultsLastUntilArming(t *testing.T) {
	var latch Latch
	latch.Trip(hal.FaultWatchdog)
	latch.Trip(hal.FaultCommand)
	latch.Admit(hal.Limp)
	if latch.Faults() != hal.FaultWatchdog|hal.FaultCommand {
		t.Errorf("after two trips and a Limp the faults are %v", latch.Faults())
	}
	latch.Arm()
	if latch.Faults() != 0 || !latch.Armed() {
		t.Errorf("after arming: %+v", latch)
	}
}
