package hil

import (
	"time"

	"github.com/trotrt/trot/internal/hal/can"
)

// busFaults is what the fault does to a CAN bus, or zero.
func (f *fault) busFaults() can.Faults {
	switch f.kind {
	case busOff:
		return can.BusOff
	case stalledQueue:
		return can.Stalled
	case secondProgram:
		return can.SecondProgram
	}
	return 0
}

// applyCANFaults gives each emulated CAN bus the faults that are on for it.
func (p *plant) applyCANFaults(now time.Duration) {
	for _, line := range p.rig.Lines {
		bus := line.CAN()
		if bus == nil {
			continue
		}
		applies := func(f *fault) bool { return f.busFaults() != 0 && (f.line == "" || f.line == line.Name) }
		var all can.Faults
		for _, f := range p.on(now, applies) {
			all |= f.busFaults()
		}
		bus.SetFaults(all)
	}
}
