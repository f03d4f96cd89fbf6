package can

import (
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// Node is an emulated device on a bus. Each method reports whether it has a frame to send.
type Node interface {
	// Hear takes every frame that the host, or another program, has sent.
	Hear(now time.Duration, f Frame) (Frame, bool)
	// Tick is called about once per port.TickPeriod.
	Tick(now time.Duration) (Frame, bool)
}

// adapterModel is how a carrier's emulator behaves.
type adapterModel struct {
	// buffer is the bytes that it takes at once, or zero for any. It drops the rest without a sign.
	buffer int
	// queue is the frames that it holds for a stalled controller. It drops newer ones.
	queue int
	// startsClosed says that it needs slcan's commands.
	startsClosed bool
	// answersChatter and answersFrame are what it says to each.
	answersChatter, answersFrame string
}

// Faults is a set of things that are wrong with an emulated bus.
type Faults uint8

// The faults.
const (
	// BusOff has the host's controller leave the bus: what it held is lost, and so is all that it is given.
	BusOff Faults = 1 << iota
	// Stalled keeps the host's frames in their queue. When it ends they all go out, however old.
	Stalled
	// SecondProgram sends every frame of the host's once more, as another copy of it would.
	SecondProgram
)

// Emulator is a carrier's adapter and the bus behind it. It implements port.Device and port.Paced.
type Emulator struct {
	Nodes []Node

	carrier *Carrier
	stream  bus.Stream
	channel slcanChannel
	wire    wire
	faults  Faults
	wasOff  bool // as the host was last told

	ticked  time.Duration
	burstAt time.Duration
	burst   int // the bytes taken at that time
}

// NewEmulator puts up to hal.MaxJoints nodes on a bus.
func NewEmulator[N Node](carrier *Carrier, nodes []N) *Emulator {
	e := &Emulator{carrier: carrier, wire: newWire()}
	for _, n := range nodes {
		e.Nodes = append(e.Nodes, n)
	}
	return e
}

// SetFaults takes effect from the last tick on.
func (e *Emulator) SetFaults(faults Faults) {
	if faults == e.faults {
		return
	}
	e.faults = faults
	e.wire.holdHost(faults&Stalled != 0, e.ticked)
	if faults&BusOff != 0 {
		e.wire.dropHost()
	}
}

// Receive implements port.Device.
func (e *Emulator) Receive(now time.Duration, in, reply []byte) []byte {
	arrival := now
	if now-e.ticked > 2*port.TickPeriod {
		arrival = e.ticked // it piled up while the emulator itself was held up, and did not come at once
	} else {
		in = e.buffer(now, in)
	}
	reply = e.advance(now, arrival, reply)
	e.stream.Feed(in, e.carrier.ToBus.Split, func(packet []byte) {
		f, _ := e.carrier.ToBus.Parse(packet)
		reply = e.take(arrival, &f, reply)
		reply = e.advance(now, now, reply)
	})
	return e.advance(now, now, reply)
}

// buffer is the part of in that the adapter has room for.
func (e *Emulator) buffer(now time.Duration, in []byte) []byte {
	size := e.carrier.adapter.buffer
	if size == 0 {
		return in
	}
	if now != e.burstAt {
		e.burstAt, e.burst = now, 0
	}
	in = in[:min(len(in), size-e.burst)]
	e.burst += len(in)
	return in
}

// take acts on one packet from the host.
func (e *Emulator) take(at time.Duration, f *Frame, reply []byte) []byte {
	model := &e.carrier.adapter
	if f.Event == Chatter && model.startsClosed {
		e.channel.obey(f)
	}
	if f.Event != Traffic {
		return append(reply, model.answersChatter...)
	}
	if e.onBus(f) && e.wire.queued(fromHost) < model.queue {
		e.wire.offer(f, fromHost, at)
	}
	return append(reply, model.answersFrame...)
}

// onBus reports whether the adapter can send and receive such a frame now.
func (e *Emulator) onBus(f *Frame) bool {
	return e.faults&BusOff == 0 && (!e.carrier.adapter.startsClosed || e.channel.carries(f))
}

// Tick implements port.Device.
func (e *Emulator) Tick(now time.Duration, out []byte) []byte {
	e.ticked = now
	out = e.reportState(out)
	out = e.advance(now, now, out)
	for i, n := range e.Nodes {
		if f, ok := n.Tick(now); ok {
			e.wire.offer(&f, firstNode+i, now)
		}
	}
	return out
}

func (e *Emulator) reportState(out []byte) []byte {
	off := e.faults&BusOff != 0
	if off == e.wasOff || !e.carrier.Reports {
		return out
	}
	e.wasOff = off
	report := Frame{Event: Error, ID: errorRestarted, Size: maxClassicSize}
	if off {
		report.ID = errorBusOff
	}
	return e.carrier.ToHost.Append(out, report)
}

// Due implements port.Paced.
func (e *Emulator) Due() time.Duration { return e.wire.due() }

// nodeDelay is how long a node takes to have its answer ready. No maker states it.
const nodeDelay = 50 * time.Microsecond

// advance delivers every frame that has crossed the bus by a time, which is now at the latest.
func (e *Emulator) advance(now, until time.Duration, out []byte) []byte {
	for {
		t, ok := e.wire.next(until)
		if !ok {
			return out
		}
		out = e.tellHost(&t, out)
		if t.sender >= firstNode {
			continue
		}
		for i, n := range e.Nodes {
			if answer, ok := n.Hear(now, t.Frame); ok {
				e.wire.offer(&answer, firstNode+i, t.at+nodeDelay)
			}
		}
		if t.sender == fromHost && e.faults&SecondProgram != 0 {
			e.wire.offer(&t.Frame, fromSecondProgram, t.at)
		}
	}
}

func (e *Emulator) tellHost(t *transmission, out []byte) []byte {
	f := t.Frame
	if t.sender == fromHost {
		f.Event = Sent
	}
	if !e.onBus(&f) || f.Event == Sent && !e.carrier.Reports {
		return out
	}
	return e.carrier.ToHost.Append(out, f)
}
