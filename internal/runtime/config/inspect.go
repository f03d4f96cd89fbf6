package config

import (
	"fmt"
	"time"
)

// Address names a motor as robot.yaml does.
func (h *Hardware) Address(m Motor) string {
	if h.Bridge != nil {
		return fmt.Sprintf("bus %d, id %d", m.Bus, m.ID)
	}
	return fmt.Sprintf("bus %s, id %d", h.Buses[m.Bus].Name, m.ID)
}

// IdlePeriod is how often to talk to the robot when no policy says: at 50 Hz, or as its motors' timeouts need.
func (h *Hardware) IdlePeriod() time.Duration {
	period := 20 * time.Millisecond
	for _, b := range h.Buses {
		if b.CAN.Timeout > 0 {
			period = min(period, b.CAN.Timeout*4/5)
		}
	}
	return period
}
