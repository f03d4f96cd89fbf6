package conformance

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

func noArmingUnasked(b *bench) {
	faults := b.state.Faults & stickyFaults // of an earlier run
	b.step("drive 2", active, false, faults, selfDamps)
	b.command(limp, b.hold)
	b.step("limp, and then drive 2", active, false, faults, selfDamps)
	b.command(limp, b.hold)
	b.step("limp, and then drive 3 with the number that the accept gave", arm, false, faults, selfDamps)
}

func noArmingInAFault(b *bench) {
	fault := b.hardwareFault()
	if fault == "" {
		b.stop(unjudged("the device has no fault; to judge this, run again with the stop pressed or the motors off"))
		return
	}
	b.unarmable = unjudged("the device cannot be armed, as " + fault)
	b.command(limp, b.hold)
	b.request++
	b.command(arm, b.hold)
	b.sleep(lagTime)
	b.poll("a request to arm")
	if b.hardwareFault() == "" {
		b.unarmable = ""
		b.stop(unjudged("the device's fault ended during the check"))
	} else if b.state.Armed {
		b.failf("the device armed, though %s", fault)
	}
}

func arming(b *bench) {
	b.arm()
	b.step("drive 3 again", arm, true, 0, follows)
	b.step("drive 2", active, true, 0, follows)
	b.ask("a hello", wire.KindHello, nil)
	b.step("a hello while armed", active, true, 0, follows)
	b.command(damp, b.hold)
	b.checkMotorsOnly("damp while armed", damped)
	b.step("damp, and then drive 2", active, true, 0, follows)
	b.step("limp", limp, false, 0, slack)
	b.step("limp, and then drive 2", active, false, 0, selfDamps)
	b.step("damp while disarmed", damp, false, 0, damped)
}

func spentRequest(b *bench) {
	b.arm()
	b.command(limp, b.hold)
	b.step("limp, and then drive 3 with a spent number", arm, false, 0, selfDamps)
	b.begin(b.robot)
	if b.accept.Request != b.request {
		b.failf("the accept gives the request number %d; the last that was spent is %d", b.accept.Request, b.request)
	}
	b.step("a new session, and drive 3 with a spent number", arm, false, 0, selfDamps)
}

func requestNumbers(b *bench) {
	b.arm()
	b.request++
	b.step("limp with a new number", limp, false, 0, slack)
	b.step("drive 2 with a new number", active, false, 0, selfDamps)
	b.step("damp with a new number", damp, false, 0, damped)
	b.step("drive 3 after damp, with a number that only other drives have carried", arm, true, 0, follows)

	b.command(limp, b.hold)
	b.request -= 2
	b.step("drive 3 with a number below the last", arm, true, 0, follows)
	b.request += 3

	b.command(arm, position.beyond(b, b.firstLeg(), above))
	b.step("a request to arm that was beyond a limit, and its number again", arm, false, hal.FaultCommand, selfDamps)
}

func armedWhileDamping(b *bench) {
	b.arm()
	b.step("damp while armed", damp, true, 0, damped)
}
