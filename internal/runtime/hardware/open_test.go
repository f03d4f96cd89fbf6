package hardware_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// The driver and the emulator share their arithmetic, so this gives them different files.
func TestTheWiringMeansWhatTheDocsSay(t *testing.T) {
	r := newRig(t, configtest.Example(t, "mit-can",
		"id: 2, direction: -1, zero_rad: 0.47", "id: 2, direction: -1, zero_rad: 0.5, gear: 2",
		"[0, 0, 180]", "[0, 0, 90]"))
	r.plant.state.Position[1], r.plant.state.Velocity[1], r.plant.state.Torque[1] = 1.25, 3, 4
	plain := configtest.Example(t, "mit-can",
		"id: 2, direction: -1, zero_rad: 0.47", "id: 2",
		"[0, 0, 180]", "[0, 0, 0]")
	if err := r.tryOpen(plain, hardware.Options{}); err != nil {
		t.Fatal(err)
	}
	r.arm()
	r.plant.state.Quaternion, r.plant.state.Gyro = [4]float32{1}, [3]float32{1, 0, 0}
	r.run(2, hal.Active)
	s, c := &r.state, &r.plant.command
	near(t, "shaft", []float32{s.Position[1], s.Velocity[1], s.Torque[1]}, []float32{2 * (0.5 - 1.25), -6, -2}, 0.02)
	near(t, "command", []float32{c.Position[1], c.Kp[1] / 100, c.Kd[1]}, []float32{0.5 - 0.81/2, 0.8, 2}, 0.01)
	// The IMU's x points to the body's left, so the body's forward is its -y.
	near(t, "gyro", s.Gyro[:], []float32{0, -1, 0}, 0.002)
	near(t, "quaternion", s.Quaternion[:], []float32{math.Sqrt2 / 2, 0, 0, math.Sqrt2 / 2}, 0.001)
}

func allOnOneBus(t *testing.T) *config.Robot {
	robot := configtest.Example(t, "m8010")
	configtest.Direct(robot).Buses = configtest.Direct(robot).Buses[:1]
	for i := range robot.Hardware.Motors {
		robot.Hardware.Motors[i].Bus, robot.Hardware.Motors[i].ID = 0, i
	}
	return robot
}

func TestBusesRunSideBySide(t *testing.T) {
	took := func(robot *config.Robot) time.Duration {
		for i := range configtest.Direct(robot).Buses {
			// The wire must take longer than a virtual cable's steps.
			configtest.Direct(robot).Buses[i].Baud = 460800
		}
		r := newRig(t, robot).open(hardware.Options{})
		start := r.clock.Now()
		_ = r.Read(&r.state)
		return r.clock.Now() - start
	}
	if single, four := took(allOnOneBus(t)), took(configtest.Example(t, "m8010")); four*3 > single {
		t.Errorf("one bus takes %v, and four take %v", single, four)
	}
}

func TestOpenNamesWhatIsWrong(t *testing.T) {
	mute := func(line string) func(*rig) {
		return func(r *rig) { r.noise[line].change = func([]byte) []byte { return nil } }
	}
	register := func(address int, value byte) func(*rig) {
		return func(r *rig) { r.chain().Servos[2].Bytes[address] = value }
	}
	for _, c := range []struct {
		example string
		edits   []string
		prepare func(*rig)
		period  time.Duration
		want    string
	}{
		{example: "dynamixel", prepare: func(r *rig) { r.Silence(1, true); r.Silence(7, true) },
			want: `of "FR_thigh_joint" (id 2), "RR_thigh_joint" (id 8); check`},
		{example: "m8010", prepare: mute("fl"), want: `bus "fl": no motor answers at 4000000 baud`},
		{example: "feetech", prepare: mute("imu"), want: "the IMU gives no sample"},
		{example: "dynamixel", prepare: register(11, 1),
			want: `"FR_calf_joint" (bus "legs", id 3): the servo is in operating mode 1`},
		{example: "feetech", prepare: register(33, 2), want: "the servo is in mode 2"},
		{example: "feetech", edits: []string{"zero_rad: 1.6", "zero_rad: -1"},
			want: "from -3.85 to -1.50 rad, but that reaches only ±3.14"},
		{example: "mit-can", edits: []string{"hardware:", "damping_kd: 6\nhardware:"},
			want: "kd 6 are beyond the motor's 500 and 5"},
		{example: "feetech", period: 2 * time.Millisecond, want: `bus "legs" is too slow for 500 Hz`},
		{example: "dynamixel", edits: []string{"3000000", "57600"}, want: `bus "legs" is too slow for 50 Hz`},
	} {
		t.Run(c.want, func(t *testing.T) {
			r := newRig(t, configtest.Example(t, c.example, c.edits...))
			if c.prepare != nil {
				c.prepare(r)
			}
			mentions(t, r.tryOpen(r.robot, hardware.Options{Period: c.period}), c.want)
			// That also shows that the failed Open let go of every line.
			mentions(t, r.open(hardware.Options{Period: c.period, Inspect: true}).warnings, c.want)
		})
	}
}

func TestOptionsThatDoNotFit(t *testing.T) {
	r := newRig(t, configtest.Example(t, "mit-can", "0.1\n", "0.02\n"))
	mentions(t, r.tryOpen(r.robot, hardware.Options{}), "let go after 20ms")
	robot := configtest.Example(t, "m8010")
	r = newRig(t, robot)
	mentions(t, r.tryOpen(robot, hardware.Options{Baud: 9600}), "--baud is for a bridge")
	mentions(t, r.tryOpen(robot, hardware.Options{Period: 40 * time.Millisecond}), "30 Hz or more")
	_, err := hardware.Open(robot, hardware.Options{Port: robot.Source, Period: period})
	mentions(t, err, "has 5 lines")
	_, err = hardware.Open(must.Get(config.LoadRobot("demo")), hardware.Options{Period: period})
	mentions(t, err, "give --port")
	_, err = emulate.NewBehindBridge(robot, r.plant)
	mentions(t, err, "has no bridge")
}

func TestServosThatDropOutAreCaught(t *testing.T) {
	for name, torque := range map[string]int{"dynamixel": 64, "feetech": 40} {
		r := newRig(t, configtest.Example(t, name)).open(hardware.Options{})
		r.arm()
		s := r.chain().Servos[5]
		// A Feetech servo's next goal switches it on again, so it is kept off.
		r.noise["legs"].Device = pinned{r.chain(), s, torque, []byte{0}}
		for i := 0; r.state.Armed && i < 14; i++ {
			r.run(1, hal.Active)
		}
		r.expect(false, hal.FaultMotor)
		if r.state.Motor[5] != hal.MotorOther {
			t.Errorf("%s: motors %v", name, r.state.Motor[:12])
		}
	}
}

func TestServoSettings(t *testing.T) {
	for name, gain := range map[string][]string{"dynamixel": {"p: 800", "p: 400"}, "feetech": {"p: 32", "p: 16"}} {
		r := newRig(t, configtest.Example(t, name, gain...))
		s := r.chain().Servos[0]
		if name == "dynamixel" {
			s.Bytes[9] = 250 // the factory's reply delay
		} else {
			s.Bytes[18] = 0 // coarse speeds
		}
		before := string(s.Bytes[:56])
		r.plant.state.Velocity[0] = 2
		if r.open(hardware.Options{}).Read(&r.state) != nil || r.Close() != nil || string(s.Bytes[:56]) != before {
			t.Errorf("%s: reading changed a setting", name)
		}
		near(t, name+" speed", r.state.Velocity[:], []float32{2}, 0.04)
		if name == "dynamixel" {
			mentions(t, r.warnings, "waits 500 µs")
		}
		r.open(hardware.Options{}).arm()
		near(t, name+" stiffness", r.plant.command.Kp[:], []float32{r.robot.Joints[0].StandKp / 2}, 0)
	}
}

func TestLostTurns(t *testing.T) {
	const rotorTurn = 2 * math.Pi / 6.33
	r := newRig(t, configtest.Example(t, "m8010"))
	thigh := &r.plant.state.Position[1]
	*thigh += 0.4 * rotorTurn
	mentions(t, r.open(hardware.Options{}).warnings, `"FR_thigh_joint" (bus "fr", id 1) is too far from its rest angle`)
	r.run(1, hal.Limp)
	r.run(2, hal.Active)
	r.expect(false, hal.FaultMotor)
	if r.state.Motor[1] != hal.MotorEncoder {
		t.Errorf("the motor is %v", r.state.Motor[1])
	}
	*thigh -= 0.4 * rotorTurn
	r.arm()
	*thigh -= 1.5 * rotorTurn
	r.run(2, hal.Limp)
	near(t, "once armed, position", r.state.Position[:], r.plant.state.Position[:], 0.001)

	r.Close()
	*thigh += 1.5 * rotorTurn
	r.open(hardware.Options{Inspect: true})
	*thigh -= 1.5 * rotorTurn
	r.run(2, hal.Limp)
	near(t, "when inspecting, position", r.state.Position[:], r.plant.state.Position[:], 0.001)
}

// sensor is an IMU and a stop circuit.
type sensor struct {
	bus.Sample
	r       *rig
	change  func(*bus.Sample)
	pressed bool
	closed  int
}

func (s *sensor) Latest(out *bus.Sample) error {
	s.At, s.Quaternion[0] = s.r.clock.Now(), 1
	s.Acceleration[0] += 0.001
	*out = s.Sample
	if s.change != nil {
		s.change(out)
	}
	return nil
}

func (s *sensor) Pressed() bool { return s.pressed }

func (s *sensor) Close() error { s.closed++; return nil }

func TestSensorFaults(t *testing.T) {
	r := newRig(t, configtest.Example(t, "m8010"))
	s := &sensor{r: r}
	r.open(hardware.Options{IMU: s, Stop: s})
	for _, c := range []struct {
		ticks  int
		change func(*bus.Sample)
	}{
		{3, func(s *bus.Sample) { s.At = 0 }},
		{3, func(s *bus.Sample) { s.Gyro[1] = float32(math.NaN()) }},
		{3, func(s *bus.Sample) { s.Quaternion[0] = 0.5 }},
		{11, func(s *bus.Sample) { s.Acceleration[0] = 0 }},
	} {
		r.arm()
		s.change = c.change
		r.run(c.ticks-1, hal.Active)
		r.expect(true, 0)
		r.run(1, hal.Active)
		r.expect(false, hal.FaultIMU)
		s.change = nil
	}
	r.arm()
	s.pressed = true
	r.run(1, hal.Limp)
	r.run(2, hal.Active)
	r.expect(false, hal.FaultEmergencyStop)
	r.Close()
	if s.closed != 2 {
		t.Errorf("%d of 2 sensors were closed", s.closed)
	}
}

func TestTheBridgesMapFitsTheMotorsBehindIt(t *testing.T) {
	robot := configtest.Example(t, "bridge")
	newRig(t, robot).open(hardware.Options{}).arm()

	r := newRig(t, robot)
	r.Rig = must.Get(emulate.NewBehindBridge(robot, r.plant))
	r.cables = r.Connect(&r.clock)
	direct := *robot
	direct.Hardware, _ = robot.Hardware.BehindBridge()
	if err := r.tryOpen(&direct, hardware.Options{}); err != nil || len(r.Lines) != 5 || r.Lines[3].Name != "bus3" {
		t.Fatal(err, r.Lines)
	}
	r.arm()
	near(t, "position", r.plant.command.Position[:], r.command.Position[:], 0.001)
}
