package conformance

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

func hello(b *bench) {
	f, ok := b.askUntilAnswered(func() { b.send(wire.KindHello, nil) }, retryPeriod)
	switch {
	case !ok && b.heard:
		b.failf("the port sends bytes, but no sound frame with the hello's number; " +
			"check the baud rate, COBS and the CRC")
	case !ok:
		b.failf("nothing answered a hello in %v; check the power, the wiring and the baud rate", openTime)
	case f.Kind != wire.KindInfo || b.info.Decode(f.Payload) != nil:
		b.failf("a hello was answered with kind %02x and %d bytes, which is no info", byte(f.Kind), len(f.Payload))
	case b.info.Version != wire.Version:
		b.failf("the device speaks version %d; expected %d", b.info.Version, wire.Version)
	case b.info.Watchdog <= 0 || b.info.Watchdog > hal.WatchdogTimeout:
		b.failf("the device states a watchdog timeout of %v; expected %v", b.info.Watchdog, hal.WatchdogTimeout)
	default:
		b.query()
	}
}

func firstConfigure(b *bench) {
	b.unsuited = b.configure(b.robot)
	b.request = b.accept.Request
}

func soundState(b *bench) {
	b.firstState()
	s, n := &b.state, len(b.robot.Joints)
	if s.Has&^b.info.Signals != 0 {
		b.failf("the state has the signals %v, and the info only %v", s.Has, b.info.Signals)
	}
	if s.Armed {
		b.failf("the device is armed after a configure")
	}
	if b.hardwareFault() != "" {
		return // its readings then mean nothing
	}
	for _, v := range slices.Concat(s.Position[:n], s.Velocity[:n], s.Gyro[:]) {
		if !(math.Abs(float64(v)) <= math.MaxFloat32) {
			b.failf("a joint or the gyro reads %g, and no fault is reported", v)
		}
	}
	var squares float64
	for _, v := range s.Quaternion {
		squares += float64(v * v)
	}
	// This allows for an IMU that sends 16-bit numbers, many times over.
	if !(math.Abs(math.Sqrt(squares)-1) <= 0.02) {
		b.failf("the orientation is %v; expected a quaternion of length 1", s.Quaternion)
	}
}

func badConfigure(b *bench) {
	otherVersion, noJoints := *b.robot, *b.robot
	otherVersion.Version, noJoints.Joints = math.MaxUint8, nil
	whole := b.robot.Append(nil)
	for _, bad := range []struct {
		what    string
		payload []byte
	}{
		{"a configure of version 255", otherVersion.Append(nil)},
		{"a configure with no joints", noJoints.Append(nil)},
		{"a configure that is a byte short", whole[:len(whole)-1]},
	} {
		b.begin(b.robot)
		f := b.sendConfigure(bad.payload)
		if f.Kind != wire.KindRefusal || new(wire.Refusal).Decode(f.Payload) != nil {
			b.failf("%s was answered with kind %02x and %d bytes; expected a refusal",
				bad.what, byte(f.Kind), len(f.Payload))
		}
		b.expectNoSession(bad.what+" and a poll", wire.KindPoll, nil)
		b.expectNoSession(bad.what+" and a command", wire.KindCommand, b.payload(damp, b.hold))
	}
}

func (b *bench) expectNoSession(after string, kind wire.Kind, payload []byte) {
	if f := b.ask(after, kind, payload); f.Kind != wire.KindNoSession {
		b.failf("after %s, the answer is of kind %02x; expected 85, no session", after, byte(f.Kind))
	}
}

func configureDisarms(b *bench) {
	again := func() {
		b.stop(b.configure(b.robot))
		b.firstState()
	}
	b.arm()
	b.step("limp", limp, false, 0, slack)
	again()
	b.checkMotorsOnly("a configure while limp", selfDamps)
	b.step("a configure while disarmed, and limp", limp, false, 0, slack)

	b.arm()
	b.sendConfigure(nil)
	b.checkMotorsOnly("a refused configure while armed", selfDamps)
	again()
	b.expect("a refused configure while armed", false, 0, selfDamps)

	b.arm()
	again()
	b.expect("a configure while armed", false, 0, selfDamps)
	b.expectLatched("a configure while armed", 0)
}
