package backend

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/yamlfile"
)

// Motor is where a joint's motor is, and how the two are coupled.
type Motor struct {
	// Bus is an index into Hardware.BusNames, or the bus's number if they have no names.
	Bus int
	bus.Motor
}

// Traits describes one of the robot's motors.
func (h *Hardware) Traits(m Motor) Traits { return h.Backend.traits(h, m) }

// PositionOnly lists the joints, by index, that a command's gains and torque do not reach.
func (h *Hardware) PositionOnly() (joints []int) {
	for _, m := range h.Motors {
		if h.Traits(m).PositionOnly {
			joints = append(joints, m.Joint)
		}
	}
	return joints
}

// BusNames is nil if robot.yaml gives the buses by number.
func (h *Hardware) BusNames() []string { return h.Backend.busNames() }

// Address names a motor as robot.yaml does.
func (h *Hardware) Address(m Motor) string {
	if names := h.BusNames(); names != nil {
		return fmt.Sprintf("bus %s, id %d", names[m.Bus], m.ID)
	}
	return fmt.Sprintf("bus %d, id %d", m.Bus, m.ID)
}

// motorsOn lists the motors of one bus.
func motorsOn(index int, all []Motor) (motors []bus.Motor) {
	for _, m := range all {
		if m.Bus == index {
			motors = append(motors, m.Motor)
		}
	}
	return motors
}

// placeOnBus is a motor's index among those of its bus, which is how the bus's driver knows it.
func placeOnBus(m Motor, all []Motor) int { return len(motorsOn(m.Bus, all[:m.Joint])) }

// busFinder reads which bus a motor's entry names, and gives that bus's protocol.
type busFinder func(entry *yamlfile.Node) (int, Protocol)

// readMotors wants an entry for each joint by its full name, so that a program can rewrite one
// without touching the others.
func readMotors(section *yamlfile.Node, joints []string, busOf busFinder) (motors []Motor) {
	section.Keys(joints...)
	for joint, name := range joints {
		n := section.Get(name).Required()
		index, protocol := busOf(n)
		ownKeys := protocol.readMotor(n)
		n.Keys(append([]string{"bus", "id", "direction", "zero_rad", "gear"}, ownKeys...)...)
		direction := n.Get("direction").IntOr(-1, 1, 1)
		if direction == 0 {
			n.Get("direction").Fail("found 0, expected 1 or -1")
		}
		facts := protocol.facts()
		m := Motor{Bus: index, Motor: bus.Motor{
			Joint:     joint,
			ID:        n.Get("id").Int(facts.minID, facts.maxID),
			Reversed:  direction < 0,
			Gear:      float32(n.Get("gear").FloatIn(minGear, maxGear, facts.gear)),
			Zero:      float32(n.Get("zero_rad").FloatIn(-maxZero, maxZero, 0)),
			Reduction: readReduction(n),
		}}
		if twin := slices.IndexFunc(motors, func(o Motor) bool { return o.Bus == m.Bus && o.ID == m.ID }); twin >= 0 {
			n.Get("id").Fail("%s has id %d on this bus already", joints[twin], m.ID)
		}
		motors = append(motors, m)
	}
	return motors
}
