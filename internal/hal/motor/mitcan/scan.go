package mitcan

import (
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
)

// RollCallByCommand switches every motor off, which each answers. It is for the dialects that have no RollCall.
func (d Dialect) RollCallByCommand() *canbus.RollCall {
	return &canbus.RollCall{
		Formats: can.Standard, MinID: 1, MaxID: d.MaxID(),
		Ask: func(id int) can.Frame { return commandFrame(id, disable) },
		Answer: func(f can.Frame) int {
			if f == commandFrame(int(f.ID), disable) { // an echo
				return -1
			}
			return d.sender(&f)
		},
	}
}
