// Package servo is what chains of position servos share. They have tables of
// registers, which one packet writes in all of them, or asks all of them to read out in turn.
package servo

import (
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Instructions, and the id that addresses every servo.
const (
	Ping, Read, Write, SyncRead, SyncWrite = 0x01, 0x02, 0x03, 0x82, 0x83
	Broadcast                              = 254
)

const (
	// Count is the angle of one step of position, in rad, and Centre the position that stands for zero.
	Count  = 2 * 3.141592653589793 / 4096
	Centre = 2048

	// engageWrites is how many commands carry the settings that switch torque on, since none is acknowledged.
	engageWrites = 3
)

// Register is a run of bytes in the table.
type Register struct{ Address, Size int }

// Setting is a value for a register.
type Setting struct {
	Register
	Value uint32
}

// Gains are a servo's own position gains, in its own units. A negative one is left as it is.
type Gains struct{ P, I, D int }

// Settings lists those that are given.
func (g Gains) Settings(p, i, d Register) (settings []Setting) {
	for k, value := range []int{g.P, g.I, g.D} {
		if value >= 0 {
			settings = append(settings, Setting{[]Register{p, i, d}[k], uint32(value)})
		}
	}
	return settings
}

// Framing is a family's packets.
type Framing interface {
	// AddressSize is the bytes of an address, and of a count.
	AddressSize() int
	// Append encodes a packet.
	Append(dst []byte, id, instruction byte, params []byte) []byte
	// Split finds packets in a bus.Stream.
	Split(p []byte) int
	// Open decodes a packet that Split found, and may overwrite it.
	Open(frame []byte) (id, instruction byte, params []byte)
}

// Layout is the registers that a Driver uses. Replies are told apart by size, so those of the three that it reads differ.
type Layout struct {
	// Identity is read once, State at every poll, and Health from one servo after each command.
	Identity, State, Health Register
	Goal                    Register
	// Release switches torque off, and Engage on.
	Release, Engage []Setting
	// ReplyOverhead is the bytes of a reply besides its data.
	ReplyOverhead int
}

// Family is the host's knowledge of one make of servo.
type Family interface {
	Framing
	// Reply decodes what Split found, if it is a reply.
	Reply(frame []byte) (id, status byte, data []byte, ok bool)
	// Inspect judges a servo's settings.
	Inspect(identity []byte) (advice string, err error)
	// Reading decodes a servo's state.
	Reading(identity []byte, status byte, state []byte) bus.Reading
	// Health judges a servo; driven says that it should be following its goal.
	Health(health []byte, driven bool) hal.MotorStatus
}

// Driver is the host's end of one chain. It implements bus.Protocol and bus.Inspector.
type Driver struct {
	family Family
	layout Layout
	motors []bus.Motor
	servos []known
	order  []int // in which to ask them

	engaged int // active commands in a row, up to one more than engageWrites
	checked int // the servo whose health was asked for last
	params  []byte
	reading bus.Reading
}

type known struct {
	identity []byte
	unfit    bool
	health   hal.MotorStatus
}

// NewDriver speaks to these servos.
func NewDriver(family Family, layout Layout, motors []bus.Motor) *Driver {
	d := &Driver{family: family, layout: layout, motors: motors, servos: make([]known, len(motors)), params: make([]byte, 0, bus.MaxFrame)}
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
	var unknown bus.Set
	for i := range d.servos {
		if d.servos[i].identity == nil {
			unknown |= 1 << i
		}
	}
	if unknown != 0 {
		d.read(r, d.layout.Identity, unknown)
	}
	d.read(r, d.layout.State, bus.All(len(d.motors)))
}

// Command sends the positions alone. Whatever is not active is torque off.
func (d *Driver) Command(r *bus.Round, drive hal.Drive, targets []bus.Target) {
	if drive != hal.Active || d.engaged == 0 {
		d.set(r, d.layout.Release)
	}
	if drive == hal.Active {
		// The goal comes first, or switching torque on would send the servo to its old one.
		d.write(r, d.layout.Goal, func(i int) uint32 {
			return uint32(bus.Clamp(targets[i].Position/Count+Centre+0.5, 0, 2*Centre-1))
		})
		if d.engaged = min(d.engaged, engageWrites) + 1; d.engaged <= engageWrites {
			d.set(r, d.layout.Engage)
		}
	} else {
		d.engaged = 0
	}
	// A servo that restarted or stopped by itself goes on answering as if nothing had happened.
	d.checked = (d.checked + 1) % len(d.motors)
	d.read(r, d.layout.Health, 1<<d.checked)
}

func (d *Driver) begin(reg Register) []byte {
	size := d.family.AddressSize()
	return appendLittle(appendLittle(d.params[:0], uint32(reg.Address), size), uint32(reg.Size), size)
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
	switch s := &d.servos[i]; {
	case len(data) == d.layout.Identity.Size && s.identity == nil:
		_, err := d.family.Inspect(data)
		s.identity, s.unfit = slices.Clone(data), err != nil
	case len(data) == d.layout.Health.Size:
		s.health = d.family.Health(data, d.engaged > engageWrites)
	case len(data) == d.layout.State.Size && s.identity != nil:
		d.reading = d.family.Reading(s.identity, status, data)
		if s.health != hal.MotorOK {
			d.reading.Status = s.health
		} else if s.unfit {
			d.reading.Status = hal.MotorOther
		}
		return i, &d.reading
	}
	return i, nil
}

// Inspect implements bus.Inspector.
func (d *Driver) Inspect(motor int, _, _ float32) ([]string, error) {
	if d.servos[motor].identity == nil {
		return nil, nil
	}
	advice, err := d.family.Inspect(d.servos[motor].identity)
	if advice == "" {
		return nil, err
	}
	return []string{advice}, err
}
