package unitreeudp

import (
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/udp"
	"github.com/trotrt/trot/internal/hal/factory/unitree"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// period is that of the maker's examples.
	period = 2 * time.Millisecond
	// probePeriod is slow enough that a controller on the robot, which commands it every period, is not disturbed.
	probePeriod = 100 * time.Millisecond
	// lostAfter is the silence after which the robot may have been restarted, and be standing by itself.
	lostAfter = time.Second
	// A calf bears weight if it is unfolded by this much and has this share of its torque. Standing takes 12 to 25%.
	unfoldedRad, bearingShare = 0.4, 0.05
)

var errStanding = errors.New("the robot stood when it was first asked, so something else drives it\n" +
	"  lay it down and put it in low-level mode; if a program that has ended left it standing, it now sinks, damped")

// Settings say how a robot differs from others of its kind.
type Settings struct {
	Layout *Layout
	// MaskedCRC is for a Go1 that ignores commands with the plain one.
	MaskedCRC bool
}

// lowLevel says how the operator gets the robot to listen.
func (s Settings) lowLevel() string {
	if s.Layout == A1 {
		return "lay it down, and stop its own controller as its manual says"
	}
	return "on the remote, press L2+A until it lies down, then L2+B, then L1+L2+start"
}

// asking is how the driver asks for states while it has no command to pass on.
type asking uint8

const (
	probing asking = iota // now and then, until an answer shows that nothing holds the robot up
	polling               // once per period
	barred                // never again, as the robot is somebody else's
)

// Driver is a factory.Protocol.
type Driver struct {
	settings Settings
	host     factory.Host
	route    udp.Route
	reader   udp.Reader
	damping  hal.Command

	asking              asking
	nextProbe, answered time.Duration
	sent, commanded     bool // Send was called since the last Step, and ever
	answers             tally
	refusedSize         int     // of the last datagram that was no state, plus one
	fitting             *Layout // another one, in which that datagram is a state

	state, previous State
	report          factory.Report
	out             []byte
}

// NewDriver talks through conn, which it then owns.
func NewDriver(s Settings, host factory.Host, route udp.Route, conn port.Conn) *Driver {
	if !host.Inspect {
		host.Note("the robot must be in low-level mode, which Trot cannot see: " + s.lowLevel())
	}
	return &Driver{
		settings: s, host: host, route: route, reader: udp.Reader{Conn: conn},
		damping: interlock.Damping(host.Description), out: make([]byte, 0, s.Layout.CommandSize),
	}
}

// Traits implements factory.Protocol.
func (*Driver) Traits() factory.Traits {
	return factory.Traits{
		Period: period, Patience: time.Second, StateTimeout: hal.WatchdogTimeout - 10*period,
		Rate: float64(time.Second / period),
	}
}

// Step implements factory.Protocol. There is nothing to take over: a robot that answers and lies limp is ours.
func (d *Driver) Step(now time.Duration, wanted bool) (ours bool, err error) {
	d.reader.Drain(now, d.take)
	lost := d.answers.lost(now)
	if d.asking == polling {
		d.host.Inbox.Missed(lost)
		if d.host.Inbox.Age(now) > lostAfter {
			d.asking = probing
		}
	}

	due := d.asking == polling || d.asking == probing && now >= d.nextProbe
	if due && !d.sent {
		d.nextProbe = now + probePeriod
		_ = d.write(&d.damping) // a link that fails shows in the missing answer
	}
	d.sent = false
	if wanted && d.asking != polling {
		return false, d.Silence()
	}
	return wanted, nil
}

// take delivers a datagram that is a new state, unless it shows that something else holds the robot up.
func (d *Driver) take(datagram []byte, at time.Duration) {
	asked := d.answers.received()
	if !d.settings.Layout.ParseState(datagram, &d.state) {
		d.refusedSize, d.fitting = len(datagram)+1, layoutOf(datagram)
		d.host.Inbox.Missed(1)
		return
	}
	d.refusedSize = 0
	// Its tick is part of a state, so a repeat is no news. Were it delivered, a hung robot would seem alive.
	// Two commands within one of the robot's ticks get the same answer, so only one that is not asked for is an error.
	if d.state == d.previous {
		if !asked {
			d.host.Inbox.Missed(1)
		}
		return
	}
	d.previous, d.answered = d.state, at
	switch {
	case d.asking == barred:
	case !d.commanded && d.standing():
		// A live controller overwrites the one damping command that it took to learn this.
		d.asking = barred
	case d.asking == probing && d.standing():
		// It may be our own last command from before a silence, which the probes will end.
	default:
		d.asking = polling
		d.state.fill(&d.report)
		d.host.Inbox.Deliver(&d.report, at)
	}
}

// standing reports whether two legs bear weight by more than our damping. A robot that hangs limp does not.
func (d *Driver) standing() bool {
	bearing := 0
	for calf := 2; calf < Joints; calf += 3 {
		m, j := &d.state.Motors[calf], &d.host.Description.Joints[calf]
		torque := min(fmath.Abs(m.Torque), fmath.Abs(m.Torque+j.DampKd*m.Velocity))
		if m.Position > j.Rest+unfoldedRad && torque > bearingShare*j.MaxTorque {
			bearing++
		}
	}
	return bearing >= 2
}

// fill puts a state into Trot's terms.
func (s *State) fill(r *factory.Report) {
	out := &r.State
	out.Has = hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasFootForce
	out.Quaternion, out.Gyro, out.Acceleration = s.Quaternion, s.Gyro, s.Acceleration
	for i, m := range s.Motors {
		out.Position[i], out.Velocity[i], out.Torque[i] = m.Position, m.Velocity, m.Torque
		out.Temperature[i], out.Motor[i] = float32(m.Celsius), hal.MotorOK
		if m.Mode == ModeOverheated {
			out.Motor[i] = hal.MotorTooHot
		}
	}
	for i, force := range s.FootForce {
		out.FootForce[i] = float32(force)
	}
	out.Voltage = 0
	for _, cell := range s.CellMillivolts {
		out.Voltage += float32(cell) / 1000
	}
	if out.Voltage > 0 {
		out.Has |= hal.HasVoltage
	}
	r.Remote = unitree.ReadRemote(s.Remote[:])
}

// Send implements factory.Protocol.
func (d *Driver) Send(c *hal.Command) error {
	d.sent, d.commanded = true, true
	return d.write(c)
}

func (d *Driver) write(c *hal.Command) error {
	d.answers.asked()
	return d.reader.Conn.Write(d.encode(d.out, c), 0)
}

func (d *Driver) encode(out []byte, c *hal.Command) []byte {
	var motors Command
	for i := range motors {
		motors[i] = MotorCommand{ModeServo, c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i]}
		if c.Drive == hal.Limp {
			motors[i] = Idle
		}
	}
	return d.settings.Layout.AppendCommand(out, &motors, d.settings.MaskedCRC)
}

// Will implements factory.Protocol.
func (d *Driver) Will(damping *hal.Command) watcher.Will { return d.route.Will(d.encode(nil, damping)) }

// Silence implements factory.Protocol.
func (d *Driver) Silence() error {
	switch {
	case d.asking == barred || d.standing() && d.host.Clock.Now() < d.answered+lostAfter:
		return errStanding
	case d.refusedSize != 0 && d.fitting != nil:
		return fmt.Errorf("the robot answers in layout %s, and not %s; put `layout: %[1]s` under hardware.unitree_udp",
			d.fitting.Name, d.settings.Layout.Name)
	case d.refusedSize != 0:
		return fmt.Errorf("the robot answers with %d bytes that are no state of layout %s, which has %d and a CRC; "+
			"try another `layout` under hardware.unitree_udp: go1, go1_old or a1",
			d.refusedSize-1, d.settings.Layout.Name, d.settings.Layout.StateSize)
	}
	other := "its firmware may need another `layout` under hardware.unitree_udp"
	if d.settings.Layout != A1 {
		other += ", or the other `crc`: plain or masked"
	}
	return fmt.Errorf("no answer from the robot at %v\n"+
		"  1. check that it is on, and that the cable goes to this interface, whose address is %v: `ping %v`\n"+
		"  2. put it in low-level mode: %s\n"+
		"  3. %s", d.route.Robot, d.route.Local.Addr(), d.route.Robot.Addr(), d.settings.lowLevel(), other)
}

// Examine implements factory.Protocol.
func (d *Driver) Examine() []factory.Finding {
	if d.asking == barred {
		return []factory.Finding{{
			Check:   "controller",
			Message: "something else has stood the robot up",
			Fix:     d.settings.lowLevel(),
			Fails:   true,
		}}
	}
	return []factory.Finding{{
		Check:   "controller",
		Message: "nothing holds the robot up, but no reading shows whether it is in low-level mode",
		Fix:     "if you have not yet done so, " + d.settings.lowLevel(),
	}}
}

// Close implements factory.Protocol. No datagram starts the robot's own controller.
func (d *Driver) Close(handBack bool) error {
	if handBack {
		d.host.Note("this robot cannot be handed back over the network; switch it off and on for its own controller")
	}
	return d.reader.Conn.Close()
}
