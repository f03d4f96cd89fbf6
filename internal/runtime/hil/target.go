package hil

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/perception"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Target is what the scenarios run on.
type Target string

// The targets.
const (
	Sim      Target = "sim"      // emulated devices on cables in virtual time
	Firmware Target = "firmware" // the firmware's host port, and emulated motors, on ptys in real time
	Port     Target = "port"     // whatever is on the robot's ports
)

// testbed is a target, set up for one run.
type testbed struct {
	*link
	plant    *plant // nil on a real robot
	hardware hardware.Options
	device   hal.Robot // the driver, once it is open
	// tearDown ends it. Only then may the plant's findings be read.
	tearDown func() error
}

func (r *Runner) real() bool { return r.Target == Port }

func (r *Runner) setUp(k *link, plan *session.Plan, options sim.Options) (*testbed, error) {
	robot := plan.Robot
	s := &testbed{
		link:     k,
		hardware: hardware.Options{Period: plan.Period(), Clock: k.clock},
		tearDown: func() error { return nil },
	}
	if r.real() {
		s.hardware.Warn = r.Warn
		s.hardware.Announce = r.Warn
		s.hardware.Note = r.Warn
		s.hardware.Network = r.Network
		s.connect(robot, r.Port, r.Baud)
		return s, nil
	}

	world, err := plan.OpenWorld(options)
	if err != nil {
		return nil, err
	}
	s.tearDown = world.Close
	s.plant = newPlant(k.schedule, world, robot.Joints)
	s.plant.scanner = perception.NewScanner(k.inputs, nil)
	if clk, ok := k.clock.(*clock.Virtual); ok {
		err = s.emulate(clk, robot)
	} else {
		err = s.startFirmware(robot, r.FirmwarePath)
	}
	if err != nil {
		return nil, errors.Join(err, s.tearDown())
	}
	return s, nil
}

// connect uses real ports. They are opened just as for a run, unless frames are to be tampered with.
func (s *testbed) connect(robot *config.Robot, path string, baud int) {
	o := &s.hardware
	o.Port, o.Baud = path, baud
	if !slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind.actsOnLine() }) {
		return
	}
	lines := map[string]backend.Line{}
	for _, l := range robot.Hardware.Lines(path, baud) {
		lines[l.Name] = l
	}
	s.tamperWith(robot, func(name string) port.Dialer { return lines[name].Dialer(o.Warn) })
}

func (s *testbed) emulate(clk *clock.Virtual, robot *config.Robot) (err error) {
	p := s.plant
	if p.rig, err = emulate.New(robot, p); err != nil {
		return err
	}
	clk.Every(session.EmulatedStep, func(now time.Duration) {
		p.world.AdvanceTo(now)
		p.step()
	})
	s.tamperWith(robot, p.rig.Connect(clk).Dial)
	return nil
}

// tamperWith puts the frame faults on the robot's lines. Those that only stand in for a chip or a pin are left alone.
func (s *testbed) tamperWith(robot *config.Robot, dial func(line string) port.Dialer) {
	s.hardware.Dial = func(line string) port.Dialer {
		if robot.Hardware.IsFeed(line) {
			return dial(line)
		}
		return s.wrap(line, dial(line))
	}
}

// cannot says why the target cannot run the scenario at all, or is "".
func (r *Runner) cannot(s *Scenario) string {
	h := &s.robot.Hardware
	_, bridged := h.BehindBridge()
	abilities := h.Abilities(&s.robot.Description)
	injects := func(k kind) bool { return slices.ContainsFunc(s.faults, func(f fault) bool { return f.kind == k }) }
	switch {
	case s.unmet != "":
		return s.unmet
	case !s.terrain.IsFlat() && (r.real() || r.World.Scene != ""):
		return fmt.Sprintf("it is for the terrain %v, which only the built-in physics has", s.terrain)
	case s.flawed && r.real():
		return "it gives the robot flaws, which needs a simulated one"
	case !bridged && r.Target == Firmware:
		return h.Driver + " drives this robot's buses itself, with no firmware"
	case !h.HasStop() && injects(emergencyStop):
		return "this robot has no emergency stop"
	case abilities.HidesSilence && injects(silentMotor):
		return "this robot's protocol has no known way to report a silent motor"
	case abilities.HidesErrors && injects(motorError):
		return "this robot's protocol has no known way to report a motor's error"
	case !h.HasCAN() && slices.ContainsFunc(s.faults, func(f fault) bool { return f.busFaults() != 0 }):
		return "this robot has no CAN bus"
	case r.real():
		return s.unfitForRealRobot()
	}
	return ""
}

// unfitForRealRobot says why the scenario must not, or cannot, be played on a real robot, or is "".
func (s *Scenario) unfitForRealRobot() string {
	if s.foreign != "" {
		return fmt.Sprintf("it is for %s, and only what the command line names may move a real robot", s.foreign)
	}
	if s.makesUpAScan() {
		return "it supplies a height scan, and a real robot must see the ground that is there; " +
			"--flat-floor finds a floor"
	}
	if key := loosened(s.ownLimits, s.robot.Limits); key != "" {
		return fmt.Sprintf("it could loosen the real robot's %s", key)
	}
	for _, f := range s.faults {
		if f.kind.actsOnLine() && s.robot.Hardware.IsFactory() {
			return fmt.Sprintf("%v acts on datagrams, which can be done only on an emulated network", f.kind)
		}
		if f.needsPlant() {
			return fmt.Sprintf("%v acts on the robot itself, which needs a simulated one", f.kind)
		}
	}
	return ""
}

// lacks names a reading that the scenario falsifies and the device does not give. The rule could never act on that
// robot.
func (s *Scenario) lacks(device hal.Robot) string {
	d, ok := device.(interface{ Signals() hal.Signals })
	for _, f := range s.faults {
		needed := map[kind]hal.Signals{hotMotor: hal.HasTemperature, lowBattery: hal.HasVoltage}[f.kind]
		if ok && needed&^d.Signals() != 0 {
			return fmt.Sprintf("%v needs a %v reading, which this device does not give", f.kind, needed)
		}
	}
	return ""
}
