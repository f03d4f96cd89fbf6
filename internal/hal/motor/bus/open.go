package bus

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/interlock"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// openTimeout allows for motors and an IMU that are still starting up.
	openTimeout = 2 * time.Second
	// openWait is the time for one poll in Open, long enough to hear a motor whose settings make it slow.
	openWait = 200 * time.Millisecond
)

// Bus is one serial line and its motors.
type Bus struct {
	Name     string
	Dial     port.Dialer
	Baud     int
	Protocol Protocol
	Motors   []Motor // in the Protocol's order
	// ReplyTimeout is how long a poll of all its motors is waited for. Zero leaves that to Open.
	ReplyTimeout time.Duration
}

// Config is a robot's devices. Each joint has exactly one motor.
type Config struct {
	Description *hal.Description
	// Period is the time between ticks.
	Period time.Duration
	Buses  []Bus
	// IMU and Stop belong to the Robot from the call of Open, even one that fails. Stop may be nil.
	IMU      IMU
	Mounting Mounting
	Stop     Stop
	// Inspect is for checking and calibrating: what does not answer or is set up wrongly is
	// left for State and Warn to tell, and lost turns are settled at the first reading.
	Inspect bool
	// Warn may be nil. Only Open calls it.
	Warn func(string)
	// Note may be nil. It hears of what is noticed after Open, on a goroutine of its own.
	Note func(string)
	// Object, if not nil, takes from Warn what only an inspection lets pass.
	Object func(error)
}

// ErrAbsent matches the problem of a motor or an IMU that does not answer.
var ErrAbsent = errors.New("absent")

type absence struct{ error }

func (absence) Is(target error) bool { return target == ErrAbsent }

// CloseSensors closes the IMU and the Stop, for a caller that does not get as far as Open.
func (c *Config) CloseSensors() (err error) {
	if c.IMU != nil {
		err = c.IMU.Close()
	}
	if c.Stop != nil {
		err = errors.Join(err, c.Stop.Close())
	}
	return err
}

// Open dials every bus, and waits up to 2 s for every motor and the IMU and up to 10 s for the robot to lie still.
// The robot starts disarmed. Until the first Write no setting is changed, and no motor is switched on.
func Open(clk clock.Clock, config Config) (*Robot, error) {
	r := &Robot{
		clk: clk, config: config, joints: config.Description.Joints, trigger: interlock.Primed(),
		imu: attitude{sensor: config.IMU, mounting: config.Mounting}, damp: interlock.Damping(config.Description),
	}
	if r.config.Warn == nil {
		r.config.Warn = func(string) {}
	}
	if err := r.start(); err != nil {
		r.Close()
		return nil, err
	}
	r.startNotices()
	return r, nil
}

func (r *Robot) start() error {
	period := r.config.Period
	if period <= 0 || period > hal.WatchdogTimeout/3 {
		return fmt.Errorf("a period of %v is not within a third of the %v watchdog; run at 30 Hz or more",
			period, hal.WatchdogTimeout)
	}
	r.silentPolls = int((silentAfter + period - 1) / period)
	r.signals = hal.HasTorque | hal.HasTemperature | hal.HasVoltage
	for _, b := range r.config.Buses {
		if err := r.addLine(b); err != nil {
			return err
		}
	}
	r.signals |= hal.HasAcceleration

	r.movedAt = r.clk.Now()
	r.pollUntil(openTimeout, r.allAnswer)
	if err := r.object(r.checkWheels()); err != nil {
		return err
	}
	if err := r.object(r.rollCall()); err != nil {
		return err
	}

	mustSettle := slices.ContainsFunc(r.lines, (*line).damps)
	if mustSettle && !r.config.Inspect {
		r.awaitStillness()
	}
	if err := r.object(append(r.checkRanges(), r.checkTiming()...)); err != nil {
		return err
	}

	// What went wrong while opening does not count against the run.
	for _, l := range r.lines {
		l.replies, l.owed = port.Replies{}, 0
	}
	return nil
}

// object returns the problems that stand against driving the robot, or only warns of them when inspecting.
func (r *Robot) object(problems []error) error {
	if !r.config.Inspect {
		return errors.Join(problems...)
	}
	for _, p := range problems {
		if r.config.Object != nil {
			r.config.Object(p)
		} else {
			r.config.Warn(p.Error())
		}
	}
	return nil
}

func (r *Robot) addLine(b Bus) error {
	conn, err := port.Reconnect(b.Dial, r.clk)
	if err != nil {
		return fmt.Errorf("bus %q: %w", b.Name, err)
	}
	l := &line{
		Bus:     b,
		conn:    conn,
		traits:  b.Protocol.Traits(),
		targets: make([]Target, len(b.Motors)),
		missed:  All(len(b.Motors)),
		wait:    openWait,
		// These are made large now, so that no tick has to grow them.
		round: Round{Out: make([]byte, 0, 16*MaxFrame), exchanges: make([]exchange, 0, 2*hal.MaxJoints)},
	}
	for _, m := range b.Motors {
		// One turn of a wheel is as good as any other.
		count := turnCount{losesTurns: (l.traits.LosesTurns || m.Reduction != 0) && !r.joints[m.Joint].Unbounded}
		l.motors = append(l.motors, tracked{Motor: m, turnCount: count})
	}
	if p, ok := b.Protocol.(Limiter); ok {
		for i, m := range b.Motors {
			p.LimitTorque(i, r.joints[m.Joint].MaxTorque/m.Gear)
		}
	}
	// An earlier program may have left the robot standing, and going limp would drop it.
	if p, ok := b.Protocol.(Repeater); ok {
		for i := range l.motors {
			l.targets[i] = l.motors[i].target(&r.damp)
		}
		p.PollWith(l.targets)
	}
	r.lines = append(r.lines, l)
	r.signals &= l.traits.Signals
	return nil
}

// checkWheels names the first wheel whose motor takes no kd, and so neither a speed.
func (r *Robot) checkWheels() []error {
	for _, l := range r.lines {
		for i, most := range l.traits.Ceilings {
			if r.joints[l.motors[i].Joint].Unbounded && most.Kd == 0 && most.Position > 0 {
				return []error{fmt.Errorf("%s is a wheel, but its motor is sent an angle alone; "+
					"a wheel needs a motor that takes a speed", r.name(l, i))}
			}
		}
	}
	return nil
}

// checkRanges names the joints whose limits or gains are beyond what their motors can be sent.
func (r *Robot) checkRanges() (problems []error) {
	for _, l := range r.lines {
		for i, most := range l.traits.Ceilings {
			m := &l.motors[i]
			j := r.joints[m.Joint]
			a, b := m.toShaft(j.Min)+m.turns, m.toShaft(j.Max)+m.turns
			if most.Position > 0 && !j.Unbounded && max(a, -a, b, -b) > most.Position {
				problems = append(problems, fmt.Errorf("%s: its limits need the motor from %.2f to %.2f rad, "+
					"but that reaches only ±%.2f; check zero_rad and gear, or refit the joint",
					r.name(l, i), min(a, b), max(a, b), most.Position))
			}

			gearSquared := m.Gear * m.Gear
			mostKp, mostKd := most.Kp*gearSquared, most.Kd*gearSquared
			if kd := max(j.StandKd, j.DampKd); most.Kp > 0 && (j.StandKp > mostKp || kd > mostKd) {
				problems = append(problems, fmt.Errorf("%s: kp %g and kd %g are beyond the motor's %.4g and %.4g; "+
					"lower stand_gains or damping_kd", r.name(l, i), j.StandKp, kd, mostKp, mostKd))
			}
		}
	}
	return problems
}

func (r *Robot) name(l *line, i int) string {
	return fmt.Sprintf("joint %q (bus %q, id %d)", r.joints[l.motors[i].Joint].Name, l.Name, l.motors[i].ID)
}

// pollUntil reads the robot once a period, until a read leaves it done or the time is up.
func (r *Robot) pollUntil(timeout time.Duration, done func() bool) {
	var s hal.State
	for end := r.clk.Now() + timeout; r.clk.Now() < end; {
		next := r.clk.Now() + r.config.Period
		if r.Read(&s) == nil && done() {
			return
		}
		r.clk.SleepUntil(next)
	}
}

// allAnswer reports whether the last poll had a reading from every motor, and the IMU has given one.
func (r *Robot) allAnswer() bool {
	missed := slices.ContainsFunc(r.lines, func(l *line) bool { return l.missed != 0 })
	return !missed && (r.imu.known || r.config.IMU == nil)
}

// rollCall names the motors that are set up wrongly, and all that does not answer.
func (r *Robot) rollCall() (problems []error) {
	for _, l := range r.lines {
		problems = append(problems, r.inspectMotors(l)...)
		if err := r.checkPresence(l); err != nil {
			problems = append(problems, absence{err})
		}
	}
	if !r.imu.known {
		err := errors.New("the IMU gives no sample; check its power, its wiring and its settings under hardware.imu")
		problems = append(problems, absence{err})
	}
	return problems
}

// inspectMotors judges the settings of the motors that have answered, and warns of what is only advice.
func (r *Robot) inspectMotors(l *line) (problems []error) {
	inspector, ok := l.Protocol.(Inspector)
	if !ok {
		return nil
	}
	for i := range l.motors {
		m := &l.motors[i]
		if !m.answered {
			continue
		}
		a, b := m.toShaft(r.joints[m.Joint].Min), m.toShaft(r.joints[m.Joint].Max)
		advice, err := inspector.Inspect(i, min(a, b), max(a, b))
		for _, text := range advice {
			r.config.Warn(r.name(l, i) + ": " + text)
		}
		if err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", r.name(l, i), err))
		}
	}
	return problems
}

// checkPresence is nil if the line is sound and each of its motors has given a reading.
func (r *Robot) checkPresence(l *line) error {
	if err := l.faultError(); err != nil {
		return err
	}
	var absent []string
	for i := range l.motors {
		if m := &l.motors[i]; !m.known {
			absent = append(absent, fmt.Sprintf("%q (id %d)", r.joints[m.Joint].Name, m.ID))
		}
	}
	switch {
	case len(absent) == len(l.motors):
		text := fmt.Sprintf("bus %q: no motor answers at %s; "+
			"check the power, the wiring, the port and the baud rate", l.Name, l.rate())
		if l.traits.IfSilent != "" {
			text += "\n  " + l.traits.IfSilent
		}
		return errors.New(text)
	case absent != nil:
		return fmt.Errorf("bus %q: no answer from the motor of %s; check its cable and its id",
			l.Name, strings.Join(absent, ", "))
	}
	return nil
}
