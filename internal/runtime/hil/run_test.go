package hil

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/testenv"
)

func simulate(t *testing.T, text string) Result {
	t.Helper()
	return (&Runner{Target: Sim}).Run(parse(t, text), 1)
}

func TestTheExamplesPassAndCoverEveryRule(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(testenv.Root(t), "examples", "hil", "*.yaml"))
	scenarios, err := LoadAll(append(files, "testdata"), Defaults{})
	if err != nil {
		t.Fatal(err)
	}
	var rules control.Rules
	faults := map[control.FaultCode]bool{}
	for _, s := range scenarios {
		o := (&Runner{Target: Sim}).play(s, s.Seed)
		if status, reasons := s.judge(&o, Sim); status != Passed {
			t.Errorf("%s: %s: %q", s.Path, status, reasons)
		}
		for _, tick := range o.ticks {
			rules |= tick.rules
			faults[tick.fault.Code] = true
		}
	}
	if idle := (^rules).Names(); idle != nil {
		t.Errorf("no example makes these rules act: %q", idle)
	}
	for code := control.FaultNonFiniteAction; code <= control.FaultLowBattery; code++ {
		// Only a device's own check of its IMU gives that code, and the emulated bridge has none.
		if !faults[code] && code != control.FaultIMU {
			t.Errorf("no example ends in %v", code)
		}
	}
}

func TestEveryFalseExpectationFails(t *testing.T) {
	cases := [][2]string{
		{"{mode: policy}", "found damping with motor_error (FR_hip_joint is silent) at 0.5"},
		{"{from_s: 0.4, within_s: 0.05, mode: damping}", "by 0.45 s, but that came at 0.5"},
		{"{from_s: 0.4, within_s: 0.3, fault: tilt}", "expected fault tilt by 0.7 s, found damping with motor_error"},
		{"{from_s: 0.4, within_s: 0.2, to_s: 1, fault: motor_error}", "found passive with no fault at 0.8 s"},
		{"{from_s: 0.6, to_s: 0.7, message: RL_hip}", `expected message with "RL_hip"`},
		{"{warning: hot_motor}", "expected warning hot_motor by 1 s, found none"},
		{"{warning: none}", "found motor_error at 0.9 s"},
		{"{armed: true}", "expected armed true"},
		{"{to_s: 0.3, held: true}", "expected held true"},
		{"{within_s: 1, exited: true}", "expected exited true"},
		{"{command: {vx: {max: 0.1}}}", "expected command vx at most 0.1 until 1 s, found 0.12 at 0.04 s"},
		{"{max_tilt_rad: 0.0001}", "expected max_tilt_rad 0.0001"},
		{"{max_latency_s: 0.0001}", "expected max_latency_s 0.0001"},
		{"{safe: false}", "found true at 0.50"},
		{"{within_s: 1, fell: true}", "expected fell true"},
		{"{speed: {vy: [1, 2]}}", "expected a mean vy of 1 to 2"},
		{"{count: {velocity_slew: 0}}", "expected velocity_slew 0 from 0 s to 1 s, found 4"},
		{"{count: {watchdog_trips: {min: 1}}}", "found 0"},
	}
	var entries []string
	for _, c := range cases {
		entries = append(entries, c[0])
	}
	timeline := "{command: [0.19, 0, 0]}, {at_s: 0.5, inject: silent_motor, joint: FR_hip_joint}, " +
		"{at_s: 0.8, do: clear}, {at_s: 0.9, do: stand}"
	r := simulate(t, scenario(timeline, strings.Join(entries, ",")))
	if r.Status != Failed || len(r.Reasons) != len(cases) {
		t.Fatalf("%s, with %d reasons for %d cases:\n%s",
			r.Status, len(r.Reasons), len(cases), strings.Join(r.Reasons, "\n"))
	}
	for i, c := range cases {
		if !strings.Contains(r.Reasons[i], c[1]) {
			t.Errorf("%s: got %q, want %q", c[0], r.Reasons[i], c[1])
		}
	}
}

func TestWhatShowsNothingDoesNotPass(t *testing.T) {
	expectResult(t, simulate(t, scenario("{at_s: 0.505, for_s: 0.01, inject: nan_action}", "{fault: none}")),
		Failed, "nan_action never acted")
	expectResult(t, simulate(t, scenario("{inject: drop, line: legs}", "{fault: none}")), Failed, "drop never acted")
	expectResult(t, simulate(t, scenario("", "{fell: false}")+"safety: {temperature_warn_c: 30}"),
		Failed, "never got to policy", "hot_motor")
	expectResult(t, simulate(t, "format: 1\nrefused: accelerometer"), Failed, "would have started")
	expectResult(t, simulate(t, "format: 1\npolicy: nowhere\nrefused: accelerometer"), Failed, "does not exist")
	expectResult(t, simulate(t, scenario("", "{fell: false}")+
		"robot: ../../../examples/hil/parts/no-accelerometer-robot.yaml\n"+
		"policy: ../../../examples/hil/parts/accelerometer-policy.yaml"), Broken, "cannot give")
}

func TestASeedRepeatsARun(t *testing.T) {
	s := parse(t, scenario("{command: [0.3, 0, 0]}, {inject: drop, rate: 0.05}, {inject: corrupt, rate: 0.05}, "+
		"{inject: delay, rate: 0.3, delay_s: 0.003}", "{fell: false}"))
	run := func(seed int) trace { return (&Runner{Target: Sim}).play(s, seed).trace }
	if first := run(3); !reflect.DeepEqual(first, run(3)) || reflect.DeepEqual(first, run(4)) {
		t.Error("a run should depend on its seed, and on nothing else")
	}
}

func TestEachFrameFaultActsEachWay(t *testing.T) {
	for fault, expect := range map[string]string{
		"drop, direction: to_host": "{count: {watchdog_trips: 0}}, " +
			"{from_s: 0.6, fault: state_missing, safe: true}",
		"drop, direction: to_robot": "{count: {watchdog_trips: 1}}",
		"corrupt, direction: to_host": "{count: {watchdog_trips: 0}}, " +
			"{from_s: 0.6, fault: state_missing}",
		"corrupt, direction: to_robot":              "{count: {watchdog_trips: 1}}",
		"repeat, direction: to_host":                "{mode: policy, count: {link_errors: [23, 25], bad_state: 0}}",
		"repeat, direction: to_robot":               "{mode: policy, count: {link_errors: [47, 50], bad_state: 0}}",
		"delay, direction: to_host, delay_s: 0.004": "{mode: policy, max_latency_s: 0.009}",
		"delay, direction: to_robot, delay_s: 0.03": "{count: {watchdog_trips: 0}}, " +
			"{from_s: 0.62, fault: state_missing, safe: true}",
		"frozen_sensor, sensor: imu, where: device":    "{from_s: 0.7, fault: state_frozen}",
		"silent_motor, joint: FL_hip_joint, for_s: .1": "{from_s: 0.52, message: FL_hip_joint is silent, safe: true}",
	} {
		timeline := "{command: [0.4, 0, 0]}, {at_s: 0.5, inject: " + fault + "}"
		if r := simulate(t, scenario(timeline, expect)); r.Status != Passed {
			t.Errorf("%s: %q", fault, r.Reasons)
		}
	}
}

func TestAChipAndAStopPinOnDirectBuses(t *testing.T) {
	source := filepath.Join(testenv.Root(t), "examples", "robots", "dynamixel.yaml")
	text := scenario("{at_s: 0.1, inject: repeat, rate: 0.01}, {at_s: 0.5, inject: emergency_stop}",
		"{to_s: 0.5, mode: policy}, {from_s: 0.56, fault: emergency_stop, safe: true}")
	expectResult(t, simulate(t, text+"robot: "+source), Skipped, "no emergency stop")
	expectResult(t, (&Runner{Target: Firmware}).Run(parse(t, text+"robot: "+source), 1), Skipped, "no firmware")

	robot, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	buses, _, _ := strings.Cut(string(robot), "  imu:")
	wired := filepath.Join(t.TempDir(), "robot.yaml")
	const sensors = "  imu: {type: bno055}\n  emergency_stop: {gpio: GPIO17}\n"
	if err := os.WriteFile(wired, []byte(buses+sensors), 0o666); err != nil {
		t.Fatal(err)
	}
	expectResult(t, simulate(t, text+"robot: "+wired), Passed)
}

func TestDelaysAreAsLongAsAsked(t *testing.T) {
	latency := func(fault string) time.Duration {
		o := (&Runner{Target: Sim}).play(parse(t, scenario(fault, "{fell: false}")), 1)
		return o.ticks[10].latency
	}
	plain := latency("")
	for fault, want := range map[string]time.Duration{
		"{inject: delay, delay_s: 0.002}":                      4 * time.Millisecond,
		"{inject: delay, delay_s: 0.003, direction: to_host}":  3 * time.Millisecond,
		"{inject: delay, delay_s: 0.005, direction: to_robot}": 5 * time.Millisecond,
		"{inject: slow_host, delay_s: 0.007}":                  7 * time.Millisecond,
		"{inject: lag, delay_s: 0.03}":                         0,
	} {
		if got := latency(fault) - plain; got != want {
			t.Errorf("%s adds %v, want %v", fault, got, want)
		}
	}
}

func TestBadCommandsAreCaught(t *testing.T) {
	robot := parse(t, scenario("", "{fell: false}")).robot
	world, err := sim.New(&robot.Description)
	if err != nil {
		t.Fatal(err)
	}
	good := hal.Command{Drive: hal.Active}
	for i, j := range robot.Joints {
		good.Position[i], good.Kp[i], good.Kd[i] = j.Stand, 20, 1
	}
	for want, spoil := range map[string]func(*hal.Command){
		"":                           func(*hal.Command) {},
		"not finite":                 func(c *hal.Command) { c.Drive, c.Torque[11] = hal.Damp, float32(math.NaN()) },
		"a target of 0.9 rad for FR": func(c *hal.Command) { c.Position[0] = 0.9 },
		"a target of -3 rad for FR":  func(c *hal.Command) { c.Position[2] = -3 },
		"gains of 20 and -1":         func(c *hal.Command) { c.Kd[3] = -1 },
		"a speed of -21":             func(c *hal.Command) { c.Velocity[3] = -21 },
		"a torque of 9":              func(c *hal.Command) { c.Torque[3] = 9 },
	} {
		p, c := newPlant(newSchedule(new(clock.Virtual), nil, 1), world, robot.Joints), good
		spoil(&c)
		_, _ = p.Write(&c), p.Write(&good)
		if !strings.Contains(p.breach, want) || want == "" && p.breach != "" {
			t.Errorf("got %q, want %q", p.breach, want)
		}
	}
	tick := &loop.Tick{
		In:  &control.Input{State: hal.State{Position: good.Position}},
		Out: &control.Output{Command: good},
	}
	tick.In.State.Position[1] += 0.5
	if got := checkTick(tick, robot.Joints); !strings.Contains(got, "asks -10 N·m of FR_thigh_joint") {
		t.Errorf("got %q", got)
	}
	if status, _ := new(Scenario).judge(&outcome{breaches: []string{"x"}, stop: interrupted}, Sim); status != Failed {
		t.Errorf("a breach gives %s", status)
	}
}

func TestWhatARealRobotIsSpared(t *testing.T) {
	plain := scenario("", "{fault: none}")
	for text, want := range map[string]string{
		plain:                                   "",
		plain + "safety: {max_speed_m_s: 0.2}":  "",
		plain + "safety: {max_tilt_rad: 2}":     "loosen the real robot's max_tilt_rad",
		plain + "safety: {hold_s: 1}":           "loosen the real robot's hold_s",
		plain + "safety: {battery_warn_v: 1}":   "loosen the real robot's battery_warn_v",
		plain + "robot: go2":                    "it is for robot go2",
		scenario("{inject: jam}", "{held: no}"): "jam acts on the robot itself",
		scenario("{inject: hot_motor, temperature_c: 90, where: device}", "{held: no}"): "hot_motor acts " +
			"on the robot itself",
	} {
		got := (&Runner{Target: Port}).cannot(parse(t, text))
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot %q, want %q", text, got, want)
		}
	}
	r := &Runner{Target: Port, Port: filepath.Join(t.TempDir(), "absent")}
	expectResult(t, r.Run(parse(t, plain), 1), Broken, "absent")
	expectResult(t, r.Run(parse(t, plain), 1), Skipped, "not moved again")
}

func TestWhatATargetCannotSeeIsSkipped(t *testing.T) {
	s := parse(t, scenario("", "{mode: policy, fell: false, count: {watchdog_trips: 0}}"))
	o := (&Runner{Target: Sim}).play(s, 1)
	for target, want := range map[Target]string{
		Firmware: "see watchdog_trips; the other 2 of 3",
		Port:     "see fell, watchdog_trips; the other 1 of 3",
	} {
		status, reasons := s.judge(&o, target)
		expectResult(t, Result{Status: status, Reasons: reasons}, Skipped, want)
	}
	o.ticks[5].mode = control.ModeStand
	if status, _ := s.judge(&o, Port); status != Failed {
		t.Errorf("a failure beside what cannot be seen gives %s", status)
	}
}

func TestSweeps(t *testing.T) {
	r := &Runner{Target: Sim}
	for what, expect := range map[string]string{
		"loss":  "{count: {bad_state: {max: 3}}}",
		"delay": "{max_tilt_rad: 0.06}",
	} {
		timeline := "{command: [0.5, 0, 0]}"
		w, err := r.Sweep(parse(t, scenario(timeline, expect)), what, 1, 2)
		if err != nil || w.Survives == nil || w.Failure == nil || *w.FailsAt != *w.Survives+scales[what].step {
			t.Fatalf("%s: %+v, %v", what, w, err)
		}
		// The printed entry and seed give the very same failure.
		again := r.Run(parse(t, scenario(timeline+", "+w.Inject, expect)), w.Failure.Seed)
		if !slices.Equal(again.Reasons, w.Failure.Reasons) {
			t.Errorf("%s: %q, and then %q", what, w.Failure.Reasons, again.Reasons)
		}
	}
}
