package unitreedds

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

const restCalf, standCalf = -2.65, -1.5

// bench is the driver and the emulator in virtual time, with joints that are wherever they are told to be.
type bench struct {
	*factory.Robot
	t        *testing.T
	clock    clock.Virtual
	body     hal.Description
	emulator *Emulator
	cable    *port.Ethernet
	notes    []string // read them after Close

	// extra is another host, which writes while secondRobot or rival is set.
	extra                      *cable
	extraStates, extraCommands *dds.Writer
	secondRobot, rival         bool
	jammed, deaf               bool

	state    hal.State
	command  hal.Command
	drops    int   // times that a standing robot went limp
	requests []api // all that reached the robot
	commands int   // of ours
	early    int   // of those, while the robot's own controller ran
}

func newBench(t *testing.T, joints int) *bench {
	b := &bench{t: t, state: hal.State{Quaternion: [4]float32{1}, Voltage: 29}}
	for i := range joints {
		j := hal.Joint{Min: -3, Max: 3, StandKp: 60, StandKd: 3, DampKd: 3}
		if i < factory.Joints && i%3 == 2 {
			j.Rest, j.Stand = restCalf, standCalf
		}
		b.body.Joints, b.state.Position[i] = append(b.body.Joints, j), j.Rest
	}
	b.emulator = NewEmulator(factory.NewMotors(plant{b}, &b.body), Settings{})
	p := dds.New(dds.Config{})
	b.extraStates, b.extraCommands = p.NewWriter(stateTopic), p.NewWriter(commandTopic)
	b.extra = &cable{address: Address.Prev(), send: func(d []byte) error { return b.emulator.cable.send(d) }}
	if err := p.Join(b.extra); err != nil {
		t.Fatal(err)
	}
	b.cable = port.NewEthernet(&b.clock, station{b})
	b.wait(moveTime + period)
	return b
}

type plant struct{ *bench }

func (p plant) Read(s *hal.State) error {
	*s = p.state
	return nil
}

func (p plant) Write(c *hal.Command) error {
	if c.Drive == hal.Limp && p.state.Position[2] > restCalf+lyingMargin {
		p.drops++
	}
	if !p.jammed {
		p.state.Position = c.Position
	}
	p.command = *c
	return nil
}

func (plant) Close() error { return nil }

// station notes what reaches the emulator.
type station struct{ *bench }

func (s station) Receive(now time.Duration, datagram []byte, send func([]byte)) {
	if !s.deaf {
		s.emulator.Receive(now, datagram, send)
		s.extra.participant.Receive(datagram, now)
	}
}

func (s station) Tick(now time.Duration, send func([]byte)) {
	e := s.emulator
	for _, r := range e.mail.requests {
		s.requests = append(s.requests, api{r.service, r.api})
	}
	if e.mail.commanded {
		s.commands++
		if !e.controller.off {
			s.early++
		}
	}
	e.Tick(now, send)
	s.extra.advance(now)
	if s.rival && now%(10*period) == 0 {
		_ = s.extraCommands.Write(new(commandPayload).encodeJoints(new(hal.Command), factory.Joints, DriveMode))
	}
	if s.secondRobot && now%(10*period) == 0 {
		_ = s.extraStates.Write(blankState())
	}
}

func (b *bench) wait(d time.Duration) { b.clock.SleepUntil(b.clock.Now() + d) }

func (b *bench) tryOpen(c factory.Config, s Settings) (err error) {
	c.Description, c.Clock, c.Note = &b.body, &b.clock, func(note string) { b.notes = append(b.notes, note) }
	c.Connect = func(h factory.Host) (factory.Protocol, error) { return Connect(h, s, "", must.Get(b.cable.Dial())) }
	b.Robot, err = factory.Open(c)
	return err
}

func (b *bench) open(c factory.Config) *bench {
	b.t.Helper()
	if err := b.tryOpen(c, Settings{MotorMode: DriveMode}); err != nil {
		b.t.Fatal(err)
	}
	b.t.Cleanup(func() {
		if err := b.Close(); err != nil || b.drops > 0 || b.early > 0 {
			b.t.Errorf("%d drops, %d commands before the release, %v", b.drops, b.early, err)
		}
	})
	return b
}

func opened(t *testing.T, c factory.Config) *bench { return newBench(t, factory.Joints).open(c) }

// tick writes one command, at 50 Hz.
func (b *bench) tick(c hal.Command, span time.Duration) {
	for range span / (10 * period) {
		_ = b.Write(&c)
		b.wait(10 * period)
	}
}

// takeOver calls meanwhile once per period.
func (b *bench) takeOver(meanwhile func()) error {
	return b.TakeOver(func() bool {
		_ = b.Write(new(hal.Command))
		meanwhile()
		return false
	})
}

func (b *bench) mustTakeOver() {
	b.t.Helper()
	if err := b.takeOver(func() {}); err != nil {
		b.t.Fatal(err)
	}
}

// orders are the requests that are not questions, without their repeats.
func (b *bench) orders() []api {
	return slices.Compact(slices.DeleteFunc(slices.Clone(b.requests), func(a api) bool { return a == askController }))
}

func (b *bench) told(phrase string) bool {
	_ = b.Close()
	return strings.Contains(strings.Join(b.notes, "\n"), phrase)
}

func TestAStandingRobotIsLaidDownReleasedAndDriven(t *testing.T) {
	for _, joints := range []int{factory.Joints, withWheels} {
		b := newBench(t, joints).open(factory.Config{})
		b.tick(hal.Command{}, time.Second)
		if len(b.requests) > 0 || b.commands > 0 {
			t.Fatalf("before it was wanted, the robot got %v and %d commands", b.requests, b.commands)
		}
		b.mustTakeOver()
		want := hal.Command{Drive: hal.Active}
		for i, j := range b.body.Joints {
			want.Position[i], want.Velocity[i], want.Torque[i], want.Kp[i], want.Kd[i] = j.Rest, float32(i), 2, 3, 4
		}
		b.tick(want, 100*time.Millisecond)
		if b.command != want {
			t.Errorf("the motors follow %+v", b.command)
		}
		if !b.told("stays off") || !slices.Equal(b.orders(), []api{lieDown, stopController}) ||
			b.command.Drive != hal.Damp || b.command.Kd[joints-1] != 3 {
			t.Errorf("after %v and the notes %q, the motors are left with %+v", b.orders(), b.notes, b.command)
		}
	}
}

func TestWhatNeedsNoDoingIsNotAskedFor(t *testing.T) {
	b := newBench(t, factory.Joints)
	b.emulator.controller.lying = true
	b.open(factory.Config{}).mustTakeOver()
	if !slices.Equal(b.orders(), []api{stopController}) {
		t.Errorf("a lying robot got %v", b.orders())
	}

	// The next run does not know which controller there was, and so starts none.
	_ = b.Close()
	b.requests = nil
	b.open(factory.Config{HandBack: true}).mustTakeOver()
	b.tick(hal.Command{Drive: hal.Active, Kd: [hal.MaxJoints]float32{1}}, 10*period)
	b.tick(hal.Command{}, 10*period)
	if !b.told("nothing to hand back") || len(b.orders()) > 0 {
		t.Errorf("a released robot got %v; the notes are %q", b.orders(), b.notes)
	}
}

func TestHandingBack(t *testing.T) {
	b := opened(t, factory.Config{HandBack: true})
	b.mustTakeOver()
	b.tick(hal.Command{Drive: hal.Active, Kd: [hal.MaxJoints]float32{1}}, 10*period)
	b.tick(hal.Command{}, 10*period)
	if err := b.Close(); err != nil {
		t.Fatal(err)
	}
	b.wait(2 * moveTime)
	if !slices.Equal(b.orders(), []api{lieDown, stopController, startController}) || b.state.Position[2] != standCalf {
		t.Errorf("after %v, a calf is at %g", b.orders(), b.state.Position[2])
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		phrase   string
		meddle   func(*bench)
		released bool
	}{
		{"beside the robot's own controller", func(b *bench) { b.rival = true }, false},
		{"another program, at 192.168.123.160", func(b *bench) {
			b.rival = b.emulator.controller.off && b.clock.Now() > b.emulator.controller.stopAt+2*askPeriod
		}, true},
		{"a second robot", func(b *bench) { b.secondRobot = true }, false},
		{"did not lie down", func(b *bench) { b.jammed = true }, false},
		{"did not stop (code 7002, busy)", func(b *bench) { b.emulator.controller.askedOnce = false }, false},
		{"does not say which controller", func(b *bench) { b.deaf = true }, false},
		{"its states have stopped", func(b *bench) { b.cable.Unplug() }, false},
		{"the remote's stop", func(b *bench) {
			b.emulator.Remote = factory.Remote{Present: b.emulator.controller.lying, Held: factory.Stop}
		}, false},
	} {
		t.Run(c.phrase, func(t *testing.T) {
			b := opened(t, factory.Config{HandBack: true})
			b.wait(100 * time.Millisecond)
			err := b.takeOver(func() { c.meddle(b) })
			b.tick(hal.Command{Drive: hal.Active}, time.Second)
			_ = b.Close()
			if err == nil || !strings.Contains(err.Error(), c.phrase) || b.commands > 0 ||
				b.emulator.controller.off != c.released {
				t.Errorf("%d commands, the orders %v, and %v", b.commands, b.orders(), err)
			}
		})
	}
}

func TestARobotThatIsStoodUpAgainIsNotReleased(t *testing.T) {
	b := opened(t, factory.Config{})
	err := b.takeOver(func() {
		if own := &b.emulator.controller; own.askedOnce && own.lying { // and it was busy
			own.lying, own.moving = false, false
		}
	})
	if err == nil || b.emulator.controller.off {
		t.Errorf("after %v, got %v", b.orders(), err)
	}
}

// A switcher may be absent, as from a simulator, or only slow to be discovered.
func TestASwitcherIsWaitedFor(t *testing.T) {
	for _, appears := range []time.Duration{2 * time.Second, absenceTime + lingerTime, time.Hour} {
		b := newBench(t, factory.Joints)
		b.emulator.controller.lying = true
		b.emulator.requests[switcher].SetHidden(true)
		b.emulator.commands = dds.New(dds.Config{}).NewWriter(commandTopic) // which nobody hears
		if appears == time.Hour {
			b.emulator.controller.off = true
		}
		start := b.clock.Now()
		b.open(factory.Config{})
		err := b.takeOver(func() {
			b.emulator.requests[switcher].SetHidden(b.clock.Now()-start < appears)
		})
		if took := b.clock.Now() - start; err != nil || !b.emulator.controller.off || took < min(appears, absenceTime) {
			t.Errorf("with a switcher after %v: %v, after %v and %v", appears, err, took, b.orders())
		}
	}
}

func TestARivalEndsOurCommands(t *testing.T) {
	b := opened(t, factory.Config{})
	b.mustTakeOver()
	drive := hal.Command{Drive: hal.Active, Kd: [hal.MaxJoints]float32{1}, Velocity: [hal.MaxJoints]float32{1}}
	b.tick(drive, 100*time.Millisecond)
	b.rival = true
	b.tick(drive, 40*time.Millisecond)
	if err := b.Read(new(hal.State)); err == nil || b.command.Drive != hal.Damp {
		t.Errorf("the tick reads %v, and the motors follow %+v", err, b.command)
	}
	b.tick(drive, 300*time.Millisecond)
	b.commands = 0
	b.tick(drive, time.Second)
	if b.commands > 0 {
		t.Errorf("%d more commands came", b.commands)
	}
	b.rival = false
	b.mustTakeOver()
}

func TestCommandsThatGoAstrayAreToldOf(t *testing.T) {
	for _, deaf := range []bool{false, true} {
		b := opened(t, factory.Config{})
		b.mustTakeOver()
		b.deaf = deaf
		b.tick(hal.Command{}, 2*unheardTime)
		if b.told("no commands reach it") != deaf {
			t.Errorf("with a deaf robot %t, the notes are %q", deaf, b.notes)
		}
	}
}

func TestAnInspectionOnlyListensAndAsks(t *testing.T) {
	for _, c := range []struct {
		meddle func(*bench)
		phrase string
		fails  bool
	}{
		{func(*bench) {}, `own controller, "mcf", is running`, false},
		{func(b *bench) { b.emulator.controller.off = true }, "own controller is off", false},
		{func(b *bench) { b.rival = true }, "beside the robot's own", true},
		{func(b *bench) { b.emulator.controller.off, b.rival = true, true }, "another program publishes", true},
		{func(b *bench) { b.secondRobot = true }, "a second robot", true},
	} {
		b := newBench(t, factory.Joints)
		c.meddle(b)
		b.open(factory.Config{Inspect: true}).Claim()
		b.tick(hal.Command{Drive: hal.Active}, time.Second)
		found := b.Examine()
		_ = b.Close()
		if !slices.ContainsFunc(found, func(f factory.Finding) bool { return strings.Contains(f.Message, c.phrase) }) ||
			slices.ContainsFunc(found, func(f factory.Finding) bool { return f.Fails }) != c.fails {
			t.Errorf("want %q, found %+v", c.phrase, found)
		}
		if len(b.orders()) > 0 || b.commands > 0 {
			t.Errorf("the robot got %v and %d commands", b.orders(), b.commands)
		}
	}
}

func TestAnAnswerCountsOnlyIfItIsOursAndNamesAController(t *testing.T) {
	for _, c := range []struct {
		from service
		call
		named bool
	}{
		{switcher, call{7, 1001, 0, []byte(`{"name":""}`)}, true},
		{switcher, call{8, 1001, 0, []byte(`{"name":""}`)}, false},
		{switcher, call{7, 1003, 0, []byte(`{"name":""}`)}, false},
		{switcher, call{7, 1001, codeBusy, []byte(`{"name":""}`)}, false},
		{switcher, call{7, 1001, 0, []byte(`{}`)}, false},
		{switcher, call{7, 1001, 0, nil}, false},
		{sport, call{7, 1001, 0, []byte(`{"name":""}`)}, false},
	} {
		var h listener
		h.expect(7)
		h.response(c.from, dds.Sample{Payload: c.response(nil)})
		if h.latest().named != c.named {
			t.Errorf("%+v: named is %t", c, !c.named)
		}
	}
}

func TestSilenceNamesTheDomain(t *testing.T) {
	b := newBench(t, factory.Joints)
	b.cable.Unplug()
	err := b.tryOpen(factory.Config{}, Settings{Domain: 3})
	if err == nil || !strings.Contains(err.Error(), "domain 3") {
		t.Errorf("got %v", err)
	}
}

func TestRunningAllocatesNothing(t *testing.T) {
	b := opened(t, factory.Config{})
	b.mustTakeOver()
	var s hal.State
	c := hal.Command{Drive: hal.Active, Kd: [hal.MaxJoints]float32{1}}
	if n := testing.AllocsPerRun(5, func() {
		for range 55 { // so that each run has an announcement
			_, _ = b.Read(&s), b.Write(&c)
			b.wait(10 * period)
		}
	}); n > 0 || !s.Armed {
		t.Errorf("%g allocations; armed %t", n, s.Armed)
	}
}
