package m8010

import (
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// halfCount makes the gains round: one count is 0.03 at the joint, so cutting would take 6 % off a kd of 0.5.
const halfCount = gainScale / 32768 / 2

// Driver is the host's end of one bus. It implements bus.Protocol and bus.Repeater.
type Driver struct {
	motors  []bus.Motor
	targets []bus.Target
	reading bus.Reading
}

// NewDriver speaks to these motors.
func NewDriver(motors []bus.Motor) *Driver {
	return &Driver{motors: motors, targets: make([]bus.Target, len(motors))}
}

// Traits implements bus.Protocol.
func (d *Driver) Traits() bus.Traits {
	return bus.Traits{
		Signals: hal.HasTorque | hal.HasTemperature, Turnaround: 50 * time.Microsecond, LosesTurns: true,
		Ceilings: slices.Repeat([]bus.Target{{Kp: maxGain, Kd: maxGain}}, len(d.motors)),
	}
}

// PollWith implements bus.Repeater.
func (d *Driver) PollWith(targets []bus.Target) { copy(d.targets, targets) }

// Poll repeats the last command, one motor at a time.
func (d *Driver) Poll(r *bus.Round, _ bus.Set) {
	for i, t := range d.targets {
		t.Kp, t.Kd = t.Kp+halfCount, t.Kd+halfCount
		r.Out = appendCommand(r.Out, d.motors[i].ID, closedLoop, t)
		r.Expect(1<<i, replySize)
	}
}

// Command needs no drive: limp and damping are targets like any other.
func (d *Driver) Command(r *bus.Round, _ hal.Drive, targets []bus.Target) {
	d.PollWith(targets)
	d.Poll(r, 0)
}

// Split implements bus.Protocol.
func (d *Driver) Split(p []byte) int { return splitReply(p) }

// Decode implements bus.Protocol.
func (d *Driver) Decode(frame []byte) (int, *bus.Reading) {
	var id int
	id, d.reading = decodeReply(frame)
	return bus.Find(d.motors, id), &d.reading
}
