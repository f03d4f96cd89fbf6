package conformance

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// baseOf sends a whole command, and keeps it.
func (b *bench) baseOf(payload []byte) (base wire.Base) {
	b.commandAt = b.clk.Now()
	b.send(wire.KindCommand, payload)
	base.Set(b.seq, payload)
	return base
}

// shortFrame encodes the next frame, and makes its command the base.
func (b *bench) shortFrame(base *wire.Base, whole []byte) []byte {
	short, _ := base.Shorten(nil, whole)
	frame := b.frame(wire.KindShort, short)
	base.Set(b.seq, whole)
	return frame
}

func (b *bench) sendShort(base *wire.Base, whole []byte) {
	b.commandAt = b.clk.Now()
	b.write(b.shortFrame(base, whole))
}

func shortCommands(b *bench) {
	b.arm()
	base := b.baseOf(b.payload(active, b.hold))
	for end := b.clk.Now() + latestTrip; b.err == nil && b.clk.Now() < end; {
		b.sendShort(&base, b.payload(active, b.hold))
		b.sleep(settleTime)
		b.poll("a short command")
	}
	b.expect("short commands for longer than the watchdog's timeout", true, 0, follows)
	for i := range b.robot.Joints {
		b.hold.Kd[i] /= 2
	}
	b.sendShort(&base, b.payload(active, b.hold))
	b.expect("a short command with a new kd", true, 0, follows)
	b.sendShort(&base, b.payload(limp, b.hold))
	b.expect("a short limp", false, 0, slack)
}

// shortLimits shows that a field counts whether it is sent or left out.
func shortLimits(b *bench) {
	b.begin(b.tightened(kp))
	stiff := b.hold
	stiff.Kp[len(b.robot.Joints)-1] = 2 * smallKp

	b.arm()
	base := b.baseOf(b.payload(active, b.hold))
	b.sendShort(&base, b.payload(active, stiff))
	b.step("a short command with a kp over the limit", active, false, hal.FaultCommand, selfDamps)

	b.arm()
	base = b.baseOf(b.payload(damp, stiff)) // which does not use kp
	b.sendShort(&base, b.payload(active, stiff))
	b.step("a short command that leaves out a kp over the limit", active, false, hal.FaultCommand, selfDamps)
}

func shortAfterALoss(b *bench) {
	b.expectCounted(badFrame{"a number that was skipped", func() []byte { b.seq++; return nil }})

	b.begin(b.robot)
	base := b.baseOf(b.payload(damp, b.hold))
	hold := b.hold
	b.begin(b.robot)
	b.expectCounted(badFrame{"a short command that rests on one of an earlier session", func() []byte {
		return b.shortFrame(&base, b.payload(damp, hold))
	}})

	b.arm()
	b.expectIgnored(badFrame{"a short limp that rests on a lost command", func() []byte {
		b.seq++
		base.Set(b.seq, b.payload(active, b.hold))
		return b.shortFrame(&base, b.payload(limp, b.hold))
	}})
	b.expectIgnored(badFrame{"a short limp that is a byte long", func() []byte {
		base = b.baseOf(b.payload(active, b.hold))
		short, _ := base.Shorten(nil, b.payload(limp, b.hold))
		return b.frame(wire.KindShort, append(short, 0))
	}})
}
