package backend

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
)

// PlaceWheels is for a file that lists no motors. Behind a bridge, it puts each wheel on its leg's bus.
func (h *Hardware) PlaceWheels(joints []hal.Joint) {
	if _, isBridge := h.Backend.(*Bridge); !isBridge || len(h.Motors) != len(joints) {
		return
	}
	for i, m := range bridge.UsualMotors(joints) {
		h.Motors[i].Bus, h.Motors[i].ID = m.Bus, m.ID
	}
}

// Freedom is what a joint's motor makes of a command that asks for a speed or a torque.
type Freedom struct {
	// Speed and Torque are the most that can be sent, at the joint. Zero is no limit.
	Speed, Torque float32
	// Unwatched says that nothing ends the command if this computer hangs or the cable comes out.
	Unwatched bool
}

// Freedom describes the motor of a joint, which must not be among PositionOnly.
// A bridge and a factory robot carry whatever is within the joint's limits, and have watchdogs.
func (h *Hardware) Freedom(joint int) Freedom {
	direct, isDirect := h.Backend.(*Direct)
	if !isDirect {
		return Freedom{}
	}
	m := h.Motors[joint]
	protocol := direct.Buses[m.Bus].Protocol
	driver := protocol.driver(motorsOn(m.Bus, h.Motors))
	ceiling := driver.Traits().Ceilings[placeOnBus(m, h.Motors)]
	unwatched := protocol.facts().timeout == 0
	return Freedom{Speed: ceiling.Velocity / m.Gear, Torque: ceiling.Torque * m.Gear, Unwatched: unwatched}
}
