// Package canbus joins any CAN motor's protocol to any carrier that takes its frames.
//
// A [Protocol] deals in frames alone. A [Link] makes a bus.Protocol of it: it sends the frames in bursts that the
// carrier can hold, keeps commands out of a queue that may have stalled, and names what is wrong with the bus.
// [Scan] finds the motors on a bus, by a protocol's [RollCall].
package canbus

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Protocol is bus.Protocol for CAN motors. It may also be a bus.Noticer or a bus.Limiter.
type Protocol interface {
	bus.Repeater
	bus.Inspector
	bus.Clearer
	// Traits has in Turnaround the time of a command and its reply on the CAN wires.
	Traits() bus.Traits
	Frames() Frames
	Poll(r *Round)
	Command(r *Round, drive hal.Drive, targets []bus.Target)
	// Probe is a frame that the motor answers. If the protocol has one that is harmless however late, it is that.
	Probe(motor int) can.Frame
	// IsCommand reports whether a frame from the bus tells one of the motors what to do.
	IsCommand(f can.Frame) bool
	Decode(f can.Frame) (motor int, reading *bus.Reading)
}

// Frames describes a Protocol's traffic.
type Frames struct {
	Formats can.Formats
	// Poll, Command and Reply are as long as the longest of their kind.
	Poll, Command, Reply can.Frame
	// Filters pass all that goes to the motors and comes from them.
	Filters []can.Filter
}

// Round takes the frames of a bus.Round, and groups them into exchanges.
type Round struct {
	out       *bus.Round
	carrier   *can.Carrier
	burstSize int
	replySize int

	burst bus.Set // the motors in the exchange that is being planned
	count int
	total int // frames in the whole round
}

// Send adds a frame that draws one reply from the motor.
func (r *Round) Send(motor int, f can.Frame) {
	if r.count == r.burstSize || r.burst.Has(motor) {
		r.endBurst()
	}
	r.out.Out = r.carrier.ToBus.Append(r.out.Out, f)
	r.burst |= 1 << motor
	r.count++
	r.total++
}

func (r *Round) endBurst() {
	if r.count > 0 {
		r.out.Expect(r.burst, r.replySize)
	}
	r.burst, r.count = 0, 0
}
