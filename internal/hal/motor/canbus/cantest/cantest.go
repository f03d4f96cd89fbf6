// Package cantest is what the tests of the CAN protocols share.
package cantest

import (
	"encoding/binary"
	"strconv"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
)

// ID is an identifier that JSON holds as hexadecimal.
type ID uint32

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	v, err := strconv.ParseUint(string(text), 16, 32)
	*id = ID(v)
	return err
}

// Frame makes one.
func Frame(id ID, formats can.Formats, data []byte) can.Frame {
	f := can.Frame{ID: uint32(id), Extended: formats&can.Extended != 0, FD: formats&can.FD != 0}
	f.Size = copy(f.Data[:], data)
	return f
}

// Carries checks that a codec makes these bytes of the frame, and the frame of the bytes.
func Carries(t *testing.T, c can.Codec, f can.Frame, bytes []byte) {
	t.Helper()
	bustest.Same(t, "the carrier's bytes", c.Append(nil, f), bytes)
	if got, size := c.Parse(bytes); got != f || size != len(bytes) {
		t.Errorf("%d bytes of %x read as %+v, want %+v", size, bytes, got, f)
	}
}

// Talk passes frames between a driver and its motors, with no time on the way.
type Talk struct {
	t     testing.TB
	link  *canbus.Link
	nodes []can.Node
}

// NewTalk joins them.
func NewTalk[N can.Node](driver canbus.Protocol, nodes []N) *Talk {
	talk := &Talk{link: canbus.NewLink(driver, len(nodes), can.SocketCAN)}
	for _, n := range nodes {
		talk.nodes = append(talk.nodes, n)
	}
	return talk
}

// Poll runs one, and gives what the driver sent.
func (t *Talk) Poll() []can.Frame {
	var r bus.Round
	t.link.Poll(&r, 0)
	return t.pass(&r)
}

// Command sends each motor the same target, and gives what the driver sent.
func (t *Talk) Command(drive hal.Drive, target bus.Target) []can.Frame {
	var r bus.Round
	targets := make([]bus.Target, len(t.nodes))
	for i := range targets {
		targets[i] = target
	}
	t.link.Command(&r, drive, targets)
	return t.pass(&r)
}

func (t *Talk) pass(r *bus.Round) (sent []can.Frame) {
	for _, record := range bustest.Frames(can.SocketCAN.ToBus.Split, r.Out, bus.MaxFrame) {
		f, _ := can.SocketCAN.ToBus.Parse(record)
		sent = append(sent, f)
		t.hear(f)
	}
	return sent
}

func (t *Talk) hear(f can.Frame) {
	for _, n := range t.nodes {
		if reply, ok := n.Hear(0, f); ok {
			t.decode(reply)
		}
	}
}

func (t *Talk) decode(f can.Frame) {
	i, r := t.link.Decode(can.SocketCAN.ToHost.Append(nil, f))
	if t.t == nil || i < 0 || r == nil {
		return
	}
	if i >= len(t.nodes) || !bustest.Plausible(r) {
		t.t.Errorf("%+v is motor %d with %+v", f, i, r)
	}
}

// Fuzz gives any frame to both ends of a bus of bustest.Motors, starting from what they say to each other.
func Fuzz[N can.Node](f *testing.F, driver func() canbus.Protocol, motors func([]*bus.Shaft) []N) {
	seeds := NewTalk(driver(), motors(bustest.Bench(f).Shafts(bustest.Motors)))
	add := func(frame can.Frame) {
		f.Add(append(binary.BigEndian.AppendUint32(nil, frame.ID), frame.Payload()...))
	}
	for range 3 {
		for _, frame := range append(seeds.Poll(), seeds.Command(hal.Active, bus.Target{Kp: 1})...) {
			add(frame)
			if reply, ok := seeds.nodes[0].Hear(0, frame); ok {
				add(reply)
			}
		}
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		if len(in) < 4 {
			return
		}
		d := driver()
		talk := NewTalk(d, motors(bustest.Bench(t).Shafts(bustest.Motors)))
		talk.t = t
		frame := Frame(ID(binary.BigEndian.Uint32(in)&can.MaxExtendedID), d.Frames().Formats, in[4:])
		frame.Extended = frame.Extended || frame.ID > can.MaxStandardID
		frame.Size = can.PaddedSize(frame.Size)
		for range 4 {
			talk.decode(frame)
			talk.hear(frame)
			for _, n := range talk.nodes {
				n.Tick(time.Millisecond)
			}
			talk.Poll()
			talk.Command(hal.Active, bus.Target{Kp: 1})
		}
	})
}
