package hardware_test

import (
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/servo"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// thigh is the joint that these tests disturb. Its servo is reversed, and needs the counts from 0 to 3220.
const thigh, thighName = 1, `"FR_thigh_joint" (bus "legs", id 2)`

func (r *rig) chain() *servo.Emulator { return r.noise["legs"].Device.(*servo.Emulator) }

// openNoting gives a function that closes the robot and lists what was noted after opening.
func (r *rig) openNoting() (finish func() []string) {
	var notes []string
	r.open(hardware.Options{Note: func(n string) { notes = append(notes, n) }})
	return func() []string {
		r.Close()
		return notes
	}
}

// judged checks that opening is refused or warned of with these words, or else passes in silence.
func (r *rig) judged(refusal, warning string) {
	r.t.Helper()
	err := r.tryOpen(r.robot, hardware.Options{})
	if (err != nil) != (refusal != "") || (r.warnings != nil) != (warning != "") {
		r.t.Fatalf("got the error %v, and the warnings %q", err, r.warnings)
	}
	mentions(r.t, err, refusal)
	mentions(r.t, r.warnings, warning)
}

func TestAServosOwnLimitsAndModel(t *testing.T) {
	type words map[int]uint32 // two bytes at each address
	for _, c := range []struct {
		name, example    string
		set              words
		refusal, warning string
	}{
		{"low limit", "dynamixel", words{52: 1500}, thighName + ": the servo takes goals only from 1500 to 4095", ""},
		{"high limit", "dynamixel", words{48: 2500}, "only from 0 to 2500", ""},
		{"limits that are wide enough", "dynamixel", words{48: 4000}, "", ""},
		{"limits that the mode ignores", "dynamixel", words{11: 4, 48: 2500}, "", ""},
		{"XL-320", "dynamixel", words{0: 350}, "", thighName + ": its model number, 350,"},
		{"XL330", "dynamixel", words{0: 1200}, "", ""},
		{"low limit", "feetech", words{9: 1500}, thighName + ": the servo takes goals only from 1500 to 4095", ""},
		{"high limit", "feetech", words{11: 2500}, "only from 0 to 2500", ""},
		{"many turns", "feetech", words{11: 0}, "", ""},
		{"another model", "feetech", words{3: 2825}, "", "its model number, 2825,"},
		{"big-endian", "feetech", words{1: 0x100}, "is big-endian", ""},
	} {
		t.Run(c.example+" "+c.name, func(t *testing.T) {
			r := newRig(t, configtest.Example(t, c.example))
			for address, value := range c.set {
				r.chain().Servos[thigh].Put(servo.Register{Address: address, Size: 2}, value)
			}
			r.judged(c.refusal, c.warning)
		})
	}
}

// Calibrating comes before the zeros are known, so it must be able to read such a servo.
func TestAServoStopsShortAtItsOwnLimit(t *testing.T) {
	for example, address := range map[string]int{"dynamixel": 52, "feetech": 9} {
		r := newRig(t, configtest.Example(t, example))
		r.chain().Servos[thigh].Put(servo.Register{Address: address, Size: 2}, 2000)
		r.open(hardware.Options{Inspect: true}).arm()
		r.command.Position[thigh] = 1.4
		r.run(2, hal.Active)
		if got := r.plant.command.Position[thigh]; got > 0.9 {
			t.Errorf("%s: the servo went to %g rad", example, got)
		}
	}
}

func TestFeetechsAccelerationIsLifted(t *testing.T) {
	r := newRig(t, configtest.Example(t, "feetech"))
	finish := r.openNoting()
	r.arm()
	r.command.Position[thigh] += 0.3
	r.run(1, hal.Active)
	near(t, "position", r.plant.command.Position[:], r.command.Position[:], 0.001)
	if notes := finish(); notes != nil {
		t.Error(notes)
	}
}

func TestAFeetechThatKeepsItsAccelerationIsNamedOnce(t *testing.T) {
	r := newRig(t, configtest.Example(t, "feetech"))
	s := r.chain().Servos[thigh]
	r.noise["legs"].Device = pinned{r.chain(), s, 85, []byte{50, 1}}
	finish := r.openNoting()
	r.arm()
	r.arm()
	r.run(50, hal.Active)
	// At 7.6 rad/s², 0.3 rad takes 0.4 s.
	from := r.command.Position[thigh]
	r.command.Position[thigh] += 0.3
	for _, want := range []float32{0.15, 0.3} {
		r.run(10, hal.Active)
		near(t, "travel", []float32{r.plant.command.Position[thigh] - from}, []float32{want}, 0.015)
	}
	notes := finish()
	mentions(t, notes, thighName, "acceleration")
	if len(notes) != 1 {
		t.Error(notes)
	}
}

func TestDynamixelsFactoryReplyDelay(t *testing.T) {
	r := newRig(t, configtest.Example(t, "dynamixel"))
	for _, s := range r.chain().Servos {
		s.Bytes[9] = 250
	}
	r.open(hardware.Options{}).arm()
	start := r.clock.Now()
	if err := r.Read(&r.state); err != nil || r.state.LinkErrors != 0 || r.clock.Now()-start < 6*time.Millisecond {
		t.Errorf("a poll took %v, with %d link errors and the error %v", r.clock.Now()-start, r.state.LinkErrors, err)
	}
}

// blip gives the thigh's motor an error for one tick.
func (r *rig) blip(status hal.MotorStatus, drive hal.Drive) {
	r.plant.state.Motor[thigh] = status
	r.run(1, drive)
	r.plant.state.Motor[thigh] = hal.MotorOK
}

func TestADynamixelRidesOutADipInItsSupply(t *testing.T) {
	r := newRig(t, configtest.Example(t, "dynamixel"))
	finish := r.openNoting()
	r.arm()
	r.blip(hal.MotorVoltage, hal.Active)
	r.run(30, hal.Active)
	r.expect(true, 0)

	// The alert bit is set already, and must not hide a second error.
	r.blip(hal.MotorOverload, hal.Active)
	r.run(1, hal.Active)
	r.expect(false, hal.FaultMotor)
	notes := finish()
	mentions(t, notes, thighName, "voltage")
	if len(notes) != 1 {
		t.Error(notes)
	}
	mentions(t, r.open(hardware.Options{}).warnings, thighName, "voltage")
}

func TestWhichDynamixelErrorsAreFaults(t *testing.T) {
	for _, c := range []struct {
		shutdown    byte
		error, want hal.MotorStatus
	}{
		{52, hal.MotorTooHot, hal.MotorTooHot}, {52, hal.MotorEncoder, hal.MotorEncoder},
		{53, hal.MotorVoltage, hal.MotorVoltage}, {20, hal.MotorOverload, hal.MotorOK},
	} {
		r := newRig(t, configtest.Example(t, "dynamixel"))
		r.chain().Servos[thigh].Bytes[63] = c.shutdown
		r.open(hardware.Options{}).arm()
		r.blip(c.error, hal.Active)
		for range 14 {
			r.run(1, hal.Active)
			if got := r.state.Motor[thigh]; got != c.want || r.state.Armed != (got == hal.MotorOK) {
				t.Fatalf("%+v: the motor is %v, and armed is %t", c, got, r.state.Armed)
			}
		}
	}
}

func TestClearingAFaultClearsALastingError(t *testing.T) {
	for name, clearFault := range map[string]func(*rig){
		"limp":             func(r *rig) { r.run(1, hal.Limp) },
		"one tick of limp": func(r *rig) { r.run(1, hal.Limp); r.run(1, hal.Active); r.run(30, hal.Damp) },
		"a new run":        func(r *rig) { r.Close(); r.open(hardware.Options{}) },
		"a lost request": func(r *rig) {
			line := r.noise[r.Lines[0].Name]
			line.change = func([]byte) []byte { return nil }
			r.run(1, hal.Limp)
			line.change = nil
		},
	} {
		for _, example := range []string{"dynamixel", "mit-can"} {
			t.Run(example+" "+name, func(t *testing.T) {
				r := newRig(t, configtest.Example(t, example)).open(hardware.Options{})
				r.arm()
				r.blip(hal.MotorOverload, hal.Active)
				r.run(50, hal.Damp)
				if r.state.Motor[thigh] != hal.MotorOverload {
					t.Fatalf("before the clear, the motor is %v", r.state.Motor[thigh])
				}
				clearFault(r)
				r.run(10, hal.Limp)
				r.arm()
				r.run(14, hal.Active)
				r.expect(true, 0)
			})
		}
	}
}

func TestOnlyTheServosThatShutDownAreRebooted(t *testing.T) {
	r := newRig(t, configtest.Example(t, "dynamixel", "p: 800", "p: 400")).open(hardware.Options{})
	r.arm()
	r.plant.state.Motor = [hal.MaxJoints]hal.MotorStatus{0: hal.MotorTooHot, 4: hal.MotorVoltage, 9: hal.MotorEncoder}
	r.run(2, hal.Damp)
	clear(r.plant.state.Motor[:])
	r.run(10, hal.Limp)
	r.arm()
	var rebooted []int
	for i, s := range r.chain().Servos {
		if s.Awake > 0 {
			rebooted = append(rebooted, i)
		}
	}
	if !slices.Equal(rebooted, []int{0, 9}) {
		t.Errorf("servos %v were rebooted", rebooted)
	}
	near(t, "stiffness after a reboot", r.plant.command.Kp[:], []float32{r.robot.Joints[0].StandKp / 2}, 0)
}

// pinned is a chain with a servo whose bytes at an address do not take what is written to them.
type pinned struct {
	*servo.Emulator
	servo   *servo.Servo
	address int
	bytes   []byte
}

func (p pinned) Receive(now time.Duration, in, reply []byte) []byte {
	for i := range in {
		copy(p.servo.Bytes[p.address:], p.bytes)
		reply = p.Emulator.Receive(now, in[i:i+1], reply)
	}
	return reply
}
