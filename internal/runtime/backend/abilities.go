package backend

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
)

// Abilities is what a robot's file tells of its devices, before any is opened.
type Abilities struct {
	// Motors says what they are, for messages.
	Motors string
	// Lacks are the signals that the motors cannot give. A device may turn out to lack more.
	Lacks hal.Signals
	// HidesSilence and HidesErrors say that the robot cannot report a motor that is silent, or one with an error.
	HidesSilence, HidesErrors bool
	// NoWatchdog says that some motors keep their last command if the host hangs or the cable comes out.
	NoWatchdog bool
	// Ceilings has one for each joint.
	Ceilings []Ceiling
}

// Ceiling is the largest gains that reach a joint's motor, at the joint. Zero is no limit.
type Ceiling struct {
	Kp, Kd float32
	// Refuses says that the device rejects a command beyond them, and damps. Otherwise the gains are cut.
	Refuses bool
	// Setting is where robot.yaml can raise them, or "".
	Setting string
}

// Abilities describes the devices of the robot d.
func (h *Hardware) Abilities(d *hal.Description) Abilities { return h.Backend.abilities(h, d) }

// What a bridge measures is known only once it answers.
func (b *Bridge) abilities(_ *Hardware, d *hal.Description) Abilities {
	a := Abilities{Motors: "motors behind a bridge"}
	config := bridge.Config{MaxKp: b.MaxKp, MaxKd: b.MaxKd}
	for i := range d.Joints {
		kp, kd := config.Ceilings(&d.Joints[i])
		a.Ceilings = append(a.Ceilings, Ceiling{
			Kp: kp, Kd: kd, Refuses: true, Setting: "max_kp and max_kd under hardware.bridge",
		})
	}
	return a
}

func (d *Direct) abilities(h *Hardware, _ *hal.Description) Abilities {
	a := Abilities{Ceilings: make([]Ceiling, len(h.Motors))}
	var types []string
	for i, b := range d.Buses {
		motors := motorsOn(i, h.Motors)
		traits := b.Protocol.driver(motors).Traits()
		a.NoWatchdog = a.NoWatchdog || b.Protocol.facts().noWatchdog
		a.Lacks |= (hal.HasTorque | hal.HasTemperature | hal.HasVoltage) &^ traits.Signals
		for place, ceiling := range traits.Ceilings {
			m := motors[place]
			square := m.Gear * m.Gear // a gear scales both the angle and the torque
			a.Ceilings[m.Joint] = Ceiling{Kp: ceiling.Kp * square, Kd: ceiling.Kd * square}
		}
		if !slices.Contains(types, b.Type) {
			types = append(types, b.Type)
		}
	}
	a.Motors = strings.Join(types, " and ") + " motors on direct buses"
	return a
}
