package mitcan

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
)

const (
	// switchWrites is how many commands repeat an enable or a disable, in case one is lost.
	switchWrites = 3
	// silentPolls is how many polls a motor may miss and still be enabled. Its frames may be waiting in a queue.
	silentPolls = 3
	// canTime is a command and its reply on the CAN wires, at 1 Mbit/s.
	canTime = 250 * time.Microsecond
)

// Settings is what is set in the motors' firmware.
type Settings struct {
	Dialect Dialect
	Ranges  []Ranges // by motor
	// Timeout is the silence after which a motor lets go. Zero is never.
	Timeout time.Duration
}

// Driver is the host's end of one bus. It implements canbus.Protocol.
type Driver struct {
	Settings
	motors  []bus.Motor
	targets []bus.Target
	states  []motorState

	drive   hal.Drive
	writes  int // since they were to be enabled or disabled, up to one more than switchWrites
	clears  int // commands that are still to clear errors
	reading bus.Reading
}

type motorState struct {
	inquiry
	failed  bool // its last reading had an error
	unheard int  // polls since it answered, up to silentPolls
}

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor, settings Settings) *Driver {
	return &Driver{
		Settings: settings, motors: motors,
		targets: make([]bus.Target, len(motors)), states: make([]motorState, len(motors)),
	}
}

// Traits implements canbus.Protocol.
func (d *Driver) Traits() bus.Traits {
	t := bus.Traits{Signals: hal.HasTorque, Turnaround: canTime}
	if d.Dialect != MIT {
		t.Signals |= hal.HasTemperature
	}
	for _, r := range d.Ranges {
		t.Ceilings = append(t.Ceilings, bus.Target{
			Position: r.Position, Velocity: r.Velocity, Kp: maxKp, Kd: maxKd, Torque: r.Torque,
		})
	}
	return t
}

// Frames implements canbus.Protocol. A reply may come on any identifier.
func (d *Driver) Frames() canbus.Frames {
	f := commandFrame(0, 0)
	standard := can.Filter{Mask: can.FlagExtended | can.FlagRemote}
	return canbus.Frames{Formats: can.Standard, Poll: f, Command: f, Reply: f, Filters: []can.Filter{standard}}
}

// PollWith implements bus.Repeater.
func (d *Driver) PollWith(targets []bus.Target) { copy(d.targets, targets) }

// Poll repeats the last command, which a disabled motor answers without obeying.
// It then asks each Damiao for the next of its settings, until all are known.
func (d *Driver) Poll(r *canbus.Round) {
	for i := range d.states {
		d.states[i].unheard = min(d.states[i].unheard+1, silentPolls)
	}
	d.send(r, func(i int) (can.Frame, bool) {
		if d.states[i].wrongMode() { // it would not answer a target
			return access{motorID: d.motors[i].ID, action: askReading}.frame(registerID), true
		}
		return d.target(i)
	})
	if d.Dialect == Damiao {
		d.send(r, func(i int) (can.Frame, bool) {
			request, ok := d.states[i].next(d.motors[i].ID)
			return request.frame(registerID), ok
		})
	}
}

// Clear implements bus.Clearer. A Damiao keeps an error, and so could never be armed again.
func (d *Driver) Clear() {
	if d.Dialect == Damiao {
		d.clears = switchWrites
	}
}

// Command enables the motors for damping too, and disables them when limp.
func (d *Driver) Command(r *canbus.Round, drive hal.Drive, targets []bus.Target) {
	staysEnabled := d.drive == hal.Active && drive == hal.Damp
	if drive != d.drive && !staysEnabled {
		d.writes = 0
	}
	d.drive = drive
	d.PollWith(targets)
	d.writes = min(d.writes, switchWrites) + 1
	if d.writes == 1 && drive == hal.Active && d.Dialect == Damiao {
		d.sendAll(r, clearError) // such as a timeout, from the last run
	}

	// While the motors are being enabled, active targets follow the enable, which may clear them. Damping cannot wait.
	if drive != hal.Active || d.writes > switchWrites {
		d.send(r, d.target)
	}
	if d.clears > 0 {
		d.clears--
		d.send(r, func(i int) (can.Frame, bool) { return commandFrame(d.motors[i].ID, clearError), d.states[i].failed })
	}

	switch {
	case d.writes > switchWrites: // they have been switched
	case drive == hal.Limp:
		d.sendAll(r, disable)
	default:
		d.send(r, func(i int) (can.Frame, bool) {
			return commandFrame(d.motors[i].ID, enable), d.states[i].unheard < silentPolls
		})
		d.send(r, d.target)
	}
}

func (d *Driver) target(i int) (can.Frame, bool) {
	return commandFrame(d.motors[i].ID, d.Ranges[i].encodeCommand(d.targets[i])), true
}

func (d *Driver) sendAll(r *canbus.Round, word uint64) {
	d.send(r, func(i int) (can.Frame, bool) { return commandFrame(d.motors[i].ID, word), true })
}

// send gives a frame to each motor for which there is one.
func (d *Driver) send(r *canbus.Round, frameFor func(motor int) (can.Frame, bool)) {
	for i := range d.motors {
		if f, ok := frameFor(i); ok {
			r.Send(i, f)
		}
	}
}

// Probe implements canbus.Protocol. Only a Damiao with registers can be asked without being commanded.
func (d *Driver) Probe(motor int) can.Frame {
	if d.states[motor].read > 0 {
		return access{motorID: d.motors[motor].ID, action: askReading}.frame(registerID)
	}
	f, _ := d.target(motor)
	return f
}

// IsCommand goes by the identifier, unless the motor that the data names may be replying on that.
func (d *Driver) IsCommand(f can.Frame) bool {
	addressed := bus.Find(d.motors, int(f.ID))
	if addressed < 0 || f.Size != 8 || !plain(&f) {
		return false
	}
	sender := bus.Find(d.motors, d.Dialect.sender(&f))
	if sender < 0 {
		return true
	}
	if d.Dialect != Damiao {
		return sender != addressed
	}
	hostID, known := d.states[sender].value(regHostID)
	return known && hostID != f.ID
}

// RollCall is nil for the dialects that answer nothing but commands. It finds a Damiao with firmware 5013 or later.
func (d Dialect) RollCall() *canbus.RollCall {
	if d != Damiao {
		return nil
	}
	return &canbus.RollCall{
		Formats: can.Standard, MinID: 1, MaxID: d.MaxID(),
		Ask: func(id int) can.Frame {
			return access{motorID: id, action: readRegister, register: regMode}.frame(registerID)
		},
		Answer: func(f can.Frame) int {
			if reply := decodeAccess(&f); d.sender(&f) >= 0 && f.ID != registerID && reply.isReply() {
				return reply.motorID
			}
			return -1
		},
	}
}

// Decode goes by the id in the data, so the motors may reply to any identifier.
func (d *Driver) Decode(f can.Frame) (int, *bus.Reading) {
	i := bus.Find(d.motors, d.Dialect.sender(&f))
	if i < 0 || d.Dialect == Damiao && f.ID == registerID { // another host's request
		return -1, nil
	}
	m := &d.states[i]
	m.unheard = 0
	if reply := decodeAccess(&f); d.Dialect == Damiao && reply.isReply() {
		m.take(reply)
		return i, nil
	}
	// Opening waits for a reading from each motor, and so for its settings.
	m.alive = true
	if m.asked {
		return i, nil
	}
	d.reading = d.Dialect.decodeReply(&f, d.Ranges[i])
	driven := d.drive == hal.Active && d.writes > switchWrites
	droppedOut := d.Dialect == Damiao && driven && f.Data[0]>>4 != damiaoOn
	if (droppedOut || m.wrongMode()) && d.reading.Status == hal.MotorOK {
		d.reading.Status = hal.MotorOther
	}
	m.failed = d.reading.Status != hal.MotorOK
	return i, &d.reading
}
