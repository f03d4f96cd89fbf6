package bridge

import (
	"cmp"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// tripAfter leaves two ticks, so that damping has begun by the timeout.
	tripAfter = hal.WatchdogTimeout - 2*port.TickPeriod
	// stickyFaults end only on arming, so they must not prevent it.
	stickyFaults = hal.FaultWatchdog | hal.FaultCommand
	// simulatedPrefix starts a Device's name.
	simulatedPrefix = "simulated "
)

// Stats is what a Device has done by itself.
type Stats struct {
	WatchdogTrips int
	// DampedAfter is how long after the last command the latest trip came.
	DampedAfter time.Duration
	// Refused counts commands that were not finite or out of limits.
	Refused int
}

// Device is the device's end of the link, under the same rules as the firmware.
// It implements port.Device, and belongs to the goroutine that calls that.
type Device struct {
	plant   hal.Robot
	names   []string
	info    wire.Info
	parser  wire.Parser
	payload []byte
	rate    deviceRate

	limits      []wire.Joint // nil outside a session
	seq         uint16
	base        wire.Base
	request     uint8
	missed      uint32 // lost, repeated and malformed frames
	plantErrors uint32

	latch            interlock.Latch
	tripped          causes
	lastCommand      time.Duration
	drive            hal.Drive // what the plant was last told
	command          wire.Command
	damp, limp       hal.Command
	followed, fenced hal.Command // the last Active command, and what the plant got of it
	state            hal.State
	stats            Stats
}

// causes are what disarmed the device. They are reported until the host has reacted,
// since a loose wire can be whole again by the next poll.
type causes struct {
	faults hal.Faults
	motor  [hal.MaxJoints]hal.MotorStatus
}

// NewDevice stands in front of plant, whose joints are those of d. The plant's Read
// and Write must not sleep. It is read once here, to learn its signals, and never closed.
func NewDevice(plant hal.Robot, d *hal.Description) *Device {
	dev := &Device{
		plant:   plant,
		names:   d.JointNames(),
		damp:    interlock.Damping(d),
		payload: make([]byte, 0, wire.MaxPayload),
	}
	dev.info = wire.Info{
		Version: wire.Version, Signals: d.Signals, Watchdog: hal.WatchdogTimeout, Name: simulatedPrefix + d.Name,
	}
	if plant.Read(&dev.state) == nil {
		dev.info.Signals = dev.state.Has
	}
	dev.write(&dev.damp)
	return dev
}

// Stats counts from the start.
func (d *Device) Stats() Stats { return d.stats }

// Armed reports whether the device follows Active commands.
func (d *Device) Armed() bool { return d.latch.Armed() }

// Tick runs the watchdog, and watches an armed plant between polls.
func (d *Device) Tick(now time.Duration, out []byte) []byte {
	d.watchdog(now)
	d.rate.fallBack(now)
	if d.Armed() && d.sense() && d.drive == hal.Active {
		before := d.fenced
		d.fence()
		if d.fenced != before {
			d.write(&d.fenced)
		}
	}
	return out
}

// Receive acts on each whole frame.
func (d *Device) Receive(now time.Duration, in, reply []byte) []byte {
	d.watchdog(now)
	for _, b := range in {
		d.rate.doubt(now)
		if f, ok := d.parser.Feed(b); ok {
			d.rate.doubted = false
			if kind, payload := d.handle(now, f); kind != 0 {
				reply = wire.Frame{Kind: kind, Seq: f.Seq, Payload: payload}.Append(reply)
			}
		}
	}
	return reply
}

// handle returns the reply, of kind 0 if there is none.
func (d *Device) handle(now time.Duration, f wire.Frame) (wire.Kind, []byte) {
	ahead := int16(f.Seq - d.seq) // signed, so that the numbers may wrap
	switch {
	case f.Kind == wire.KindHello:
		return wire.KindInfo, d.info.Append(d.payload)
	case f.Kind == wire.KindConfigure:
		return d.startSession(f)
	case f.Kind == wire.KindResume: // it matters only to motors that lose their turns
	case f.Kind == wire.KindQuery:
		offer := wire.Offer{ShortCommands: true, Bauds: deviceBauds}
		return wire.KindOffer, offer.Append(d.payload)
	case f.Kind == wire.KindSwitch:
		return d.switchRate(now, f.Payload)
	case f.Kind == wire.KindEcho && len(f.Payload) <= wire.MaxEcho:
		return wire.KindEchoed, f.Payload
	case f.Kind != wire.KindPoll && f.Kind != wire.KindCommand && f.Kind != wire.KindShort:
		d.missed++
	case d.limits == nil:
		return wire.KindNoSession, nil
	case ahead <= 0: // repeated, or overtaken
		d.missed++
	default:
		d.seq = f.Seq
		d.missed += uint32(ahead - 1)
		if f.Kind != wire.KindPoll {
			d.obey(now, f)
		} else if d.sense() {
			return wire.KindState, d.reportState()
		}
	}
	return 0, nil
}

// reportState encodes the plant's last reading, with what the device itself has to add.
func (d *Device) reportState() []byte {
	s := &d.state
	s.Has &= d.info.Signals
	s.Armed = d.Armed() && (s.Armed || d.drive == hal.Damp)
	s.Faults = s.Faults&^stickyFaults | d.latch.Faults() | d.tripped.faults
	for i, status := range d.tripped.motor {
		s.Motor[i] = cmp.Or(status, s.Motor[i])
	}
	s.LinkErrors = d.linkErrors()
	return wire.AppendState(d.payload, s, len(d.names))
}

// takeCommand reads a whole or a short command, and keeps a well-formed one as the next base.
func (d *Device) takeCommand(f wire.Frame) (err error) {
	whole := f.Payload
	if f.Kind == wire.KindShort {
		whole, err = d.base.Expand(d.payload, f.Payload)
		if err != nil {
			return err
		}
	}
	if err := d.command.Decode(whole, len(d.limits)); err != nil {
		return err
	}
	d.base.Set(f.Seq, whole)
	return nil
}

// obey acts on a whole or a short command.
func (d *Device) obey(now time.Duration, f wire.Frame) {
	c := &d.command
	if d.takeCommand(f) != nil {
		d.missed++
		return
	}

	// A request's number is spent even if its command is refused.
	asksToArm := c.Arm && c.Request != d.request
	if asksToArm {
		d.request = c.Request
	}
	if !allowed(&c.Command, d.limits) {
		d.stats.Refused++
		d.trip(hal.FaultCommand)
		return
	}

	d.lastCommand = now
	if asksToArm || c.Drive != hal.Active {
		d.tripped = causes{} // the host has reacted
	}
	if asksToArm && d.sense() && d.state.Faults&^stickyFaults == 0 {
		d.latch.Arm()
		d.armPlant()
	}

	switch {
	case !d.latch.Admit(c.Drive):
		d.write(&d.damp)
	case c.Drive == hal.Limp:
		d.write(&d.limp)
	case c.Drive == hal.Damp:
		c.Command = hal.Command{Drive: hal.Damp, Kd: c.Kd}
		d.write(&c.Command)
	default:
		if d.drive == hal.Damp {
			d.armPlant()
		}
		d.followed = c.Command
		d.fence()
		d.write(&d.fenced)
	}
}

// fence works out what the plant may get of the command that is followed, in the last state.
func (d *Device) fence() {
	d.fenced = d.followed
	for i, j := range d.limits {
		stops := interlock.Fence{Min: j.Min, Max: j.Max, DampKd: j.DampKd}
		stops.Apply(&d.fenced, i, d.state.Position[i], d.state.Velocity[i])
	}
}

// armPlant lets the next Active arm the plant, which does so only from Limp. No time passes between the two.
func (d *Device) armPlant() {
	if d.drive != hal.Limp {
		d.write(&d.limp)
	}
}

// sense reads the plant, latches on what it reports, and returns whether it answered.
func (d *Device) sense() bool {
	if d.plant.Read(&d.state) != nil {
		return false
	}
	d.plantErrors = d.state.LinkErrors
	for _, status := range d.state.Motor[:len(d.names)] {
		if status != hal.MotorOK {
			d.state.Faults |= hal.FaultMotor
		}
	}
	if present := d.state.Faults &^ stickyFaults; present != 0 {
		if d.Armed() {
			d.tripped = causes{present, d.state.Motor}
		}
		d.trip(0)
	} else if d.Armed() && d.state.Faults != 0 {
		d.trip(d.state.Faults)
	}
	return true
}

func (d *Device) linkErrors() uint32 { return d.missed + d.parser.Damaged + d.plantErrors }

func (d *Device) watchdog(now time.Duration) {
	if silence := now - d.lastCommand; d.Armed() && silence >= tripAfter {
		d.stats.WatchdogTrips++
		d.stats.DampedAfter = silence
		d.trip(hal.FaultWatchdog)
	}
}

func (d *Device) trip(faults hal.Faults) {
	d.latch.Trip(faults)
	d.write(&d.damp)
}

func (d *Device) write(c *hal.Command) {
	d.drive = c.Drive
	_ = d.plant.Write(c) // a plant that fails says so when it is read
}
