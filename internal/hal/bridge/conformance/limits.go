package conformance

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

// Limits at which a command moves nothing, even if a device obeys what it should refuse. Each is exact as an f16.
const (
	smallKp     = 1     // N·m/rad, about the angle that the joint has
	smallSpeed  = 0.125 // rad/s
	smallTorque = 0.125 // N·m; Trot's firmware takes no limit under 0.1
)

// side is an end of a range.
type side int

const (
	below side = iota
	above
)

// field is one of the five that a command has for each joint.
type field struct {
	name string
	// of picks the field out of a command.
	of func(*hal.Command) *[hal.MaxJoints]float32
	// tighten lowers the field's limit until a command just beyond it is harmless.
	tighten func(*wire.Joint)
	// ends are the lowest and the highest value that the limits allow.
	ends func(*wire.Joint) [2]float32
	// past is far enough beyond an end to survive rounding, for a limit of about 1.
	past float32
}

var (
	position = field{
		name: "position", past: 0.001,
		of:      func(c *hal.Command) *[hal.MaxJoints]float32 { return &c.Position },
		tighten: func(*wire.Joint) {}, // with no kp it is harmless anywhere
		ends:    func(j *wire.Joint) [2]float32 { return [2]float32{j.Min, j.Max} },
	}
	speed = field{
		name: "velocity", past: 0.02,
		of:      func(c *hal.Command) *[hal.MaxJoints]float32 { return &c.Velocity },
		tighten: func(j *wire.Joint) { j.MaxVelocity = min(j.MaxVelocity, smallSpeed) },
		ends:    func(j *wire.Joint) [2]float32 { return [2]float32{-j.MaxVelocity, j.MaxVelocity} },
	}
	kp = field{
		name: "kp", past: 0.02,
		of:      func(c *hal.Command) *[hal.MaxJoints]float32 { return &c.Kp },
		tighten: func(j *wire.Joint) { j.MaxKp = min(j.MaxKp, smallKp) },
		ends:    func(j *wire.Joint) [2]float32 { return [2]float32{0, j.MaxKp} },
	}
	kd = field{
		name: "kd", past: 0.02,
		of:      func(c *hal.Command) *[hal.MaxJoints]float32 { return &c.Kd },
		tighten: func(j *wire.Joint) { j.MaxKd = j.DampKd },
		ends:    func(j *wire.Joint) [2]float32 { return [2]float32{0, j.MaxKd} },
	}
	torque = field{
		name: "torque", past: 0.02,
		of:      func(c *hal.Command) *[hal.MaxJoints]float32 { return &c.Torque },
		tighten: func(j *wire.Joint) { j.MaxTorque = min(j.MaxTorque, smallTorque) },
		ends:    func(j *wire.Joint) [2]float32 { return [2]float32{-j.MaxTorque, j.MaxTorque} },
	}
	fields = []field{position, speed, kp, kd, torque}
)

func (f field) isGain() bool { return f.name == kp.name || f.name == kd.name }

// with is the sound command with one value changed.
func (f field) with(b *bench, joint int, value float32) hal.Command {
	c := b.hold
	if f.name == position.name {
		c.Kp[joint] = 0
	}
	f.of(&c)[joint] = value
	return c
}

func (f field) end(b *bench, joint int, s side) float32 {
	if f.name == kp.name && b.isWheel(joint) {
		return 0
	}
	return f.ends(&b.session.Joints[joint])[s]
}

// beyond is the sound command with one value just outside the session's limits.
func (f field) beyond(b *bench, joint int, s side) hal.Command {
	end := f.end(b, joint, s)
	step := f.past * max(1, end, -end)
	if s == below {
		step = -step
	}
	return f.with(b, joint, end+step)
}

// firstLeg is the first joint that is no wheel.
func (b *bench) firstLeg() int {
	return max(0, slices.IndexFunc(b.config.Description.Joints, func(j hal.Joint) bool { return !j.Unbounded }))
}

// expectRefused arms the device, and sends a bad command.
func (b *bench) expectRefused(f field, joint int, drive byte, bad hal.Command) (what string) {
	what = fmt.Sprintf("drive %d with %s %g for joint %d", drive, f.name, f.of(&bad)[joint], joint+1)
	b.arm()
	b.command(drive, bad)
	b.checkMotorsOnly(what, selfDamps)
	b.step(what, active, false, hal.FaultCommand, selfDamps)
	return what
}

// check tries both ends of the field's range, and just beyond them, on every joint.
func (f field) check(b *bench) {
	b.begin(b.tightened(f))
	for joint := range b.robot.Joints {
		if f.name == position.name && b.isWheel(joint) {
			continue
		}
		for _, s := range []side{above, below} {
			end := f.end(b, joint, s)
			b.arm()
			b.command(active, f.with(b, joint, end))
			what := fmt.Sprintf("%s %g for joint %d, which is just allowed", f.name, end, joint+1)
			b.step(what, active, true, 0, follows)
			if s == above || !f.isGain() {
				b.expectRefused(f, joint, active, f.beyond(b, joint, s))
			}
		}
	}
	leg := b.firstLeg()
	b.expectLatched(b.expectRefused(f, leg, active, f.beyond(b, leg, above)), hal.FaultCommand)
	if f.name == kd.name {
		b.expectRefused(f, 0, damp, f.beyond(b, 0, above))
	}
}

func notANumber(b *bench) {
	b.begin(b.tightened(fields...))
	for _, f := range fields {
		for _, joint := range []int{0, len(b.robot.Joints) - 1} {
			b.expectRefused(f, joint, active, f.with(b, joint, float32(math.NaN())))
		}
		if b.motors != nil { // too dangerous for real ones
			b.expectRefused(f, 0, active, f.with(b, 0, float32(math.Inf(1))))
			b.expectRefused(f, 0, active, f.with(b, 0, float32(math.Inf(-1))))
		}
	}
}

func negativeGains(b *bench) {
	b.expectRefused(kp, 0, active, kp.beyond(b, 0, below))
	b.expectRefused(kd, 0, active, kd.beyond(b, 0, below))
	b.expectRefused(kd, 0, damp, kd.beyond(b, 0, below))
}

func unusedFields(b *bench) {
	b.begin(b.tightened(fields...))
	b.arm()
	b.command(limp, b.hold)
	for _, f := range fields {
		wild := f.beyond(b, b.firstLeg(), above)
		b.command(limp, wild)
		b.checkMotorsOnly("limp with a "+f.name+" beyond its limit", slack)
		if f.name == kd.name {
			wild = b.hold
		}
		b.command(damp, wild)
		b.expect("a "+f.name+" beyond its limit, in drives that do not use it", false, 0, damped)
	}
}

func unusedFieldsAreFinite(b *bench) {
	for _, f := range fields {
		for _, bad := range []float64{math.NaN(), math.Inf(1)} {
			b.expectRefused(f, 0, limp, f.with(b, 0, float32(bad)))
		}
	}
}

func limitsWhileDisarmed(b *bench) {
	b.begin(b.tightened(kd))
	if b.unarmable == "" {
		b.arm()
		b.command(limp, b.hold)
		b.step("limp, and then damp", damp, false, 0, damped)
	} else if b.state.Faults&hal.FaultCommand != 0 {
		b.stop(unjudged("the device has the command fault already, and cannot be armed to clear it"))
	}
	faults := b.state.Faults&stickyFaults | hal.FaultCommand
	b.command(damp, kd.beyond(b, 0, above))
	b.step("damp with a kd beyond its limit, while disarmed", damp, false, faults, selfDamps)
}
