package guard

import (
	"cmp"
	"testing"

	"github.com/trotrt/trot/hal"
)

func TestImplausible(t *testing.T) {
	s := NewSensors(joints(), 100)
	for _, c := range []struct {
		what      string
		field     func(*hal.State) *float32
		good, bad float32
		signal    hal.Signals
	}{
		{"the angle of hip", func(s *hal.State) *float32 { return &s.Position[0] }, 5.1, 5.2, 0},
		{"the angle of knee", func(s *hal.State) *float32 { return &s.Position[1] }, -5.1, -5.2, 0},
		{"the speed of knee", func(s *hal.State) *float32 { return &s.Velocity[1] }, -100, 3e15, 0},
		{"the torque of hip", func(s *hal.State) *float32 { return &s.Torque[0] }, 500, 1e6, hal.HasTorque},
		{"the temperature of hip", func(s *hal.State) *float32 { return &s.Temperature[0] }, 127, 301,
			hal.HasTemperature},
		{"the length of the quaternion", func(s *hal.State) *float32 { return &s.Quaternion[0] }, 1.09, 1.25, 0},
		{"the length of the quaternion", func(s *hal.State) *float32 { return &s.Quaternion[0] }, 0.91, 0, 0},
		{"the gyro", func(s *hal.State) *float32 { return &s.Gyro[2] }, 35, 41, 0},
		{"the acceleration", func(s *hal.State) *float32 { return &s.Acceleration[1] }, 160, 2001, hal.HasAcceleration},
		{"the base velocity", func(s *hal.State) *float32 { return &s.LinearVelocity[0] }, 5, 31,
			hal.HasLinearVelocity},
		{"a foot force", func(s *hal.State) *float32 { return &s.FootForce[3] }, 900, 1e6, hal.HasFootForce},
		{"the voltage", func(s *hal.State) *float32 { return &s.Voltage }, 60, 1001, hal.HasVoltage},
	} {
		st := goodState()
		judge := func(v float32) (string, float32) {
			*c.field(st) = v
			return s.Implausible(st)
		}
		if what, _ := judge(c.good); what != "" {
			t.Errorf("%s: %g is refused as %q", c.what, c.good, what)
		}
		if what, v := judge(c.bad); what != c.what || v != c.bad {
			t.Errorf("%s: %g gives %q, %g", c.what, c.bad, what, v)
		}
		if what, _ := judge(nan); what != c.what {
			t.Errorf("%s: NaN gives %q", c.what, what)
		}
		st.Has &^= c.signal
		if what, _ := judge(nan); c.signal != 0 && what != "" {
			t.Errorf("%s is judged although the robot does not report it", c.what)
		}
	}
}

func TestFrozen(t *testing.T) {
	moveJoints := func(s *hal.State) { s.Position[0]++; s.Position[1]++ }
	for _, c := range []struct {
		name    string
		walking bool
		speed   float32
		change  func(*hal.State)
		want    string
	}{
		{"at rest", true, 1, func(*hal.State) {}, ""},
		{"all live", true, 2, func(s *hal.State) { moveJoints(s); s.Gyro[2]++ }, ""},
		{"only the accelerometer shows life", true, 2, func(s *hal.State) { moveJoints(s); s.Acceleration[2]++ }, ""},
		{"noise in an absent accelerometer", true, 2,
			func(s *hal.State) { moveJoints(s); s.Has = 0; s.Acceleration[2]++ }, "the IMU"},
		{"IMU", true, 2, moveJoints, "the IMU"},
		{"lying on its belly", false, 2, moveJoints, ""},
		{"one encoder", false, -3, func(s *hal.State) { s.Position[0]++ }, "the angle of knee"},
		{"both encoders", false, 3, func(*hal.State) {}, "the angle of hip"},
	} {
		s, st := NewSensors(joints(), 100), goodState()
		st.Position[0], st.Velocity[0], st.Velocity[1] = 1, c.speed, c.speed
		// The first tick sets the reference, two repeats reach the limit, and the third passes it.
		for i, want := range []string{"", "", "", c.want} {
			c.change(st)
			next := NewSensors(joints(), 100)
			copyState(t, s.Visit, next.Visit)
			if s = next; cmp.Or(s.FrozenIMU(st, c.walking, tick, 2*tick), s.FrozenAngle(st, tick, 2*tick)) != want {
				t.Errorf("%s: tick %d does not give %q", c.name, i, want)
			}
		}
	}
}

func TestFrozenEncoderOutlastsAPauseButNotAChange(t *testing.T) {
	s, st := NewSensors(joints(), 100), goodState()
	const frozen = "the angle of hip"
	for i, c := range []struct {
		speed, angle float32
		want         string
	}{
		{3, 1, ""}, {3, 1, ""}, {0, 1, ""}, {0, 1, ""}, {-3, 1, ""}, {2, 1, ""}, // noise
		{3, 1, ""}, {-3, 1, frozen}, {0, 1, frozen}, {0, 1, frozen}, {0, 2, ""}, {3, 2, ""},
	} {
		st.Velocity[0], st.Position[0] = c.speed, c.angle
		if got := s.FrozenAngle(st, tick, tick); got != c.want {
			t.Errorf("tick %d: got %q", i, got)
		}
	}
}

func TestFrozenIMUOutlastsAPauseButNotAChange(t *testing.T) {
	s, st := NewSensors(joints(), 100), goodState()
	for i, c := range []struct {
		speed, gyro float32
		want        string
	}{{2, 0, ""}, {2, 0, ""}, {0, 0, ""}, {2, 0, "the IMU"}, {0, 1, ""}, {2, 1, ""}} {
		st.Position[0]++
		st.Velocity[0], st.Gyro[0] = c.speed, c.gyro
		if got := s.FrozenIMU(st, true, tick, tick); got != c.want {
			t.Errorf("tick %d: got %q", i, got)
		}
	}
}
