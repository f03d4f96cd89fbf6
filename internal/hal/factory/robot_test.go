package factory

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
)

const (
	ms       = time.Millisecond
	testKd   = 3
	tickTime = 20 * ms
)

// bench is a Robot in virtual time, and the Protocol behind it, which gives way as soon as it is wanted.
type bench struct {
	*Robot
	t     *testing.T
	clock clock.Virtual
	host  Host

	report          Report
	mute, resisting bool
	stepErr         error
	sendErr         error
	sent            []sending
	handedBack      bool
}

type sending struct {
	at time.Duration
	hal.Command
}

type benchProtocol struct{ *bench }

func (benchProtocol) Traits() Traits {
	return Traits{Period: 2 * ms, Patience: time.Second, StateTimeout: 80 * ms, Rate: 500}
}

func (p benchProtocol) Step(now time.Duration, wanted bool) (bool, error) {
	if !p.mute {
		p.host.Inbox.Deliver(&p.report, now)
	}
	if !wanted {
		return false, nil
	}
	return !p.resisting, p.stepErr
}

func (p benchProtocol) Send(c *hal.Command) error {
	p.sent = append(p.sent, sending{p.clock.Now(), *c})
	return p.sendErr
}

func (benchProtocol) Will(*hal.Command) watcher.Will { return watcher.Will{} }
func (benchProtocol) Silence() error                 { return errors.New("nobody is there") }
func (benchProtocol) Examine() []Finding             { return nil }

func (p benchProtocol) Close(handBack bool) error {
	p.handedBack = handBack
	return nil
}

// describe lists the feet in another order than the legs. Each is on its leg's last joint.
func describe(joints int) *hal.Description {
	d := &hal.Description{Joints: slices.Repeat([]hal.Joint{{DampKd: testKd}}, joints)}
	for i, leg := range []int{1, 0, 3, 2} {
		joint := 3*leg + 2
		if joints > Joints {
			joint = Joints + leg
		}
		d.Bodies, d.Feet = append(d.Bodies, hal.Body{Joint: joint}), append(d.Feet, hal.Foot{Body: i})
	}
	return d
}

func (b *bench) open(c Config) (err error) {
	if c.Description == nil {
		c.Description = describe(Joints)
	}
	c.Clock, c.Connect = &b.clock, func(h Host) (Protocol, error) {
		b.host = h
		return benchProtocol{b}, nil
	}
	b.Robot, err = Open(c)
	return err
}

func newBench(t *testing.T, c Config) *bench {
	b := &bench{t: t}
	if err := b.open(c); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = b.Close() })
	return b
}

// newArmed has taken the robot over, and drives it.
func newArmed(t *testing.T, c Config) *bench {
	b := newBench(t, c)
	b.Claim()
	b.tick(hal.Limp, tickTime)
	b.tick(hal.Active, 2*tickTime)
	b.expect(hal.Active)
	return b
}

func (b *bench) wait(d time.Duration) { b.clock.SleepUntil(b.clock.Now() + d) }

// tick writes a command with every field set, once per tickTime.
func (b *bench) tick(drive hal.Drive, span time.Duration) {
	c := hal.Command{Drive: drive}
	for i := range b.config.Description.Joints {
		c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i] = 1, 2, 3, 40, 1
	}
	for range span / tickTime {
		_ = b.Write(&c)
		b.wait(tickTime)
	}
}

func (b *bench) state() (s hal.State) {
	b.t.Helper()
	if err := b.Read(&s); err != nil {
		b.t.Fatal(err)
	}
	return s
}

// expect checks the last command that was sent, at the last joint.
func (b *bench) expect(drive hal.Drive) {
	b.t.Helper()
	c, i := b.sent[len(b.sent)-1], len(b.config.Description.Joints)-1
	pushes, resists := c.Kp[i] != 0 || c.Velocity[i] != 0 || c.Torque[i] != 0, c.Kd[i] != 0
	if c.Drive != drive || pushes != (drive == hal.Active) || resists != (drive != hal.Limp) {
		b.t.Fatalf("sent %+v, want drive %d", c, drive)
	}
}

// dampingSince is when the unbroken run of damping that the commands end with began.
func (b *bench) dampingSince() (at time.Duration) {
	b.t.Helper()
	b.expect(hal.Damp)
	for i := len(b.sent) - 1; i >= 0 && b.sent[i].Drive == hal.Damp; i-- {
		at = b.sent[i].at
	}
	return at
}

func TestNothingIsSentUntilTheRobotIsOurs(t *testing.T) {
	for name, prepare := range map[string]func(*bench){
		"never claimed": func(*bench) {},
		"not given up":  func(b *bench) { b.resisting = true; b.Claim() },
		"withdrawn":     func(b *bench) { b.Claim(); b.Withdraw() },
		"refused":       func(b *bench) { b.stepErr = errors.New("no"); b.Claim() },
		"stop held":     func(b *bench) { b.report.Remote.Held = Stop; b.wait(tickTime); b.Claim() },
		"inspected":     func(b *bench) { b.Claim() },
	} {
		b := newBench(t, Config{Inspect: name == "inspected"})
		prepare(b)
		b.tick(hal.Limp, tickTime)
		b.tick(hal.Active, time.Second)
		b.tick(hal.Damp, tickTime)
		armed := b.state().Armed
		ours, refusal := b.Claimed()
		if err := b.Close(); err != nil || armed || ours || len(b.sent) > 0 {
			t.Errorf("%s: %d commands, armed %t, ours %t, %v", name, len(b.sent), armed, ours, err)
		}
		if (refusal != nil) != (name == "refused" || name == "stop held") {
			t.Errorf("%s: the refusal is %v", name, refusal)
		}
	}
}

func TestACommandIsRepeatedAtTheRobotsRate(t *testing.T) {
	b := newArmed(t, Config{})
	b.sent = nil
	b.tick(hal.Active, time.Second)
	for i, c := range b.sent {
		if c.Drive != hal.Active || c.at != b.sent[0].at+time.Duration(i)*2*ms {
			t.Fatalf("command %d is %+v", i, c)
		}
	}
	if len(b.sent) != 500 {
		t.Errorf("%d commands in a second", len(b.sent))
	}
}

func TestASilentTickEndsInDampingUntilArmedAgain(t *testing.T) {
	b := newArmed(t, Config{})
	lastWrite := b.clock.Now() - tickTime
	b.wait(time.Second)
	if after := b.dampingSince() - lastWrite; after != hal.WatchdogTimeout {
		t.Errorf("damping came %v after the last command", after)
	}
	b.tick(hal.Active, time.Second)
	b.expect(hal.Damp)
	b.tick(hal.Limp, tickTime) // which would drop a robot that is still sinking
	b.expect(hal.Damp)
	if s := b.state(); s.Armed || s.Faults != hal.FaultWatchdog || b.Trips() != 1 {
		t.Errorf("armed %t, faults %v, %d trips", s.Armed, s.Faults, b.Trips())
	}
	b.tick(hal.Active, tickTime)
	b.expect(hal.Active)
}

// The tick goes on asking for more, as it would if it had missed the cause.
func TestTheSenderDampsWithoutTheTick(t *testing.T) {
	for name, c := range map[string]struct {
		set    func(b *bench, on bool)
		lasts  time.Duration
		faults hal.Faults
	}{
		"no states": {func(b *bench, on bool) { b.mute = on }, 80 * ms, 0},
		"the remote's stop, in one state": {func(b *bench, on bool) {
			b.report.Remote.Held = map[bool]Button{true: Stop}[on]
		}, 2 * ms, hal.FaultEmergencyStop},
		"the last motor's error, in one state": {func(b *bench, on bool) {
			last := len(b.config.Description.Joints) - 1
			b.report.State.Motor[last] = map[bool]hal.MotorStatus{true: hal.MotorOther}[on]
		}, 2 * ms, hal.FaultMotor},
	} {
		for _, joints := range []int{Joints, Joints + Legs} {
			b := newArmed(t, Config{Description: describe(joints)})
			start := b.clock.Now()
			c.set(b, true)
			b.tick(hal.Active, c.lasts)
			b.wait(c.lasts % tickTime)
			c.set(b, false)
			b.tick(hal.Active, 5*tickTime)
			if s, after := b.state(), b.dampingSince()-start; s.Armed || s.Faults != c.faults || after > c.lasts+2*ms {
				t.Errorf("%s: damping after %v, armed %t, faults %v", name, after, s.Armed, s.Faults)
			}
		}
	}
}

func TestEveryExitEndsInABurstOfDamping(t *testing.T) {
	for _, drive := range []hal.Drive{hal.Limp, hal.Damp, hal.Active} {
		b := newArmed(t, Config{})
		b.tick(drive, tickTime)
		b.expect(drive)
		b.sent = nil
		if err := b.Close(); err != nil {
			t.Error(err)
		}
		b.wait(time.Second)
		if len(b.sent) != 100 || b.dampingSince() != b.sent[0].at || b.sent[0].Kd[0] != testKd {
			t.Errorf("after drive %d came %d commands, the first %+v", drive, len(b.sent), b.sent[0])
		}
	}
}

func TestALostRobotIsDampedAndThenLeftAlone(t *testing.T) {
	b := newArmed(t, Config{})
	b.sent, b.stepErr = nil, errors.New("a rival")
	b.tick(hal.Active, time.Second)
	if err := b.Read(new(hal.State)); !errors.Is(err, hal.ErrDisconnected) || err.Error() != "a rival" {
		t.Errorf("the tick reads %v", err)
	}
	if err := b.Close(); err != nil || len(b.sent) != 100 || b.dampingSince() != b.sent[0].at {
		t.Errorf("%d commands, %v", len(b.sent), err)
	}
}

func TestTheRobotIsHandedBackOnlyAtRestAndIfAsked(t *testing.T) {
	stop := func(b *bench) {
		b.report.Remote.Held = Stop
		b.tick(hal.Limp, tickTime)
		b.report.Remote.Held = NoButton
	}
	for name, c := range map[string]struct {
		before func(*bench)
		last   hal.Drive
		want   bool
	}{
		"at rest":             {func(*bench) {}, hal.Limp, true},
		"driven":              {func(*bench) {}, hal.Active, false},
		"after a fault":       {func(b *bench) { b.tick(hal.Damp, tickTime) }, hal.Limp, false},
		"after a stop":        {stop, hal.Limp, false},
		"after it was lost":   {func(b *bench) { b.stepErr = errors.New("a rival") }, hal.Limp, false},
		"after a silent tick": {func(b *bench) { b.wait(time.Second) }, hal.Limp, false},
		"stood up since a stop": {func(b *bench) {
			stop(b)
			b.tick(hal.Limp, tickTime)
			b.tick(hal.Active, tickTime)
		}, hal.Limp, true},
	} {
		for _, asked := range []bool{false, true} {
			b := newArmed(t, Config{HandBack: asked})
			c.before(b)
			b.tick(c.last, 2*tickTime)
			if err := b.Close(); err != nil || b.handedBack != (c.want && asked) {
				t.Errorf("%s, asked %t: handed back %t, %v", name, asked, b.handedBack, err)
			}
		}
	}

	b := newBench(t, Config{HandBack: true})
	b.resisting = true
	b.Claim()
	stop(b)
	if err := b.Close(); err != nil || b.handedBack {
		t.Errorf("stopped while it was being taken over: handed back %t, %v", b.handedBack, err)
	}
}

func TestReadGivesFreshStatesWithTheFeetInOrder(t *testing.T) {
	for _, joints := range []int{Joints, Joints + Legs} {
		b := newBench(t, Config{Description: describe(joints)})
		copy(b.report.State.FootForce[:], []float32{10, 11, 12, 13})
		b.wait(2 * ms)
		b.mute = true
		b.wait(10 * ms)
		if s := b.state(); [4]float32(s.FootForce[:]) != [4]float32{11, 10, 13, 12} || s.Age < 10*ms || s.Age > 12*ms {
			t.Errorf("the forces are %v, and the age %v", s.FootForce, s.Age)
		}
		b.wait(10 * ms)
		if err := b.Read(new(hal.State)); !errors.Is(err, hal.ErrTimeout) {
			t.Errorf("a stale state gives %v", err)
		}
	}
}

func TestWriteReportsWhatCannotBeSent(t *testing.T) {
	b := newArmed(t, Config{Description: describe(Joints + Legs)})
	c := hal.Command{Drive: hal.Active}
	c.Velocity[Joints+Legs-1] = float32(math.NaN())
	if err := b.Write(&c); !errors.Is(err, hal.ErrNotFinite) {
		t.Errorf("a wheel's NaN gives %v", err)
	}
	for _, want := range []error{errors.New("the link is down"), nil} {
		b.sendErr = want
		b.tick(hal.Active, tickTime)
		if err := b.Write(&hal.Command{Drive: hal.Active}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	if err := (&bench{mute: true}).open(Config{}); err == nil || err.Error() != "nobody is there" {
		t.Errorf("a silent robot gives %v", err)
	}
	err := new(bench).open(Config{Description: describe(8)})
	if err == nil || !strings.Contains(err.Error(), "8 joints") {
		t.Errorf("another kind of robot gives %v", err)
	}
}

func TestExamineJudgesGaps(t *testing.T) {
	for gap, want := range map[time.Duration][2]bool{0: {}, 40 * ms: {true, false}, 100 * ms: {true, true}} {
		b := newBench(t, Config{Inspect: true})
		b.mute = true
		b.wait(gap)
		b.mute = false
		b.wait(time.Second)
		if f := b.Examine()[0]; [2]bool{f.Fix != "", f.Fails} != want {
			t.Errorf("a gap of %v gives %+v", gap, f)
		}
	}
}
