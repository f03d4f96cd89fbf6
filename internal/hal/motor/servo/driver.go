package servo

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

const (
	// tries is how many commands in a row carry a request that matters, in case one is lost.
	tries = 3
	// An arming spends that many commands on the settings that switch torque on, since none
	// is acknowledged, and as many again at most on reading one of them back.
	engagedAfter, confirmedAfter = tries, 2 * tries
)

// Driver is the host's end of one chain. It implements bus.Protocol, bus.Inspector, bus.Clearer and bus.Noticer.
type Driver struct {
	family Family
	layout Layout
	motors []bus.Motor
	servos []servoState
	order  []int // in which to ask them

	active       int     // commands in a row, up to one more than confirmedAfter
	checked      int     // the servo whose health was asked for last
	unidentified bus.Set // whose identity the last poll asked for
	alerted      bus.Set // whose last reply said that they have a lasting error
	unconfirmed  bus.Set // yet to give the doubtful setting back
	params       []byte
	reading      bus.Reading
}

// servoState is a servo as the host knows it.
type servoState struct {
	identity []byte
	unfit    bool // its settings do not let it be driven
	health   hal.MotorStatus
	fatal    hal.MotorStatus // a lasting error
	reboots  int             // requests still to send
	notices
}

// NewDriver speaks to these servos.
func NewDriver(family Family, layout Layout, motors []bus.Motor) *Driver {
	d := &Driver{
		family: family, layout: layout, motors: motors,
		servos: make([]servoState, len(motors)), params: make([]byte, 0, bus.MaxFrame),
	}
	for i := range motors {
		d.order = append(d.order, i)
	}
	return d
}

// Traits implements bus.Protocol. Torque is not among the signals: the servos report current or duty cycle.
func (d *Driver) Traits() bus.Traits {
	n, l := len(d.motors), &d.layout
	return bus.Traits{
		Signals: hal.HasTemperature | hal.HasVoltage, Turnaround: 20 * time.Microsecond,
		// A command writes every goal and asks one servo for its health. Four overheads cover the packets' framing.
		CommandSize: n*(1+l.Goal.Size) + l.Health.Size + 4*l.ReplyOverhead,
		Ceilings:    slices.Repeat([]bus.Target{{Position: Centre * Count}}, n),
	}
}

// Poll reads the state of all with one request.
func (d *Driver) Poll(r *bus.Round, missed bus.Set) {
	// Each servo waits for the one before it, so a silent one goes last, where it holds up no other.
	if at := slices.IndexFunc(d.order, missed.Has); at >= 0 {
		first := d.order[at]
		d.order = append(slices.Delete(d.order, at, at+1), first)
	}
	d.unidentified = 0
	for i := range d.servos {
		if d.servos[i].identity == nil {
			d.unidentified |= 1 << i
		}
	}
	if d.unidentified != 0 {
		d.read(r, d.layout.Identity, d.unidentified)
	}
	// A second error changes nothing in a reply, so a servo that has one is asked at every poll.
	if d.alerted != 0 {
		d.read(r, d.layout.Lasting.Register, d.alerted)
	}
	d.read(r, d.layout.State, bus.All(len(d.motors)))
	d.alerted = 0
}

// Command sends the positions alone. Whatever is not active is torque off.
func (d *Driver) Command(r *bus.Round, drive hal.Drive, targets []bus.Target) {
	if drive != hal.Active || d.active == 0 {
		d.set(r, d.layout.Release)
	}
	if drive != hal.Active {
		d.active = 0
		if !d.reboot(r) {
			d.checkNext(r)
		}
		return
	}
	// The goal comes first, or switching torque on would send the servo to its old one.
	d.write(r, d.layout.Goal, func(i int) uint32 { return goal(targets[i].Position) })
	d.active = min(d.active, confirmedAfter) + 1
	if d.active <= engagedAfter {
		d.set(r, d.layout.Engage)
	}
	if !d.confirm(r) {
		d.checkNext(r)
	}
}

// goal is the count that is nearest to an angle.
func goal(angle float32) uint32 { return uint32(bus.Clamp(angle/Count+Centre+0.5, 0, TopCount)) }

// checkNext asks one servo how it is. One that restarted or stopped goes on answering as if nothing had happened.
func (d *Driver) checkNext(r *bus.Round) {
	d.checked = (d.checked + 1) % len(d.motors)
	d.read(r, d.layout.Health, 1<<d.checked)
}

// confirm reads the doubtful setting back once it has been written, and reports whether it asked for anything.
func (d *Driver) confirm(r *bus.Round) bool {
	doubtful := d.layout.Doubtful
	switch {
	case doubtful == nil:
	case d.active <= engagedAfter:
		d.unconfirmed = bus.All(len(d.motors))
	case d.active <= confirmedAfter && d.unconfirmed != 0:
		d.read(r, doubtful.Register, d.unconfirmed)
		return true
	default:
		for i := range d.servos {
			if d.unconfirmed.Has(i) {
				d.servos[i].note(doubtful.Otherwise)
			}
		}
		d.unconfirmed = 0
	}
	return false
}

// begin starts the parameters of a request with the register's address and size.
func (d *Driver) begin(reg Register) []byte {
	size := d.family.AddressSize()
	params := appendLittle(d.params[:0], uint32(reg.Address), size)
	return appendLittle(params, uint32(reg.Size), size)
}

func (d *Driver) read(r *bus.Round, reg Register, from bus.Set) {
	params := d.begin(reg)
	for _, i := range d.order {
		if from.Has(i) {
			params = append(params, byte(d.motors[i].ID))
		}
	}
	r.Out = d.family.Append(r.Out, Broadcast, SyncRead, params)
	r.Expect(from, d.layout.ReplyOverhead+reg.Size)
}

func (d *Driver) write(r *bus.Round, reg Register, value func(motor int) uint32) {
	params := d.begin(reg)
	for i, m := range d.motors {
		params = appendLittle(append(params, byte(m.ID)), value(i), reg.Size)
	}
	r.Out = d.family.Append(r.Out, Broadcast, SyncWrite, params)
}

func (d *Driver) set(r *bus.Round, settings []Setting) {
	for _, s := range settings {
		d.write(r, s.Register, func(int) uint32 { return s.Value })
	}
}

// Split implements bus.Protocol.
func (d *Driver) Split(p []byte) int { return d.family.Split(p) }

// Decode implements bus.Protocol.
func (d *Driver) Decode(frame []byte) (int, *bus.Reading) {
	id, status, data, ok := d.family.Reply(frame)
	i := bus.Find(d.motors, int(id))
	if !ok || i < 0 {
		return -1, nil
	}
	s, l := &d.servos[i], &d.layout
	if len(data) == l.Identity.Size && s.identity == nil {
		_, err := d.family.Inspect(data)
		s.identity, s.unfit = slices.Clone(data), err != nil
	}
	if s.identity == nil {
		return i, nil
	}
	if l.Lasting != nil {
		d.trackErrors(i, status, data)
	}
	switch {
	case l.Doubtful != nil && len(data) == l.Doubtful.Size && little(data) == l.Doubtful.Value:
		d.unconfirmed &^= 1 << i
	case len(data) == l.Health.Size:
		s.health = d.family.Health(s.identity, data, d.active > engagedAfter)
	// A servo's first state is left out: its errors were not asked for, and that poll is not of the usual length.
	case len(data) == l.State.Size && !d.unidentified.Has(i):
		d.reading = d.family.Reading(s.identity, status, data)
		d.reading.Status = cmp.Or(s.fatal, s.health, d.reading.Status)
		if s.unfit {
			d.reading.Status = cmp.Or(d.reading.Status, hal.MotorOther)
		}
		return i, &d.reading
	}
	return i, nil
}

// Inspect implements bus.Inspector.
func (d *Driver) Inspect(motor int, lo, hi float32) ([]string, error) {
	s := &d.servos[motor]
	if s.identity == nil {
		return nil, nil
	}
	advice, err := d.family.Inspect(s.identity)
	for text := s.next(); text != ""; text = s.next() {
		advice = append(advice, text)
	}
	// A goal that the servo refuses draws no reply, so this is the only time that it can be seen.
	lowest, highest, where := d.family.Limits(s.identity)
	if err == nil && (goal(lo) < lowest || goal(hi) > highest) {
		err = fmt.Errorf("the servo takes goals only from %d to %d, but the joint's limits need %d to %d; "+
			"widen its position limits (%s), or narrow the joint's", lowest, highest, goal(lo), goal(hi), where)
	}
	return advice, err
}
