package config

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Motor is where a joint's motor is, and how the two are coupled.
type Motor struct {
	// Bus is an index into Hardware.Buses, or the number of one of the bridge's.
	Bus int
	bus.Motor
}

func (h *Hardware) readBridgeMotors(motors *yamlfile.Node, joints []string) {
	if motors.Present() {
		kind := &Bus{maxID: m8010.MaxID, gear: bridge.DefaultGear}
		h.readMotors(motors, joints, func(n *yamlfile.Node) (int, *Bus) { return n.Get("bus").Int(0, hal.MaxJoints-1), kind })
		return
	}
	for i, m := range bridge.DefaultMotors(len(joints)) {
		h.Motors = append(h.Motors, Motor{m.Bus, bus.Motor{Joint: i, ID: m.ID, Gear: m.Gear}})
	}
}

// readMotors wants an entry for each joint by its full name, so that a program can rewrite one without touching the others.
func (h *Hardware) readMotors(motors *yamlfile.Node, joints []string, busOf func(*yamlfile.Node) (int, *Bus)) {
	motors.Keys(joints...)
	for joint, name := range joints {
		n := motors.Get(name).Required()
		index, b := busOf(n)
		keys := []string{"bus", "id", "direction", "zero_rad", "gear"}
		if b.Type == MITCAN {
			keys = append(keys, "ranges")
			b.readRanges(n.Get("ranges"))
		}
		n.Keys(keys...)
		direction := n.Get("direction").IntOr(-1, 1, 1)
		if direction == 0 {
			n.Get("direction").Fail("found 0, expected 1 or -1")
		}
		m := Motor{index, bus.Motor{
			Joint: joint, ID: n.Get("id").Int(b.minID, b.maxID), Reversed: direction < 0,
			Gear: float32(n.Get("gear").FloatIn(0.01, 1000, b.gear)), Zero: float32(n.Get("zero_rad").FloatIn(-4*math.Pi, 4*math.Pi, 0)),
		}}
		if twin := slices.IndexFunc(h.Motors, func(o Motor) bool { return o.Bus == m.Bus && o.ID == m.ID }); twin >= 0 {
			n.Get("id").Fail("%s has id %d on this bus already", joints[twin], m.ID)
		}
		h.Motors = append(h.Motors, m)
	}
}
