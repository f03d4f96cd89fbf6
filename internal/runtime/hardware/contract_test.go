package hardware_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// The tests of this file are the contract that every bus keeps: that of any hal.Robot, and then what a bus adds.

func TestContract(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.name, func(t *testing.T) {
			robot := configtest.Example(t, k.example, k.edits...)
			err := haltest.Check(func() (haltest.Rig, error) {
				r := newRig(t, robot).open(hardware.Options{})
				return haltest.Rig{
					Robot: r.Robot, Description: &robot.Description,
					Motors: func() hal.Command { return r.plant.command },
					Sleep:  func(d time.Duration) { r.clock.SleepUntil(r.clock.Now() + d) },
				}, nil
			})
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

func (r *rig) servos() bool { return r.kind == "dynamixel" || r.kind == "feetech" || r.kind == "mixed" }

func TestReadsThePlant(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		want := &r.plant.state
		want.Gyro = [3]float32{0.3, -0.4, 0.5}
		for i := range 12 {
			want.Velocity[i], want.Torque[i] = float32(i)-5, 3-float32(i)/2
		}
		r.run(2, hal.Limp)
		got := &r.state
		near(t, "position", got.Position[:], want.Position[:], 0.001)
		near(t, "velocity", got.Velocity[:], want.Velocity[:], 0.02)
		near(t, "gyro", got.Gyro[:], want.Gyro[:], 0.001)
		near(t, "acceleration", got.Acceleration[:], want.Acceleration[:], 0.02)
		var dot float32
		for i, v := range got.Quaternion {
			dot += v * want.Quaternion[i]
		}
		near(t, "quaternions' product", []float32{dot * dot}, []float32{1}, 1e-6)
		if got.Has&hal.HasTorque != 0 {
			near(t, "torque", got.Torque[:], want.Torque[:], 0.03)
		}
		if got.Has&hal.HasTemperature != 0 {
			near(t, "temperature", got.Temperature[:], want.Temperature[:], 0)
		}
		if got.Has&hal.HasVoltage != 0 {
			near(t, "voltage", []float32{got.Voltage}, []float32{12.3}, 0.01)
		}
		lacksTorque := got.Has&hal.HasTorque == 0
		healthy := got.LinkErrors == 0 && got.Faults == 0 && r.warnings == nil
		if lacksTorque != r.servos() || got.Age > 5*time.Millisecond || !healthy {
			t.Errorf("has %v, age %v, %d link errors, faults %v, warnings %q",
				got.Has, got.Age, got.LinkErrors, got.Faults, r.warnings)
		}
	})
}

func TestReadingAloneMovesNothing(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		for range 10 {
			if err := r.Read(&r.state); err != nil || r.state.Armed || r.state.LinkErrors != 0 {
				t.Fatal(err, r.state)
			}
		}
		if err := r.Close(); err != nil || r.plant.driven {
			t.Fatal(err, r.plant.driven)
		}
	})
}

func TestCommandsReachThePlant(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		for i := range 12 {
			r.command.Velocity[i], r.command.Torque[i] = float32(i)/4-1, 2-float32(i)/3
		}
		r.arm()
		got, want := &r.plant.command, &r.command
		if strings.HasPrefix(r.kind, "moteus") { // its target moves on at the target's speed
			for i := range 12 {
				got.Position[i] -= want.Velocity[i] * float32(period.Seconds()) * 3 / 4
				speed := max(want.Velocity[i], -want.Velocity[i])
				near(t, "position", got.Position[i:], want.Position[i:i+1], 0.001+0.005*speed)
			}
		} else {
			near(t, "position", got.Position[:], want.Position[:], 0.001)
		}
		if !r.servos() {
			near(t, "velocity", got.Velocity[:], want.Velocity[:], 0.02)
			near(t, "kp", got.Kp[:], want.Kp[:], 0.13)
			near(t, "kd", got.Kd[:], want.Kd[:], 0.016)
			near(t, "torque", got.Torque[:], want.Torque[:], 0.03)
		}
		r.run(1, hal.Damp)
		if !r.Safe() || slices.Max(got.Kp[:]) != 0 || slices.Min(got.Kd[:12]) < 0.48 {
			t.Errorf("not damping: %+v", got)
		}
		r.run(2, hal.Active)
		r.expect(true, 0)
		r.run(2, hal.Limp)
		if r.state.Armed || got.Drive == hal.Active || !r.servos() && got.Drive != hal.Limp {
			t.Errorf("not limp: %+v", got)
		}
	})
}

func TestBadCommands(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		good := r.command
		for _, spoil := range []func(*hal.Command){
			func(c *hal.Command) { c.Position[3] = 0.9 }, func(c *hal.Command) { c.Position[3] = -0.9 },
			func(c *hal.Command) { c.Kp[0] = -1 }, func(c *hal.Command) { c.Kd[11] = -1 },
			func(c *hal.Command) { c.Velocity[1] = -21 }, func(c *hal.Command) { c.Torque[2] = 9 },
		} {
			r.arm()
			spoil(&r.command)
			r.run(1, hal.Active)
			r.command = good
			r.run(2, hal.Active)
			r.expect(false, hal.FaultCommand)
		}
		r.arm()
		before := r.plant.command
		r.command.Position[0], r.command.Torque[11] = 0.5, float32(math.NaN())
		err := r.Write(&r.command)
		r.clock.SleepUntil(r.clock.Now() + 3*time.Millisecond)
		if !errors.Is(err, hal.ErrNotFinite) || r.plant.command != before {
			t.Errorf("a NaN gave %v and %+v", err, r.plant.command)
		}
	})
}

func TestASilentMotor(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		for _, joint := range []int{0, 4, 11} {
			r.arm()
			r.Silence(joint, true)
			r.run(1, hal.Active)
			r.expect(true, 0)
			if r.state.Age < period/2 || r.state.LinkErrors == 0 {
				t.Fatalf("after one miss the age is %v, with %d link errors", r.state.Age, r.state.LinkErrors)
			}
			r.run(2, hal.Active)
			r.expect(false, hal.FaultMotor)
			var want [hal.MaxJoints]hal.MotorStatus
			want[joint] = hal.MotorSilent
			if r.state.Motor != want {
				t.Fatalf("joint %d is silent, but the motors are %v", joint, r.state.Motor[:12])
			}
			r.run(1, hal.Limp)
			r.run(2, hal.Active)
			r.expect(false, hal.FaultMotor)
			r.Silence(joint, false)
			r.confirmRestPose()
			r.run(3, hal.Active)
			r.expect(false, 0)
		}
	})
}

func TestAMotorsOwnError(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		if r.kind == "mit" {
			t.Skip("its replies carry no error")
		}
		statuses := []hal.MotorStatus{hal.MotorTooHot, hal.MotorOvercurrent, hal.MotorVoltage, hal.MotorOther}
		for _, status := range statuses {
			if r.kind == "dynamixel" && status == hal.MotorVoltage {
				continue // it carries on
			}
			r.run(10, hal.Limp) // a Dynamixel takes a while to reboot
			r.arm()
			r.plant.state.Motor[10] = status
			if r.kind == "dynamixel" {
				r.run(1, hal.Active) // its reply says only that there is an error to ask about
			}
			r.run(1, hal.Active)
			r.expect(false, hal.FaultMotor)
			r.run(13, hal.Active)
			if r.state.Motor != r.plant.state.Motor {
				t.Errorf("want one %v, got %v", status, r.state.Motor[:12])
			}
			r.plant.state.Motor[10] = hal.MotorOK
		}
	})
}

func TestAnUnplug(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		for _, line := range []string{r.Lines[0].Name, "imu"} {
			r.arm()
			r.cables[line].Unplug()
			for range 10 {
				if err := r.tick(hal.Active); !errors.Is(err, hal.ErrDisconnected) {
					t.Fatalf("without %s, Read gives %v", line, err)
				}
			}
			if last := len(r.Lines) - 2; (last > 0 || line == "imu") && r.plant.command.Kp[11] != 0 {
				t.Errorf("without %s, the other buses are still driven", line)
			}
			r.cables[line].Plug()
			for range 10 {
				_ = r.tick(hal.Active)
			}
			r.confirmRestPose()
			r.run(14, hal.Active)
			r.expect(false, 0)
		}
		r.arm()
	})
}

func TestAHostThatStalls(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		r.clock.SleepUntil(r.clock.Now() + hal.WatchdogTimeout)
		own := !slices.Contains([]string{"m8010", "feetech", "cubemars", "mixed"}, r.kind)
		s := r.Stats()
		if r.Safe() != own || (s.WatchdogTrips == 1) != own || s.DampedAfter > hal.WatchdogTimeout+time.Millisecond {
			t.Errorf("safe is %t, with %+v", r.Safe(), s)
		}
		r.run(14, hal.Active)
		if r.state.Armed || r.state.Faults != hal.FaultWatchdog || !r.Safe() {
			t.Errorf("armed %t, faults %v, safe %t", r.state.Armed, r.state.Faults, r.Safe())
		}
		r.arm()
		r.run(14, hal.Active)
		r.expect(true, 0)
	})
}

func TestCloseLeavesTheSafeState(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		if err := r.Close(); err != nil || !r.Safe() || r.plant.command.Drive != hal.Damp {
			t.Fatal(err, r.plant.command)
		}
		r.clock.SleepUntil(r.clock.Now() + time.Second)
		r.open(hardware.Options{}).arm()
	})
}

func TestCloseRepeatsALimpThatWasLost(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		line := r.noise[r.Lines[0].Name]
		line.change = func([]byte) []byte { return nil }
		r.run(1, hal.Limp)
		line.change = nil
		if err := r.Close(); err != nil || r.Drive() == hal.Active {
			t.Fatal(err, r.plant.command)
		}
	})
}

func TestNoiseOnTheLines(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		random := rand.New(rand.NewPCG(1, 2))
		junk := []byte("\xFF\xFF\xFD\x00\x01\x15\xFE\xEE\xFD\xEE\x55\x51t00")
		for round := range 50 {
			for _, n := range r.noise {
				n.change = func(p []byte) []byte {
					if len(p) == 0 || random.IntN(3) > 0 {
						return p
					}
					from := random.IntN(len(junk))
					return slices.Concat(junk[from:from+random.IntN(len(junk)-from)], p[:len(p)-random.IntN(2)])
				}
			}
			r.run(1, hal.Active)
			for _, n := range r.noise {
				n.change = nil
			}
			r.run(2, hal.Active)
			r.expect(true, 0)
			if r.state.Age > 5*time.Millisecond {
				t.Fatalf("round %d: the state is still %v old", round, r.state.Age)
			}
			near(t, "position", r.state.Position[:], r.plant.state.Position[:], 0.001)
		}
		if r.state.LinkErrors == 0 {
			t.Error("no link error was counted")
		}
	})
}

func TestATickAllocatesNothing(t *testing.T) {
	eachBus(t, func(t *testing.T, r *rig) {
		r.arm()
		for _, drive := range []hal.Drive{hal.Active, hal.Damp, hal.Limp} {
			if n := testing.AllocsPerRun(5, func() { r.run(10, drive) }); n != 0 {
				t.Errorf("drive %d: %v allocations", drive, n)
			}
		}
	})
}

// BenchmarkTick counts the emulators' work too.
// bus-µs/op is the virtual time from the start of Read to the end of Write.
func BenchmarkTick(b *testing.B) {
	for _, k := range kinds {
		b.Run(k.name, func(b *testing.B) {
			r := newRig(b, configtest.Example(b, k.example, k.edits...)).open(hardware.Options{})
			r.arm()
			var busy time.Duration
			b.ReportAllocs()
			for b.Loop() {
				start := r.clock.Now()
				if r.Read(&r.state) != nil || r.Write(&r.command) != nil || !r.state.Armed {
					b.Fatal("the tick failed")
				}
				busy += r.clock.Now() - start
				r.clock.SleepUntil(start + period)
			}
			b.ReportMetric(float64(busy.Microseconds())/float64(b.N), "bus-µs/op")
		})
	}
}
