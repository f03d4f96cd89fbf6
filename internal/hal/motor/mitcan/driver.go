package mitcan

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// switchWrites is how many commands repeat an enable or a disable, in case one is lost.
	switchWrites = 3
	// restartPolls is how many polls may go wholly unanswered before the adapter is started again.
	restartPolls = 3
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

// Driver is the host's end of one bus. It implements bus.Protocol and bus.Repeater.
type Driver struct {
	Settings
	motors  []bus.Motor
	targets []bus.Target

	drive      hal.Drive
	writes     int // since they were to be enabled or disabled, up to one more than switchWrites
	unanswered int // polls in a row
	reading    bus.Reading
}

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor, settings Settings) *Driver {
	return &Driver{Settings: settings, motors: motors, targets: make([]bus.Target, len(motors)), unanswered: restartPolls}
}

// Traits implements bus.Protocol.
func (d *Driver) Traits() bus.Traits {
	t := bus.Traits{Signals: hal.HasTorque, Turnaround: canTime}
	if d.Dialect != MIT {
		t.Signals |= hal.HasTemperature
	}
	for _, r := range d.Ranges {
		t.Ceilings = append(t.Ceilings, bus.Target{Position: r.Position, Kp: maxKp, Kd: maxKd})
	}
	return t
}

// PollWith implements bus.Repeater.
func (d *Driver) PollWith(targets []bus.Target) { copy(d.targets, targets) }

// Poll repeats the last command, which a disabled motor answers without obeying.
func (d *Driver) Poll(r *bus.Round, missed bus.Set) {
	// An adapter that was plugged in again is closed.
	if d.unanswered++; missed != bus.All(len(d.motors)) {
		d.unanswered = 0
	} else if d.unanswered >= restartPolls {
		r.Out, d.unanswered = append(r.Out, startAdapter...), 0
	}
	d.sendTargets(r)
}

// Command enables the motors for damping too, and disables them when limp.
func (d *Driver) Command(r *bus.Round, drive hal.Drive, targets []bus.Target) {
	if drive != d.drive && (drive != hal.Damp || d.drive != hal.Active) {
		d.writes = 0
	}
	d.drive = drive
	d.PollWith(targets)
	d.writes = min(d.writes, switchWrites) + 1
	if d.writes == 1 && drive == hal.Active && d.Dialect == Damiao {
		d.send(r, func(int) uint64 { return clearError }) // such as a timeout, from the last run
	}
	// The targets come first, so that damping is not kept waiting, and last, since enabling may clear them.
	d.sendTargets(r)
	switch {
	case d.writes > switchWrites:
	case drive == hal.Limp:
		d.send(r, func(int) uint64 { return disable })
	default:
		d.send(r, func(int) uint64 { return enable })
		d.sendTargets(r)
	}
}

func (d *Driver) sendTargets(r *bus.Round) {
	d.send(r, func(i int) uint64 { return d.Ranges[i].encodeCommand(d.targets[i]) })
}

func (d *Driver) send(r *bus.Round, word func(motor int) uint64) {
	for i, m := range d.motors {
		f := commandFrame(m.ID, word(i))
		r.Out = f.append(r.Out)
	}
	r.Expect(bus.All(len(d.motors)), lineSize)
}

// Split implements bus.Protocol.
func (d *Driver) Split(p []byte) int { return splitFrame(p) }

// Decode goes by the id in the data, so the motors may reply to any identifier.
func (d *Driver) Decode(line []byte) (int, *bus.Reading) {
	var f frame
	f.decode(line)
	i := bus.Find(d.motors, d.Dialect.sender(&f))
	if i < 0 {
		return -1, nil
	}
	d.reading = d.Dialect.decodeReply(&f, d.Ranges[i])
	driven := d.drive == hal.Active && d.writes > switchWrites
	if d.Dialect == Damiao && driven && f.data[0]>>4 != damiaoOn && d.reading.Status == hal.MotorOK {
		d.reading.Status = hal.MotorOther
	}
	return i, &d.reading
}
