package conformance

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// The drives, as on the wire.
const (
	limp byte = iota
	damp
	active
	arm
)

const (
	// settleTime lets a command reach the motors and the state: two rounds of a 2 ms loop, and the wire.
	settleTime = 5 * time.Millisecond
	// lagTime is how much later a state may still come right: about a tick.
	lagTime = 25 * time.Millisecond
	// stickyFaults are caused by the host, and last until it arms again. The others come from the hardware.
	stickyFaults = hal.FaultWatchdog | hal.FaultCommand
)

// output is what the motors do.
type output string

const (
	anything  output = ""
	slack     output = "limp"
	damped    output = "damped with the command's kd"
	selfDamps output = "damped with the configured kd"
	follows   output = "following"
)

// bench is a host that makes checks.
type bench struct {
	link
	config bridge.Config
	robot  *wire.Configure
	motors func() hal.Command // or nil

	info    wire.Info
	offered wire.Offer
	accept  wire.Accept
	session *wire.Configure // the last that was accepted
	state   hal.State
	request uint8
	hold    hal.Command // the session's sound command

	// A stall is a time between commands in which the watchdog could rightly have tripped.
	commandAt   time.Duration // when the last command was sent
	confirmedAt time.Duration // the same for the last one that a state has followed
	stalled     bool

	// What earlier checks have found.
	askedToArm, hasArmed bool
	neverTrips           bool
	blocked, unarmable   unjudged
	unsuited             error
}

func (b *bench) baud() int { return cmp.Or(b.config.Baud, bridge.DefaultBaud) }

// sendConfigure gives the device's answer. All but the first follow a resume, since the robot may have left its rest
// pose.
func (b *bench) sendConfigure(payload []byte) wire.Frame {
	wait := retryPeriod + port.WireTime(len(payload), b.baud())
	f, ok := b.askUntilAnswered(func() {
		if b.session != nil {
			b.send(wire.KindResume, nil)
		}
		b.send(wire.KindConfigure, payload)
	}, wait)
	if !ok {
		b.failf("a configure was not answered in %v", openTime)
	}
	return f
}

// configure starts a session, or returns the device's refusal in words.
func (b *bench) configure(m *wire.Configure) error {
	f := b.sendConfigure(m.Append(nil))
	var refusal wire.Refusal
	switch {
	case b.err != nil: // the bench keeps that, and the check ends with it
	case f.Kind == wire.KindAccept && b.accept.Decode(f.Payload) == nil:
		b.session = m
	case f.Kind == wire.KindRefusal && refusal.Decode(f.Payload) == nil:
		return b.config.Explain(b.info.Name, &refusal)
	default:
		b.failf("a configure was answered with kind %02x and %d bytes, which is no accept and no refusal",
			byte(f.Kind), len(f.Payload))
	}
	return nil //nolint:nilerr // only a refusal is returned
}

// firstState waits for the sensors to start.
func (b *bench) firstState() {
	f, ok := b.askUntilAnswered(func() { b.send(wire.KindPoll, nil) }, retryPeriod)
	if !ok {
		b.failf("no poll was answered in the %v after a configure; do the device's sensors have power?", openTime)
	}
	b.decodeState("a configure", f)
}

// begin starts a session in which the device is disarmed, whatever the last check has left.
func (b *bench) begin(m *wire.Configure) {
	if err := b.configure(m); err != nil {
		b.stop(unjudged("the limits that make this check harmless were not taken: " + err.Error()))
	}
	b.firstState()
	b.hold = hal.Command{}
	for i, j := range m.Joints {
		b.hold.Position[i] = j.Rest
		if angle := b.state.Position[i]; !math.IsNaN(float64(angle)) {
			b.hold.Position[i] = min(max(angle, j.Min), j.Max)
		}
		b.hold.Kd[i] = j.DampKd / 2
		if b.motors != nil && !b.isWheel(i) {
			b.hold.Kp[i] = smallKp // so that following can be told from damping
		}
	}
	if b.state.Armed {
		b.command(limp, b.hold)
	}
}

func (b *bench) isWheel(joint int) bool { return b.config.Description.Joints[joint].Unbounded }

func (b *bench) payload(drive byte, c hal.Command) []byte {
	payload := (&wire.Command{Command: c, Request: b.request}).Append(nil, len(b.robot.Joints))
	payload[0] = drive
	return payload
}

func (b *bench) command(drive byte, c hal.Command) {
	b.commandAt = b.clk.Now()
	b.askedToArm = b.askedToArm || drive >= active
	b.send(wire.KindCommand, b.payload(drive, c))
}

func (b *bench) poll(after string) {
	b.decodeState(after, b.ask(after, wire.KindPoll, nil))
	b.stalled = b.stalled || b.clk.Now()-b.confirmedAt >= earliestTrip
	b.confirmedAt = b.commandAt
}

func (b *bench) decodeState(after string, f wire.Frame) {
	switch {
	case b.err != nil:
	case f.Kind == wire.KindNoSession:
		b.failf("after %s, the device has no session; was it reset?", after)
	case f.Kind != wire.KindState || wire.DecodeState(f.Payload, &b.state, len(b.robot.Joints)) != nil:
		b.failf("after %s, a poll was answered with kind %02x and %d bytes, which is no state of %d joints",
			after, byte(f.Kind), len(f.Payload), len(b.robot.Joints))
	}
}

// hardwareFault says what bars arming, or is "".
func (b *bench) hardwareFault() string {
	for i, status := range b.state.Motor[:len(b.robot.Joints)] {
		if status != hal.MotorOK {
			return fmt.Sprintf("motor %d is %v", i+1, status)
		}
	}
	if faults := b.state.Faults &^ stickyFaults; faults != 0 {
		return fmt.Sprintf("it reports the fault %v", faults)
	}
	return ""
}

// expect checks the state and the motors after what has been sent.
func (b *bench) expect(after string, armed bool, faults hal.Faults, out output) {
	holds := func() bool { return b.state.Armed == armed && b.state.Faults&stickyFaults == faults }
	b.sleep(settleTime)
	b.poll(after)
	for end := b.clk.Now() + lagTime; b.err == nil && !holds() && b.clk.Now() < end; {
		b.sleep(settleTime)
		b.poll(after)
	}
	switch {
	case b.err != nil:
	case holds():
		b.expectMotors(after, out)
	case armed && b.hardwareFault() != "":
		b.stop(unjudged("the device cannot be armed, as " + b.hardwareFault()))
	case b.stalled && b.state.Faults&^faults&hal.FaultWatchdog != 0:
		b.stop(errStalled)
	default:
		b.failf("after %s, the device is %s; expected %s",
			after, describe(b.state.Armed, b.state.Faults&stickyFaults), describe(armed, faults))
	}
}

func describe(armed bool, faults hal.Faults) string {
	condition := "disarmed"
	if armed {
		condition = "armed"
	}
	if faults == 0 {
		return condition + " with no fault"
	}
	return fmt.Sprintf("%s with the fault %v", condition, faults)
}

// step sends the sound command with a drive, and checks what follows.
func (b *bench) step(what string, drive byte, armed bool, faults hal.Faults, out output) {
	b.command(drive, b.hold)
	b.expect(what, armed, faults, out)
}

// arm does as a host does. The limp lasts for one frame, so that no leg drops.
func (b *bench) arm() {
	b.stalled, b.confirmedAt = false, b.clk.Now()
	b.command(limp, b.hold)
	b.request++
	b.step("limp, and then drive 3 with a new number", arm, true, 0, follows)
	b.hasArmed = b.hasArmed || b.err == nil
}

// expectLatched checks that nothing but arming ends a fault.
func (b *bench) expectLatched(cause string, faults hal.Faults) {
	for _, drive := range []byte{active, arm, damp, limp, active} {
		b.step(fmt.Sprintf("%s, and then drive %d with no new number", cause, drive), drive, false, faults, selfDamps)
	}
}

// checkMotorsOnly checks the motors, if they can be seen, without polling the device.
func (b *bench) checkMotorsOnly(after string, out output) {
	if b.motors != nil {
		b.sleep(settleTime)
		b.expectMotors(after, out)
	}
}

func (b *bench) expectMotors(after string, out output) {
	if b.motors == nil || out == anything {
		return
	}
	const count = 0.04 // of a gain or a torque, on a motor's bus
	near := func(a, b float32) bool { return a-b <= count && b-a <= count }
	got := b.motors()
	for i, j := range b.robot.Joints {
		wantKp := map[output]float32{follows: b.hold.Kp[i]}[out]
		wantKd := map[output]float32{damped: b.hold.Kd[i], selfDamps: j.DampKd, follows: b.hold.Kd[i]}[out]
		gains := near(got.Kp[i], wantKp) && near(got.Kd[i], wantKd)
		target := wantKp == 0 || near(got.Position[i], b.hold.Position[i])
		if !gains || !target || !near(got.Velocity[i], 0) || !near(got.Torque[i], 0) {
			b.failf("after %s, joint %d has target %g, speed %g, kp %g, kd %g and torque %g; expected it %s",
				after, i+1, got.Position[i], got.Velocity[i], got.Kp[i], got.Kd[i], got.Torque[i], out)
		}
	}
}

// tightened is the robot with other limits.
func (b *bench) tightened(fields ...field) *wire.Configure {
	m := *b.robot
	m.Joints = slices.Clone(m.Joints)
	for i := range m.Joints {
		for _, f := range fields {
			f.tighten(&m.Joints[i])
		}
	}
	return &m
}

// leave disarms the device, and gives it the robot's own limits back. Each step is tried even if the last has failed.
func (b *bench) leave() Left {
	if b.session == nil {
		return Untouched
	}
	b.ctx = context.WithoutCancel(b.ctx) // an interrupted run must disarm the device too
	b.err = nil
	if b.askedToArm {
		b.command(damp, b.hold)
	}
	b.err = nil
	configured := b.configure(b.robot) == nil && b.err == nil
	neverArmed := !b.askedToArm && !b.state.Armed
	if configured && (neverArmed || b.saysDisarmed()) {
		return Damping
	}

	// A configure was not enough, so try limp, and send that again whatever the device says.
	b.err = nil
	b.command(limp, b.hold)
	disarmed := b.saysDisarmed()
	b.err = nil
	b.command(limp, b.hold)
	if disarmed {
		return Limp
	}
	return Unknown
}

// saysDisarmed asks under a sound drive 2, since some devices report no arming while they damp.
func (b *bench) saysDisarmed() bool {
	b.command(active, b.hold)
	b.sleep(lagTime)
	b.firstState()
	return b.err == nil && !b.state.Armed
}
