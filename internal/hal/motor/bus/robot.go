package bus

import (
	"cmp"
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/interlock"
)

const (
	// silentAfter is how long a motor or the IMU may go unheard: three polls at 50 Hz.
	// It is counted in polls, so that a stall of our own is not blamed on them.
	silentAfter = 55 * time.Millisecond
	// closingRounds is how often Close sends its last command, as nothing will repeat it later.
	closingRounds = 3
)

// Robot is motors on several buses, and an IMU. It implements hal.Robot.
type Robot struct {
	clk         clock.Clock
	config      Config
	joints      []hal.Joint
	lines       []*line
	imu         attitude
	signals     hal.Signals
	silentPolls int

	movedAt time.Duration // when a joint last moved, or was silent
	settled bool          // the robot has been still or armed since Open, so going limp drops nothing

	trigger     interlock.Trigger
	latch       interlock.Latch
	fitToArm    bool      // the last Read found nothing against arming
	drive       hal.Drive // what the motors were last told
	written     bool      // they were told anything at all
	lastCommand time.Duration
	transit     time.Duration // of the last command, after its Write
	damp        hal.Command
	wasLimp     bool // the host's last command
	notices     notices
}

// Signals are the optional measurements that every motor gives, whatever the Description says.
func (r *Robot) Signals() hal.Signals { return r.signals }

// Read polls every bus at once, and waits about half a period. A motor that
// does not answer keeps its last reading, and State.Age says how old that is.
func (r *Robot) Read(s *hal.State) error {
	start := r.clk.Now()
	r.watchdog(start)
	r.clearLines()
	for _, l := range r.lines {
		l.poll()
		l.end = start + l.wait
	}
	r.exchange()
	up := r.finish()
	still := r.watchMotion(start)
	r.settled = r.settled || still

	*s = hal.State{Has: r.signals}
	oldest := start
	for _, l := range r.lines {
		s.LinkErrors += l.replies.Late + l.replies.Lost + l.replies.Damaged
		r.notices.gather(l)
		for i := range l.motors {
			r.judge(l, i, s)
			if m := &l.motors[i]; m.known {
				oldest = min(oldest, m.heard)
			}
		}
	}
	if still && s.Faults&hal.FaultMotor == 0 {
		r.fixTurns()
	}
	if err := r.imu.report(s, r.silentPolls, r.config.Period); errors.Is(err, hal.ErrDisconnected) {
		up = false
	} else if r.imu.known {
		oldest = min(oldest, r.imu.last.At)
	}
	if r.config.Stop != nil && r.config.Stop.Pressed() {
		s.Faults |= hal.FaultEmergencyStop
	}

	r.fitToArm = up && s.Faults == 0
	if r.latch.Armed() && !r.fitToArm {
		r.trip(0)
	}
	if !up {
		r.trigger.Reset()
		return hal.ErrDisconnected
	}
	s.Age = start - oldest
	s.Armed = r.latch.Armed()
	s.Faults |= r.latch.Faults()
	return nil
}

func (r *Robot) silent(m *tracked) bool { return !m.known || m.misses == r.silentPolls }

// judge puts one motor's reading and status into the state.
func (r *Robot) judge(l *line, i int, s *hal.State) {
	m := &l.motors[i]
	if l.missed.Has(i) {
		m.misses = min(m.misses+1, r.silentPolls)
	}
	silent := r.silent(m)
	turnStatus := hal.MotorOK
	if m.losesTurns {
		turnStatus = r.followTurns(m, silent)
	}
	if m.known {
		m.report(s)
	}

	// A fault of the line outranks silence, which outranks the motor's own status, which outranks its turns.
	s.Motor[m.Joint] = cmp.Or(s.Motor[m.Joint], turnStatus)
	if silent {
		s.Motor[m.Joint] = hal.MotorSilent
	}
	s.Motor[m.Joint] = cmp.Or(l.fault(silent), s.Motor[m.Joint])
	if s.Motor[m.Joint] != hal.MotorOK {
		s.Faults |= hal.FaultMotor
	}
}

// Write sends a command to every bus at once. It waits only where a motor must answer before the next is addressed.
func (r *Robot) Write(c *hal.Command) error {
	if !c.Finite(len(r.joints)) {
		return hal.ErrNotFinite
	}
	now := r.clk.Now()
	r.watchdog(now)
	r.lastCommand = now
	r.clearErrors(c.Drive)

	asksToArm := r.trigger.Next(c.Drive)
	if !r.allowed(c) {
		r.latch.Trip(hal.FaultCommand)
	} else if asksToArm && r.fitToArm {
		r.latch.Arm()
		r.fixTurns()
		r.settled = true
	}
	if !r.latch.Admit(c.Drive) {
		c = &r.damp
	}

	if r.send(c) {
		return nil
	}
	r.fitToArm = false
	if r.latch.Armed() {
		r.trip(0)
	}
	return hal.ErrDisconnected
}

// clearErrors acts on the first Limp of a run, and on each change to Limp. It goes by what the host
// asks for, since a motor's error keeps that Limp from reaching the motors.
func (r *Robot) clearErrors(drive hal.Drive) {
	first := drive == hal.Limp && !r.wasLimp
	r.wasLimp = drive == hal.Limp
	if !first {
		return
	}
	for _, l := range r.lines {
		if clearer, ok := l.Protocol.(Clearer); ok {
			clearer.Clear()
		}
	}
}

// allowed holds a finite command to the limits on the fields that its drive uses.
func (r *Robot) allowed(c *hal.Command) bool {
	for i := range r.joints {
		j := &r.joints[i]
		if c.Drive != hal.Limp && c.Kd[i] < 0 {
			return false
		}
		// A spring on a wheel's angle could unwind for ever.
		if c.Drive == hal.Active && j.Unbounded && c.Kp[i] != 0 {
			return false
		}
		if c.Drive == hal.Active && beyondLimits(c, i, j) {
			return false
		}
	}
	return c.Drive <= hal.Active
}

// beyondLimits judges joint i by the fields that only an Active command uses. The command must be finite.
func beyondLimits(c *hal.Command, i int, j *hal.Joint) bool {
	return c.Position[i] < j.Min || c.Position[i] > j.Max ||
		c.Kp[i] < 0 ||
		max(c.Velocity[i], -c.Velocity[i]) > j.MaxVelocity ||
		max(c.Torque[i], -c.Torque[i]) > j.MaxTorque
}

// watchdog keeps a host that stalled from carrying on as if it had not. During the stall, only the motors' own can act.
func (r *Robot) watchdog(now time.Duration) {
	if r.latch.Armed() && now-r.lastCommand >= hal.WatchdogTimeout {
		r.trip(hal.FaultWatchdog)
	}
}

func (r *Robot) trip(faults hal.Faults) {
	r.latch.Trip(faults)
	r.send(&r.damp)
}

// send reports whether every line is still there.
func (r *Robot) send(c *hal.Command) bool {
	start := r.clk.Now()
	r.clearLines()
	r.drive, r.written = c.Drive, true
	for _, l := range r.lines {
		if c.Drive == hal.Limp && !r.settled && l.damps() {
			l.round.clear() // its polls go on damping
			continue
		}
		l.command(c)
		l.end = start + max(r.config.Period/4, l.ReplyTimeout/2) // half of a poll's time
		l.end += time.Duration(len(l.round.exchanges)) * l.delay
	}
	r.exchange()
	r.transit = max(r.lastArrival(), start) - r.clk.Now()
	return r.up()
}

// Close leaves limp motors limp, and any others in the safe state.
func (r *Robot) Close() error {
	for i := 0; r.written && i < closingRounds; i++ {
		if r.drive == hal.Limp {
			r.send(&hal.Command{})
		} else {
			r.trip(0)
		}
	}
	r.written = false
	var err error
	for _, l := range r.lines {
		l.collect(r.clk.Now)
		err = errors.Join(err, l.conn.Close())
	}
	r.notices.stop()
	return errors.Join(err, r.config.CloseSensors())
}
