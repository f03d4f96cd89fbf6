package robstride

import (
	"cmp"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
)

const (
	// canTime is a command and its reply on the CAN wires, with the most stuff bits.
	canTime = 320 * time.Microsecond
	// clearWrites is how many commands may tell a motor to drop its fault, in case one is lost.
	clearWrites = 3
)

// Settings is what robot.yaml says of a bus.
type Settings struct {
	Models []Model // by motor, with any ranges that the file states
	// Timeout is the silence after which a motor lets go. It is set in each motor that allows that.
	Timeout time.Duration
	// Vouched says that the file answers for the motors that do not: it states their timeout, or accepts none.
	Vouched bool
}

// Driver is the host's end of one bus. It implements canbus.Protocol and bus.Noticer.
type Driver struct {
	Settings
	motors  []motor
	told    bool // there has been a Command
	drive   hal.Drive
	clears  int // commands that are still to clear faults
	reading bus.Reading
}

// motor is one as the host knows it.
type motor struct {
	id     int
	model  *Model
	target bus.Target
	inquiry
	arming

	disabled bool            // by its last reading
	failed   bool            // that reading had a fault
	reported hal.MotorStatus // in a frame of its own, until it is cleared
	unread   int             // polls since a reading, up to mutePolls
	pinged   bool            // it has answered a ping since the last poll
	ignored  int             // polls in a row in which it did that and gave no reading, up to mutePolls
}

// mutePolls is how many targets a motor may ignore, while it answers pings, before it is taken to be disabled.
// Whether a disabled motor answers a target is not confirmed.
const mutePolls = 3

func (m *motor) mute() bool { return m.ignored == mutePolls && !m.wrongMode() }

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor, settings Settings) *Driver {
	d := &Driver{Settings: settings}
	for i, m := range motors {
		d.motors = append(d.motors, motor{id: m.ID, model: &settings.Models[i]})
	}
	return d
}

// Traits implements canbus.Protocol.
func (d *Driver) Traits() bus.Traits {
	t := bus.Traits{Signals: hal.HasTorque | hal.HasTemperature, Turnaround: canTime}
	for _, m := range d.Models {
		most := bus.Target{Position: m.Position, Velocity: m.Velocity, Kp: m.Kp, Kd: m.Kd, Torque: m.Torque}
		t.Ceilings = append(t.Ceilings, most)
	}
	return t
}

// Frames implements canbus.Protocol. A target has no room for the host's id, so its answer may go to any.
func (d *Driver) Frames() canbus.Frames {
	f := request(typePing, 0, "")
	frames := canbus.Frames{Formats: can.Extended, Poll: f, Command: f, Reply: f}
	const flags = can.FlagExtended | can.FlagRemote
	for _, m := range d.motors {
		frames.Filters = append(frames.Filters,
			can.Filter{ID: can.FlagExtended | uint32(m.id), Mask: flags | 0xFF},
			can.Filter{ID: can.FlagExtended | uint32(m.id)<<8, Mask: flags | 0xFF00})
	}
	return frames
}

// PollWith implements bus.Repeater.
func (d *Driver) PollWith(targets []bus.Target) {
	for i := range d.motors {
		d.motors[i].target = targets[i]
	}
}

// Poll repeats the last command, as no request only reads. Until they are known, it asks for the motors' settings.
func (d *Driver) Poll(r *canbus.Round) {
	for i := range d.motors {
		m := &d.motors[i]
		if m.pinged && m.unread > 0 {
			m.ignored = min(m.ignored+1, mutePolls)
		}
		m.pinged = false
		r.Send(i, d.next(m, true))
	}
	for i := range d.motors {
		m := &d.motors[i]
		if f, ok := m.ask(!d.told); ok {
			r.Send(i, f)
		} else if m.unread > 0 && d.drive != hal.Active {
			r.Send(i, d.Probe(i))
		}
		m.unread = min(m.unread+1, mutePolls)
	}
}

// Clear implements bus.Clearer. A motor keeps a fault, and cannot be enabled while it has one.
func (d *Driver) Clear() { d.clears = clearWrites }

// Command enables the motors for damping too, and disables them when limp.
func (d *Driver) Command(r *canbus.Round, drive hal.Drive, targets []bus.Target) {
	d.told, d.drive = true, drive
	if drive == hal.Active {
		d.clears = 0 // a fault from here on is a new one
	}
	d.PollWith(targets)
	for i := range d.motors {
		m := &d.motors[i]
		if d.clears > 0 && m.failed {
			m.reported = hal.MotorOK
			m.restart()
			r.Send(i, request(typeDisable, m.id, clearFaults))
		} else {
			r.Send(i, d.next(m, false))
		}
	}
	d.clears = max(d.clears-1, 0)
}

// Probe implements canbus.Protocol.
func (d *Driver) Probe(motor int) can.Frame { return request(typePing, d.motors[motor].id, "") }

func (d *Driver) find(id int) int {
	for i := range d.motors {
		if d.motors[i].id == id {
			return i
		}
	}
	return -1
}

// IsCommand implements canbus.Protocol.
func (d *Driver) IsCommand(f can.Frame) bool {
	switch typeOf(&f) {
	case typeTarget, typeEnable, typeDisable, typeWrite:
		return wellFormed(&f) && d.find(destinationOf(&f)) >= 0
	}
	return false
}

// Decode implements canbus.Protocol.
func (d *Driver) Decode(f can.Frame) (int, *bus.Reading) {
	if !wellFormed(&f) {
		return -1, nil
	}
	i := d.find(sourceOf(&f))
	if typeOf(&f) == typeFaults {
		d.takeFaults(i, &f)
		return -1, nil // it answers no request
	}
	if i < 0 {
		return -1, nil
	}
	m := &d.motors[i]
	kind := typeOf(&f)
	switch {
	case kind == typePing && destinationOf(&f) == pingedID:
		m.pinged = true
	case kind == typeRead:
		p := decodeParameter(&f)
		m.takeParameter(p)
		m.verify(p, d.timeoutCounts())
	case kind == typeFeedback:
		if !m.takeVersion(&f) {
			return i, d.takeFeedback(m, &f)
		}
	default:
		return -1, nil
	}
	m.unanswered = 0
	return i, nil
}

func (d *Driver) takeFaults(i int, f *can.Frame) {
	if i < 0 { // the CyberGear's manual has the ids the other way round
		i = d.find(destinationOf(f))
	}
	if i >= 0 {
		d.motors[i].reported = decodeFaults(f)
	}
}

func (d *Driver) takeFeedback(m *motor, f *can.Frame) *bus.Reading {
	reading, state := m.model.decodeFeedback(f)
	m.disabled, m.alive = state == stateDisabled, true
	m.unread, m.unanswered = 0, 0
	if !m.disabled || !m.mute() { // a mute one has answered a disable, which says nothing new
		m.ignored = 0
	}
	reading.Status = cmp.Or(reading.Status, m.reported)
	m.failed = reading.Status != hal.MotorOK
	m.follow(state == stateRunning, d.drive)
	if m.lapsed || m.wrongMode() {
		reading.Status = cmp.Or(reading.Status, hal.MotorOther)
	}
	// Opening waits for a reading from each motor, and so for its settings.
	if m.asking {
		return nil
	}
	d.reading = reading
	return &d.reading
}

// RollCall pings. An answer does not name the model.
var RollCall = &canbus.RollCall{
	Formats: can.Extended, MaxID: MaxID,
	Ask: func(id int) can.Frame { return request(typePing, id, "") },
	Answer: func(f can.Frame) int {
		if !wellFormed(&f) || typeOf(&f) != typePing || destinationOf(&f) != pingedID {
			return -1
		}
		return sourceOf(&f)
	},
}
