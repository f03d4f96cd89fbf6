//go:build linux

package firmware

import (
	"flag"
	"math"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// TestCore runs the core under the address and undefined-behaviour sanitizers, and wants every line run.
func TestCore(t *testing.T) {
	dir := build(t, "bench", "gcc", "gcov")
	boot := func(r *devicetest.Rig) port.Device { return powerUp(r.T, dir, attach(&r.Plant, r.Config)) }
	t.Run("protocol", func(t *testing.T) { devicetest.Run(t, boot) })
	t.Run("wire vectors", func(t *testing.T) { wireVectors(t, dir) })
	t.Run("motor vectors", func(t *testing.T) { motorVectors(t, dir) })
	t.Run("motor limits", func(t *testing.T) { motorLimits(t, dir) })
	t.Run("joint map", func(t *testing.T) { jointMap(devicetest.New(t, boot), boot) })
	t.Run("reset while hanging", func(t *testing.T) { resetWhileHanging(devicetest.New(t, boot), boot) })
	t.Run("walk", func(t *testing.T) { walkInVirtualTime(t, dir) })
	for name, test := range map[string]func(*devicetest.Rig, *board){
		"boot": bootDamps, "ceilings": ceilings, "stop": emergencyStop, "silent motor": silentMotor, "turns": turns,
		"imu": imuFails, "torque limit": torqueLimit, "remap": remap, "fuzz": fuzz,
		"sagging knee": saggingKnee, "sinking robot": sinkingRobot, "power cycle": powerCycle,
		"joint astray": jointAstray,
	} {
		t.Run(name, func(t *testing.T) {
			r := devicetest.New(t, boot)
			test(r, r.Device.(*board))
		})
	}
	if strings.Contains(flag.Lookup("test.run").Value.String(), "/") {
		return // only some subtests ran
	}
	lines := 0
	for _, source := range must.Get(filepath.Glob("core/*.c")) {
		for line := range strings.Lines(run(t, dir, "gcov", "--stdout", "-o", "build", source)) {
			switch count, _, _ := strings.Cut(strings.TrimSpace(line), ":"); {
			case count == "#####":
				t.Errorf("%s: never run: %s", source, line)
			case count != "" && count[0] >= '1' && count[0] <= '9':
				lines++
			}
		}
	}
	t.Logf("%d lines of the core ran", lines)
	if lines == 0 {
		t.Error("gcov counted nothing")
	}
}

// wantBroadcast checks that these joints damp with the gain that needs no map.
func wantBroadcast(r *devicetest.Rig, from, to int) {
	r.Helper()
	for i := from; i < to; i++ {
		if c := &r.Plant.Command; c.Kp[i] != 0 || !devicetest.Near(c.Kd[i], 2, 0.04) {
			r.Fatalf("joint %d has kp %g and kd %g; want broadcast damping", i, c.Kp[i], c.Kd[i])
		}
	}
}

func bootDamps(r *devicetest.Rig, _ *board) {
	r.Plant.Command = *devicetest.Command(hal.Active)
	r.Sleep(time.Millisecond)
	wantBroadcast(r, 0, 12)
}

func remap(r *devicetest.Rig, _ *board) {
	r.Open().Arm().Cable.Unplug()
	r.Cable.Plug()
	r.Config.Description = devicetest.Describe(4)
	r.Open().Arm()
	wantBroadcast(r, 4, 12) // on a bus that is still in use, too
}

func jointMap(r *devicetest.Rig, boot devicetest.Boot) {
	r.Config.Mounting, r.Config.Motors = [4]float32{0.5, 0.5, -0.5, 0.5}, nil
	want := &r.Plant.State
	want.Quaternion = [4]float32{0.1, -0.7, 0.5, 0.5}
	want.Gyro, want.Acceleration = [3]float32{1e-3, -2, 3}, [3]float32{4, 5, -6}
	for i := range 12 {
		x := float32(i)
		motor := bridge.Motor{Bus: i % 3, ID: 14 - i, Reversed: i%2 == 1, Gear: 4 + x/4, Zero: x/2 - 3}
		r.Config.Motors = append(r.Config.Motors, motor)
		want.Position[i], want.Velocity[i], want.Torque[i], want.Temperature[i] = 0.4+x/50, x/4-1, 5-x, 5*x-10
	}
	r.Clock.Every(time.Millisecond, func(time.Duration) { want.Gyro[0] += 1e-7 }) // or the IMU is frozen
	r.Device = boot(r)
	r.Open().Arm()
	c := devicetest.Command(hal.Active)
	c.Velocity[1], c.Torque[1] = 2, -3
	_ = r.Run(1, c)
	got := &r.State
	if got.Quaternion[0] < 0 {
		want.Quaternion = [4]float32{-0.1, 0.7, -0.5, -0.5}
	}
	for name, pair := range map[string][2][]float32{
		"position": {got.Position[:], want.Position[:]}, "velocity": {got.Velocity[:], want.Velocity[:]},
		"torque": {got.Torque[:], want.Torque[:]}, "temperature": {got.Temperature[:], want.Temperature[:]},
		"quaternion": {got.Quaternion[:], want.Quaternion[:]}, "gyro": {got.Gyro[:], want.Gyro[:]},
		"acceleration": {got.Acceleration[:], want.Acceleration[:]},
		"command":      {{r.Plant.Command.Velocity[1], r.Plant.Command.Torque[1]}, {2, -3}},
	} {
		tolerance := map[string]float32{"position": 1e-4, "quaternion": 2e-4, "gyro": 2e-3}[name]
		if tolerance == 0 {
			tolerance = 0.03 // a count on the bus
		}
		for i := range pair[0] {
			if !devicetest.Near(pair[0][i], pair[1][i], tolerance) {
				r.Errorf("%s[%d] is %g, want %g", name, i, pair[0][i], pair[1][i])
			}
		}
	}
	if got.Age > 5*time.Millisecond || got.Has != hal.HasTorque|hal.HasTemperature|hal.HasAcceleration {
		r.Errorf("age %v, signals %v", got.Age, got.Has)
	}
}

func ceilings(r *devicetest.Rig, _ *board) {
	c := &r.Config
	for want, spoil := range map[string]func(){
		`"j5": the torque limit is 61, and the device takes 0.1 to 60`: func() {
			c.Description.Joints[5].MaxTorque = 61
		},
		"the speed limit":       func() { c.Description.Joints[0].MaxVelocity = 51 },
		"the upper limit":       func() { c.Description.Joints[0].Max = 7 },
		"the lower limit":       func() { c.Description.Joints[0].Min = -7 },
		"the damping kd":        func() { c.Description.Joints[0].DampKd = 0.01 },
		"the kp limit":          func() { c.MaxKp = 501 },
		"the kd limit":          func() { c.MaxKd = 21 },
		"the bus is 4":          func() { c.Motors[0].Bus = 4 },
		"the motor id is 15":    func() { c.Motors[0].ID = 15 },
		"the gear ratio":        func() { c.Motors[0].Gear = -1 },
		"the zero is NaN":       func() { c.Motors[0].Zero = float32(math.NaN()) },
		"same bus and motor id": func() { c.Motors[2].ID = 0 },
	} {
		*c = bridge.Config{Description: devicetest.Describe(12), Period: c.Period, Motors: bridge.DefaultMotors(12)}
		spoil()
		if err := r.Dial(); err == nil || !strings.Contains(err.Error(), want) {
			r.Errorf("got %v, want %q", err, want)
		}
	}
	wantBroadcast(r, 0, 12)
}

// lasts checks that a fault damps within a time, bars arming while it lasts, and stays latched after.
func lasts(r *devicetest.Rig, fault hal.Faults, within time.Duration, set func(bool)) {
	r.Helper()
	set(true)
	_ = r.Run(int(within/devicetest.Period), devicetest.Command(hal.Active))
	r.Sleep(within % devicetest.Period)
	r.WantOutput(devicetest.SelfDamps)
	r.Expect(hal.Limp, devicetest.SelfDamps, fault)
	r.Expect(hal.Active, devicetest.SelfDamps, fault)
	set(false)
	r.Expect(hal.Active, devicetest.SelfDamps, 0)
	r.Arm()
}

func emergencyStop(r *devicetest.Rig, b *board) {
	lasts(r.Open().Arm(), hal.FaultEmergencyStop, 2*time.Millisecond, func(on bool) { b.stopOpen = on })
}

func silentMotor(r *devicetest.Rig, b *board) {
	b.Silence(11, true)
	r.Open().Expect(hal.Active, devicetest.SelfDamps, hal.FaultMotor)
	if r.State.Motor[11] != hal.MotorSilent {
		r.Errorf("statuses %v", r.State.Motor)
	}
	b.Silence(11, false)
	r.Arm()
	b.Silence(3, true)
	_ = r.Run(2, devicetest.Command(hal.Active))
	r.Sleep(15 * time.Millisecond)
	r.WantOutput(devicetest.SelfDamps)
	r.Expect(hal.Limp, devicetest.SelfDamps, hal.FaultMotor)
	r.Expect(hal.Active, devicetest.SelfDamps, hal.FaultMotor)
}

func imuFails(r *devicetest.Rig, _ *board) {
	s := &r.Plant.State
	lasts(r.Open().Arm(), hal.FaultIMU, 55*time.Millisecond, func(on bool) {
		s.Faults = 0
		if on {
			s.Faults = hal.FaultIMU
		}
	})
	lasts(r, hal.FaultIMU, 210*time.Millisecond, func(on bool) {
		s.Gyro[0] = 0
		if on {
			s.Gyro[0] = 1 // with nothing else changing, the emulator freezes
		}
	})
}

func turns(r *devicetest.Rig, b *board) {
	position := &r.Plant.State.Position[2]
	wantRead := func() {
		r.Helper()
		if !devicetest.Near(r.State.Position[2], *position, 1e-4) {
			r.Fatalf("read %g at %g", r.State.Position[2], *position)
		}
	}
	*position = 0.9 // too near to half a rotor turn from rest
	r.Open().Expect(hal.Active, devicetest.SelfDamps, hal.FaultMotor)
	if r.State.Motor[2] != hal.MotorEncoder {
		r.Errorf("statuses %v", r.State.Motor)
	}
	*position = 0.25
	r.Arm()
	wantRead()

	*position = 1.45 // arming has fixed the turns, even for the next host
	r.Host.Close()
	r.Open().Arm()
	wantRead()

	*position = 0.9 // but a motor that fell silent may have lost power
	b.Silence(2, true)
	r.Sleep(60 * time.Millisecond)
	b.Silence(2, false)
	r.Expect(hal.Limp, devicetest.SelfDamps, hal.FaultMotor)
}

func torqueLimit(r *devicetest.Rig, _ *board) {
	c := devicetest.Command(hal.Active)
	c.Kp[0], c.Torque[0], c.Kp[1], c.Position[1] = 400, 20, 100, -1
	_ = r.Open().Arm().Run(1, c)
	for i, want := range []float32{23.7, -23.7, 5} {
		got := &r.Plant.Command
		if torque := got.Kp[i]*(got.Position[i]-0.5) + got.Torque[i]; !devicetest.Near(torque, want, 0.05) {
			r.Errorf("joint %d gives %g N·m, want %g", i, torque, want)
		}
	}
}
