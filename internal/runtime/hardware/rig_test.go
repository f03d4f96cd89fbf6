package hardware_test

import (
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

const period = 20 * time.Millisecond

// kinds is every kind of bus, and one robot that mixes two.
var kinds = []struct {
	name, example string
	edits         []string
}{
	{"m8010", "m8010", nil},
	{"dynamixel", "dynamixel", nil},
	{"feetech", "feetech", nil},
	{"damiao", "mit-can", nil},
	{"cubemars", "mit-can", []string{
		"dialect: damiao", "dialect: cubemars\n      reduction: 9",
		"motor_timeout_s: 0.1", "accept_no_watchdog: true",
	}},
	{"mit", "mit-can", []string{
		"dialect: damiao", "dialect: mit\n      reduction: 1",
		"motor_timeout_s: 0.1", "motor_timeout_s: 0.025",
	}},
	{"damiao on its own adapter", "mit-can", []string{"dialect: damiao", "dialect: damiao\n      carrier: damiao_usb"}},
	{"robstride", "robstride", nil},
	{"robstride on its own adapter", "robstride", []string{"carrier: socketcan", "carrier: robstride_usb"}},
	{"cybergear", "robstride", []string{"model: RS02", "model: CyberGear, motor_timeout_s: 0.1"}},
	{"moteus", "moteus", nil},
	{"moteus on slcan", "moteus", []string{"carrier: socketcan", "carrier: slcan"}},
	{"moteus on its own adapter", "moteus", []string{"carrier: socketcan", "carrier: fdcanusb"}},
	{"mixed", "m8010", []string{
		"rl: {type: m8010", "rl: {type: feetech",
		"zero_rad: 0.39", "zero_rad: -0.8",
		"zero_rad: 0.15", "zero_rad: 1.6",
	}},
}

func eachBus(t *testing.T, test func(*testing.T, *rig)) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			r := newRig(t, configtest.Example(t, k.example, k.edits...))
			r.kind = k.name
			test(t, r.open(hardware.Options{}))
		})
	}
}

// plant is a robot that stays as the test puts it.
type plant struct {
	state   hal.State
	command hal.Command
	driven  bool // ever
}

func newPlant(robot *config.Robot) *plant {
	p := &plant{state: hal.State{
		Voltage:      12.3,
		Quaternion:   bus.Quaternion([3]float32{0.1, -0.2, 0.7}),
		Acceleration: [3]float32{1, -2, 9},
	}}
	for i, j := range robot.Joints {
		p.state.Position[i], p.state.Temperature[i] = j.Rest+0.01*float32(i), float32(30+i)
	}
	return p
}

func (p *plant) Read(s *hal.State) error { *s = p.state; return nil }

func (p *plant) Write(c *hal.Command) error {
	p.command, p.driven = *c, p.driven || c.Drive == hal.Active
	p.state.Armed = c.Drive == hal.Active
	return nil
}

func (p *plant) Close() error { return nil }

// noisy lets a test change the bytes that pass in both directions.
type noisy struct {
	port.Device
	change func([]byte) []byte
}

func (n *noisy) Baud() int { return port.Baud(n.Device) }

func (n *noisy) pass(p []byte) []byte {
	if n.change == nil {
		return p
	}
	return n.change(p)
}

func (n *noisy) Receive(now time.Duration, in, reply []byte) []byte {
	return n.pass(n.Device.Receive(now, n.pass(in), reply))
}

func (n *noisy) Due() time.Duration { return port.Due(n.Device) }

func (n *noisy) Tick(now time.Duration, out []byte) []byte { return n.pass(n.Device.Tick(now, out)) }

// rig is the real drivers on emulated devices, in virtual time.
type rig struct {
	*emulate.Rig
	hal.Robot
	t        testing.TB
	kind     string
	robot    *config.Robot
	clock    clock.Virtual
	plant    *plant
	cables   emulate.Cables
	noise    map[string]*noisy
	warnings []string
	state    hal.State
	command  hal.Command
}

func newRig(t testing.TB, robot *config.Robot) *rig {
	r := &rig{t: t, robot: robot, plant: newPlant(robot), noise: map[string]*noisy{}}
	r.Rig = must.Get(emulate.New(robot, r.plant))
	for i, l := range r.Lines {
		r.noise[l.Name] = &noisy{Device: l.Device}
		r.Lines[i].Device = r.noise[l.Name]
	}
	r.cables = r.Connect(&r.clock)
	for i, j := range robot.Joints {
		r.command.Position[i], r.command.Kp[i], r.command.Kd[i] = j.Stand+0.01*float32(i), 20, 0.5
	}
	return r
}

func (r *rig) tryOpen(robot *config.Robot, o hardware.Options) (err error) {
	if o.Period == 0 {
		o.Period = period
	}
	o.Clock, o.Dial, o.Warn = &r.clock, r.cables.Dial, func(w string) { r.warnings = append(r.warnings, w) }
	r.Robot, err = hardware.Open(robot, o)
	return err
}

func (r *rig) open(o hardware.Options) *rig {
	r.t.Helper()
	if err := r.tryOpen(r.robot, o); err != nil {
		r.t.Fatal(err)
	}
	return r
}

// tick reads, writes and sleeps out the period. It returns the error of Read.
func (r *rig) tick(drive hal.Drive) error {
	next := r.clock.Now() + period
	err := r.Read(&r.state)
	r.command.Drive = drive
	_ = r.Write(&r.command) // what reached the plant is what counts
	if r.clock.Now() > next {
		r.t.Fatalf("a tick took %v", r.clock.Now()-next+period)
	}
	r.clock.SleepUntil(next)
	return err
}

func (r *rig) run(ticks int, drive hal.Drive) {
	r.t.Helper()
	for range ticks {
		if err := r.tick(drive); err != nil {
			r.t.Fatal(err)
		}
	}
}

func (r *rig) arm() {
	r.t.Helper()
	r.run(14, hal.Limp) // long enough for each servo to be asked how it is
	r.run(5, hal.Active)
	r.expect(true, 0)
}

// expect checks the state, and that the motors are driven if armed and otherwise safe.
func (r *rig) expect(armed bool, faults hal.Faults) {
	r.t.Helper()
	if r.state.Armed != armed || r.state.Faults != faults {
		r.t.Fatalf("armed %t with faults %v, want %t with %v; motors %v",
			r.state.Armed, r.state.Faults, armed, faults, r.state.Motor[:12])
	}
	if driven := r.plant.command.Drive == hal.Active; driven != armed || r.Safe() == armed {
		r.t.Fatalf("armed %t, but the motors have drive %d and safe is %t", armed, r.plant.command.Drive, r.Safe())
	}
}

func near(t testing.TB, what string, got, want []float32, tolerance float32) {
	t.Helper()
	for i := range want {
		if d := got[i] - want[i]; !(max(d, -d) <= tolerance) {
			t.Fatalf("%s[%d] is %g, want %g", what, i, got[i], want[i])
		}
	}
}

func mentions(t testing.TB, got any, phrases ...string) {
	t.Helper()
	text := ""
	switch got := got.(type) {
	case error:
		text = got.Error()
	case []string:
		text = strings.Join(got, "\n")
	}
	for _, p := range phrases {
		if !strings.Contains(text, p) {
			t.Fatalf("no %q in %q", p, text)
		}
	}
}
