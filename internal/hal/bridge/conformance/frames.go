package conformance

import (
	"bytes"
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// unknownKind is far from those that a later version might add.
const unknownKind wire.Kind = 0x55

// badFrame is bytes that a device must ignore.
type badFrame struct {
	what  string
	bytes func() []byte
}

// expectCounted sends bytes that must go unanswered and be counted as a link error.
func (b *bench) expectCounted(bad badFrame) {
	b.poll("a poll")
	before := b.state.LinkErrors
	b.write(bad.bytes())
	b.sleep(settleTime)
	b.poll(bad.what)
	if b.state.LinkErrors == before {
		b.failf("%s was not counted as a link error", bad.what)
	}
}

func garbage(b *bench) {
	b.expectCounted(badFrame{"noise", func() []byte { return []byte("\xff\x00noise") }})
	b.expectCounted(badFrame{"half a frame", func() []byte { return b.frame(wire.KindPoll, nil)[:5] }})
	b.expectCounted(badFrame{"a frame of an unknown kind", func() []byte { return b.frame(unknownKind, nil) }})

	// In pieces no longer than a command, so that a small receive buffer can keep up.
	for range 2 * wire.MaxFrame / 128 {
		b.write(bytes.Repeat([]byte{0xA5}, 128))
		b.sleep(2 * time.Millisecond)
	}
	b.poll("a run of bytes twice as long as any frame")

	for _, one := range b.frame(wire.KindPoll, nil) {
		b.write([]byte{one})
		b.sleep(time.Millisecond)
	}
	const slow = "a poll that came a byte at a time"
	b.decodeState(slow, b.reply(slow))
}

func badCRC(b *bench) {
	b.expectCounted(badFrame{"a poll with a wrong CRC", func() []byte { return damaged(b.frame(wire.KindPoll, nil)) }})
	b.expectCounted(badFrame{"a hello with a wrong CRC", func() []byte {
		return damaged(b.frame(wire.KindHello, nil))
	}})
}

func sequenceNumbers(b *bench) {
	b.poll("a poll")
	for _, behind := range []uint16{0, 1, math.MaxInt16 + 1} {
		b.write(wire.Frame{Kind: wire.KindPoll, Seq: b.seq - behind}.Append(nil))
		b.poll(fmt.Sprintf("a poll whose number is %d behind", behind))
	}
	for range 3 { // so that the numbers wrap
		b.seq += math.MaxInt16 - 1
		b.poll("a poll whose number is 32767 ahead")
	}
}

func repeatedCommand(b *bench) {
	b.arm()
	b.write(wire.Frame{Kind: wire.KindCommand, Seq: b.seq, Payload: b.payload(limp, b.hold)}.Append(nil))
	b.expect("a limp with a number that was taken before", true, 0, follows)

	b.command(active, b.hold)
	overtaken := b.frame(wire.KindCommand, b.payload(limp, b.hold))
	b.command(active, b.hold)
	b.write(overtaken)
	b.expect("a limp that a later command has overtaken", true, 0, follows)
}

// malformed are commands of a drive that would be sound, but for one thing.
func (b *bench) malformed(drive byte) []badFrame {
	sound := func() []byte { return b.payload(drive, b.hold) }
	return []badFrame{
		{"a command with a wrong CRC", func() []byte { return damaged(b.frame(wire.KindCommand, sound())) }},
		{"a command that is a byte short", func() []byte {
			payload := sound()
			return b.frame(wire.KindCommand, payload[:len(payload)-1])
		}},
		{"a command that is a byte long", func() []byte { return b.frame(wire.KindCommand, append(sound(), 0)) }},
		{"a command's payload in an unknown kind", func() []byte { return b.frame(unknownKind, sound()) }},
	}
}

// expectIgnored is for an armed device.
func (b *bench) expectIgnored(bad badFrame) {
	b.command(active, b.hold)
	b.expectCounted(bad)
	b.checkMotorsOnly(bad.what, follows)
	b.step(bad.what+", and a sound one", active, true, 0, follows)
}

func malformedCommand(b *bench) {
	b.arm()
	for _, bad := range b.malformed(limp) {
		b.expectIgnored(bad)
	}
}

func unknownDrive(b *bench) {
	for _, drive := range []byte{arm + 1, math.MaxUint8} {
		bad := badFrame{fmt.Sprintf("a command with drive %d", drive), func() []byte {
			return b.frame(wire.KindCommand, b.payload(drive, b.hold))
		}}
		b.arm()
		b.expectIgnored(bad)
		b.expectUnfed(bad)
	}
}
