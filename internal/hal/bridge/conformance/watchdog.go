package conformance

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// margin allows for a device's clock, and for a state that is a few of its rounds old.
	margin = 10 * time.Millisecond
	// A trip must be reported between these times after the last command.
	earliestTrip = hal.WatchdogTimeout - margin
	latestTrip   = hal.WatchdogTimeout + margin
)

// watchdog leaves the line silent. Each bound is measured so that a stall of this computer cannot break it.
func watchdog(b *bench) {
	b.arm()
	b.command(active, b.hold)
	sent := b.commandAt
	b.poll("a command")
	b.sleep(sent + b.info.Watchdog - 2*margin - b.clk.Now())
	b.poll("a short silence")
	silence := b.clk.Now() - sent
	if !b.state.Armed && silence < b.info.Watchdog-margin && b.hardwareFault() == "" {
		b.failf("the device disarmed within %v of a command; its timeout is %v",
			silence.Round(time.Millisecond), b.info.Watchdog)
	}

	b.arm()
	b.command(active, b.hold)
	b.poll("a command")
	taken := b.clk.Now()
	b.watchMotorsTrip()
	b.sleep(taken + latestTrip - b.clk.Now())
	b.poll("a silence")
	if b.state.Armed {
		b.failf("the device is still armed after %v of silence; expected it to damp within %v",
			latestTrip, hal.WatchdogTimeout)
		b.neverTrips = b.failed()
	}
	b.expect("a silence", false, hal.FaultWatchdog, selfDamps)
	b.expectLatched("a silence", hal.FaultWatchdog)
	b.begin(b.robot)
	b.step("a silence, and then a new session", limp, false, hal.FaultWatchdog, selfDamps)
	b.arm()
}

// watchMotorsTrip holds emulated motors to the timeout itself, with no margin for a device's clock.
func (b *bench) watchMotorsTrip() {
	if b.motors == nil {
		return
	}
	size := wire.FrameSize(len(b.payload(active, b.hold)))
	arrived := b.commandAt + port.WireTime(size, b.baud())
	b.sleep(arrived + earliestTrip - b.clk.Now())
	b.expectMotors("90 ms of silence", follows)
	b.sleep(arrived + hal.WatchdogTimeout + port.TickPeriod - b.clk.Now())
	b.expectMotors("100 ms of silence", selfDamps)
}

func fedByCommands(b *bench) {
	b.arm()
	for _, drive := range []byte{active, damp} {
		for end := b.clk.Now() + latestTrip; b.err == nil && b.clk.Now() < end; {
			b.command(drive, b.hold)
			b.sleep(settleTime)
			b.poll("a command")
		}
		b.step("commands for longer than the watchdog's timeout", active, true, 0, follows)
	}
	b.command(limp, b.hold)
	b.step("limp, and then damp", damp, false, 0, damped)
	if b.err != nil {
		return
	}
	b.sleep(latestTrip)
	b.poll("a silence while disarmed")
	if b.state.Faults&hal.FaultWatchdog != 0 {
		b.failf("the watchdog tripped while the device was disarmed")
	}
}

func notFedByPolls(b *bench) {
	b.arm()
	b.expectUnfed(badFrame{"a poll", func() []byte { return nil }})
	b.neverTrips = b.neverTrips || b.failed()
}

func notFedByBadFrames(b *bench) {
	for _, bad := range b.malformed(active) {
		b.arm()
		b.expectUnfed(bad)
	}
}

// expectUnfed sends an armed device nothing but a bad frame and a poll, over and over, until it should have tripped.
func (b *bench) expectUnfed(bad badFrame) {
	if b.neverTrips {
		b.stop(unjudged("an earlier check of the watchdog has failed"))
	}
	b.command(active, b.hold)
	b.poll("a command")
	taken := b.clk.Now()
	for late := false; b.err == nil && !late; {
		b.sleep(settleTime)
		b.commandAt = b.clk.Now() // had it fed the watchdog, a stall would hide that
		late = b.commandAt-taken >= latestTrip
		b.write(bad.bytes())
		b.poll(bad.what)
	}
	switch {
	case b.state.Armed:
		b.failf("%v after the last sound command, the device is still armed; %s must not feed the watchdog",
			latestTrip, bad.what)
	case b.stalled:
		b.stop(errStalled)
	}
	b.expect(bad.what+" in place of each command", false, hal.FaultWatchdog, selfDamps)
}
