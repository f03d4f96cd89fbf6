package mitcan

import (
	"math/bits"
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
	// maxBurst is the most frames sent before their replies are awaited. It half fills a
	// CANable's buffer, which on overflow can join two lines into a frame with wrong data.
	maxBurst = 6
)

// Settings is what is set in the motors' firmware.
type Settings struct {
	Dialect Dialect
	Ranges  []Ranges // by motor
	// Timeout is the silence after which a motor lets go. Zero is never.
	Timeout time.Duration
}

// Driver is the host's end of one bus. It implements bus.Protocol, bus.Repeater, bus.Inspector and bus.Clearer.
type Driver struct {
	Settings
	motors  []bus.Motor
	targets []bus.Target
	states  []motorState

	drive      hal.Drive
	writes     int  // since they were to be enabled or disabled, up to one more than switchWrites
	clears     int  // commands that are still to clear errors
	unanswered int  // polls in a row
	heard      bool // any motor has replied since the last poll
	reading    bus.Reading
}

type motorState struct {
	inquiry
	failed bool // its last reading had an error
}

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor, settings Settings) *Driver {
	return &Driver{
		Settings: settings, motors: motors, unanswered: restartPolls,
		targets: make([]bus.Target, len(motors)), states: make([]motorState, len(motors)),
	}
}

// Traits implements bus.Protocol.
func (d *Driver) Traits() bus.Traits {
	t := bus.Traits{Signals: hal.HasTorque, Turnaround: canTime, IfSilent: d.Dialect.IfSilent()}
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

// PollWith implements bus.Repeater.
func (d *Driver) PollWith(targets []bus.Target) { copy(d.targets, targets) }

// Poll repeats the last command, which a disabled motor answers without obeying.
// It then asks each Damiao for the next of its settings, until all are known.
func (d *Driver) Poll(r *bus.Round, _ bus.Set) {
	// An adapter that was plugged in again is closed.
	d.unanswered++
	if d.heard {
		d.unanswered = 0
	} else if d.unanswered >= restartPolls {
		r.Out, d.unanswered = append(r.Out, startAdapter...), 0
	}
	d.heard = false
	d.send(r, func(i int) (frame, bool) {
		if d.states[i].wrongMode() { // it would not answer a target
			return access{motorID: d.motors[i].ID, action: askReading}.frame(registerID), true
		}
		return d.target(i)
	})
	if d.Dialect == Damiao {
		d.send(r, func(i int) (frame, bool) {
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
func (d *Driver) Command(r *bus.Round, drive hal.Drive, targets []bus.Target) {
	if drive != d.drive && (drive != hal.Damp || d.drive != hal.Active) {
		d.writes = 0
	}
	d.drive = drive
	d.PollWith(targets)
	d.writes = min(d.writes, switchWrites) + 1
	if d.writes == 1 && drive == hal.Active && d.Dialect == Damiao {
		d.sendAll(r, clearError) // such as a timeout, from the last run
	}
	// The targets come first, so that damping is not kept waiting, and last, since enabling may clear them.
	d.send(r, d.target)
	if d.clears > 0 {
		d.clears--
		d.send(r, func(i int) (frame, bool) { return commandFrame(d.motors[i].ID, clearError), d.states[i].failed })
	}
	switch {
	case d.writes > switchWrites:
	case drive == hal.Limp:
		d.sendAll(r, disable)
	default:
		d.sendAll(r, enable)
		d.send(r, d.target)
	}
}

func (d *Driver) target(i int) (frame, bool) {
	return commandFrame(d.motors[i].ID, d.Ranges[i].encodeCommand(d.targets[i])), true
}

func (d *Driver) sendAll(r *bus.Round, word uint64) {
	d.send(r, func(i int) (frame, bool) { return commandFrame(d.motors[i].ID, word), true })
}

// send gives a frame to each motor for which there is one, in bursts that the adapter can hold.
func (d *Driver) send(r *bus.Round, frameFor func(motor int) (frame, bool)) {
	var burst bus.Set
	for i := range d.motors {
		if f, ok := frameFor(i); ok {
			r.Out = f.append(r.Out)
			burst |= 1 << i
		}
		if bits.OnesCount32(uint32(burst)) == maxBurst || burst != 0 && i == len(d.motors)-1 {
			r.Expect(burst, lineSize)
			burst = 0
		}
	}
}

// Split implements bus.Protocol.
func (d *Driver) Split(p []byte) int { return splitFrame(p) }

// Decode goes by the id in the data, so the motors may reply to any identifier.
func (d *Driver) Decode(line []byte) (int, *bus.Reading) {
	var f frame
	f.decode(line)
	i := bus.Find(d.motors, d.Dialect.sender(&f))
	if i < 0 || d.Dialect == Damiao && f.id == registerID { // another host's request
		return -1, nil
	}
	m := &d.states[i]
	d.heard = true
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
	droppedOut := d.Dialect == Damiao && driven && f.data[0]>>4 != damiaoOn
	if (droppedOut || m.wrongMode()) && d.reading.Status == hal.MotorOK {
		d.reading.Status = hal.MotorOther
	}
	m.failed = d.reading.Status != hal.MotorOK
	return i, &d.reading
}
