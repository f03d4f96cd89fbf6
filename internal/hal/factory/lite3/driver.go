package lite3

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/udp"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// period keeps the rate above 500 Hz even with jitter. The maker's code hints at a timeout of only 5 ms.
	period = time.Millisecond
	// stateTimeout rides out the gaps of 150 ms that a working robot has been seen to have.
	stateTimeout = 200 * time.Millisecond
	// robotTimeout is how long the robot waits for a command before it takes control back.
	robotTimeout = time.Second
	// homingTime is how long the maker's library waits for the homing.
	homingTime = 7 * time.Second
	// The maker's library damps for this long, and with this gain, before it gives control back.
	handBackTime, handBackKd = 2 * time.Second, 5
	// openingTime is spent at zero gains once control is taken, so that the fast states have begun.
	openingTime = 200 * time.Millisecond

	// A knee is folded within foldedRad of its rest angle, which leaves out a crouch.
	foldedRad = 0.45
	// strayRad is more than a knee can pass its limits by, so a reading beyond that is not its true angle.
	strayRad = 0.2
	// levelDegrees is the most tilt at which the legs may be homed, as for arming.
	levelDegrees = 30
	// maxForce, in N, is forty times the robot's weight. Beyond it, those bytes are taken to hold something else.
	maxForce = 5000
)

const layItDown = "lay it on its belly with its legs folded, in its ready pose"

var (
	errNotLying = errors.New("the robot is not lying, and taking control would jerk its legs; " + layItDown)
	errGap      = errors.New("the link was silent for a second, so the robot has taken control back")
)

// phase is how far the driver has got with taking control.
type phase uint8

const (
	listening phase = iota
	homing
	opening
	driving
)

// Driver is a factory.Protocol.
type Driver struct {
	host   factory.Host
	route  udp.Route
	reader udp.Reader

	opened       time.Duration
	lastStep     time.Duration
	phase        phase
	phaseEnd     time.Duration
	homed, taken bool // in this run
	sent         bool // Send was called since the last Step
	active       bool // the last command was Active
	heard        bool // a state has come
	heardOther   bool // some other datagram has come

	state, next State
	report      factory.Report
	out         []byte
}

// NewDriver talks through conn, which it then owns.
func NewDriver(host factory.Host, route udp.Route, conn port.Conn) *Driver {
	return &Driver{
		host: host, route: route, reader: udp.Reader{Conn: conn},
		opened: host.Clock.Now(), out: make([]byte, 0, commandSize),
	}
}

// Traits implements factory.Protocol.
func (*Driver) Traits() factory.Traits {
	return factory.Traits{Period: period, Patience: 2 * time.Second, StateTimeout: stateTimeout, NoRemote: true}
}

// Step implements factory.Protocol.
func (d *Driver) Step(now time.Duration, wanted bool) (ours bool, err error) {
	d.reader.Drain(now, d.take)
	silent := d.host.Inbox.Age(now) >= robotTimeout
	stalled := now-d.lastStep >= robotTimeout
	sent := d.sent
	d.lastStep = now
	d.sent = false

	// A homing cannot be called off, so it runs to its end whether the robot is still wanted or not.
	if d.phase == homing && now >= d.phaseEnd {
		d.phase = listening
		d.homed = true
	}
	switch {
	case d.phase == homing:
		return false, nil
	case !wanted:
		d.phase = listening
	case d.phase == listening && silent:
		return false, d.Silence()
	case d.phase == listening:
		return false, d.begin(now)
	case silent || stalled:
		return false, errGap
	case now >= d.phaseEnd:
		d.phase = driving
	}
	if !sent && (d.phase != listening || d.mayPrompt(now, silent)) {
		_ = d.write(&Command{}) // a link that fails shows in the missing states
	}
	return d.phase == driving, nil
}

// mayPrompt reports whether to send zero gains without having control, since fast states may come only while
// commands do. The robot should ignore them; should it not, one that lies cannot fall.
func (d *Driver) mayPrompt(now time.Duration, silent bool) bool {
	if d.heard {
		return !silent && d.lying()
	}
	// Its pose is not known. By now it has taken control back from any program before us, and so will not obey.
	return d.heardOther && !d.host.Inspect && now-d.opened > robotTimeout
}

// begin homes the joints, or takes control if that is done.
func (d *Driver) begin(now time.Duration) error {
	if !d.lying() {
		return errNotLying
	}
	if d.homed {
		d.phase, d.phaseEnd = opening, now+openingTime
		d.taken = true
		return d.takeControl()
	}
	if err := d.request(CodeHome); err != nil {
		return fmt.Errorf("asking it to home its joints: %w", err)
	}
	d.phase, d.phaseEnd = homing, now+homingTime
	d.host.Note("the robot homes its joints for 7 s: its legs move, and only its power switch stops them")
	return nil
}

// takeControl asks twice, as the maker's library does, since nothing confirms it.
func (d *Driver) takeControl() error { return errors.Join(d.request(CodeTake), d.request(CodeTake)) }

// lying reports whether the robot is level, and no knee is unfolded. A knee beyond its range does not count, since
// it is not known what a joint reads before its first homing, and a robot that stands has had that.
func (d *Driver) lying() bool {
	for knee := 2; knee < Joints; knee += 3 {
		angle, j := d.state.Motors[knee].Position, &d.host.Description.Joints[knee]
		folded := fmath.Abs(angle-j.Rest) < foldedRad
		stray := angle < j.Min-strayRad || angle > j.Max+strayRad
		if !folded && !stray {
			return false
		}
	}
	return math.Hypot(float64(d.state.Degrees[0]), float64(d.state.Degrees[1])) < levelDegrees
}

// take delivers a datagram that is a new state.
func (d *Driver) take(datagram []byte, at time.Duration) {
	if !ParseState(datagram, &d.next) {
		d.heardOther = true
		if CodeOf(datagram) == CodeState {
			d.host.Inbox.Missed(1)
		}
		return
	}
	// A state that is repeated or overtaken is no news. A tick that goes back further is a restart.
	if behind := d.state.Tick - d.next.Tick; d.heard && behind < uint32(robotTimeout.Milliseconds()) {
		d.host.Inbox.Missed(1)
		return
	}
	if d.heard && int32(d.next.Tick-d.state.Tick) < 0 {
		d.homed = false // the robot has restarted
	}
	d.state, d.heard = d.next, true
	d.state.fill(&d.report.State)
	d.host.Inbox.Deliver(&d.report, at)
}

// fill puts a state into Trot's terms.
func (s *State) fill(out *hal.State) {
	out.Has = hal.HasTorque | hal.HasTemperature | hal.HasAcceleration | hal.HasFootForce
	out.Quaternion, out.Gyro, out.Acceleration = s.Quaternion(), s.Gyro, s.Acceleration
	for i, m := range s.Motors {
		out.Position[i], out.Velocity[i], out.Torque[i] = m.Position, m.Velocity, m.Torque
		out.Temperature[i] = m.Celsius
	}
	for i, f := range s.Forces {
		out.FootForce[i] = 0
		if size := math.Sqrt(f[0]*f[0] + f[1]*f[1] + f[2]*f[2]); size < maxForce {
			out.FootForce[i] = float32(size)
		}
	}
}

// Send implements factory.Protocol.
func (d *Driver) Send(c *hal.Command) error {
	arming := c.Drive == hal.Active && !d.active
	d.sent, d.active = true, c.Drive == hal.Active
	// Nothing shows whether a short gap has cost us control, so each arming takes it again.
	if arming && d.lying() {
		_ = d.takeControl() // if this fails, so does the command below
	}
	motors := convert(c)
	return d.write(&motors)
}

func convert(c *hal.Command) (motors Command) {
	for i := range motors {
		motors[i] = MotorCommand{c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i]}
	}
	return motors
}

func (d *Driver) write(c *Command) error { return d.reader.Conn.Write(AppendCommand(d.out, c), 0) }

func (d *Driver) request(code Code) error { return d.reader.Conn.Write(AppendRequest(d.out, code), 0) }

// Will implements factory.Protocol.
func (d *Driver) Will(damping *hal.Command) watcher.Will {
	motors := convert(damping)
	return d.route.Will(AppendCommand(nil, &motors))
}

// Silence implements factory.Protocol.
func (d *Driver) Silence() error {
	if d.heardOther && !d.heard {
		return fmt.Errorf("the robot at %v sends to this computer, but no state of its joints; "+
			"restart its motion program, and check that its firmware has the motion SDK", d.route.Robot.Addr())
	}
	return fmt.Errorf("no state from the robot at %[1]v\n"+
		"  1. it sends only to the address in ~/jy_exe/conf/network.toml on its own computer: "+
		"put %[2]v and port %[3]d there, and restart its motion program\n"+
		"  2. check that it is on, and on this interface's network: `ping %[1]v`\n"+
		"  3. let UDP port %[3]d through this computer's firewall",
		d.route.Robot.Addr(), d.route.Local.Addr(), d.route.Local.Port())
}

// Examine implements factory.Protocol.
func (d *Driver) Examine() []factory.Finding {
	f := factory.Finding{Check: "controller", Message: "the robot lies folded, so control can be taken"}
	if !d.lying() {
		f.Message, f.Fix, f.Fails = "the robot is not lying, so control cannot be taken", layItDown, true
	}
	return []factory.Finding{f}
}

// Close implements factory.Protocol. If control is not given back, the robot takes it a second later, and damps.
func (d *Driver) Close(handBack bool) (err error) {
	if d.taken && handBack {
		var damping Command
		for i := range damping {
			damping[i].Kd = handBackKd
		}
		err = d.write(&damping)
		d.host.Clock.SleepUntil(d.host.Clock.Now() + handBackTime)
		err = errors.Join(err, d.request(CodeGiveBack))
	}
	return errors.Join(err, d.reader.Conn.Close())
}
