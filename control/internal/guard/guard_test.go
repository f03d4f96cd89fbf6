package guard

import (
	"cmp"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/hal"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

const tick = 20 * time.Millisecond

func joints() []hal.Joint {
	return []hal.Joint{{Name: "hip", Min: -1, Max: 2, MaxTorque: 10, Stand: 0.5}, {Name: "knee", Min: -2, Max: -1, MaxTorque: 10, Stand: -1.5}}
}

func TestWithin(t *testing.T) {
	for v, want := range map[float32]bool{2: true, -2: true, 0: true, 2.001: false, -2.001: false, nan: false, inf: false} {
		if Within(v, 2) != want {
			t.Errorf("Within(%g, 2) is %t", v, !want)
		}
	}
}

func TestTarget(t *testing.T) {
	for _, c := range []struct {
		name                string
		target, q, dq, want float32
		byRange, byTorque   bool
	}{
		{"untouched", 0.25, 0, 0, 0.25, false, false},
		{"above the range", 3, 1.75, 0, 2, true, false},
		{"below the range", -inf, -1, 0, -1, true, false},
		{"NaN", nan, 0.5, 0, 0.5, true, false},
		{"pushing too hard", 1.5, 0.25, 0, 0.75, false, true},
		{"pulling too hard", -1, 0.25, 0, -0.25, false, true},
		{"damping helps a push", 1.5, 0, 2.5, 0.75, false, true},
		{"damping adds to a pull", -1, 0, 2.5, -0.25, false, true},
		{"the range wins", 2, 3, 0, 2, false, true},
		{"NaN state", 1, nan, 0, 1, false, true},
	} {
		got, byRange, byTorque := Target(&joints()[0], c.target, 20, 2, c.q, c.dq)
		if got != c.want || byRange != c.byRange || byTorque != c.byTorque {
			t.Errorf("%s: got %g, %t, %t", c.name, got, byRange, byTorque)
		}
	}
}

func TestTargetIsInRangeForAnyBits(t *testing.T) {
	rng, j := rand.New(rand.NewPCG(1, 2)), &joints()[0]
	bits := func() float32 {
		return []float32{math.Float32frombits(rng.Uint32()), nan, inf, -inf, 0, rng.Float32()}[rng.IntN(6)]
	}
	for range 100_000 {
		if got, _, _ := Target(j, bits(), bits(), bits(), bits(), bits()); !(got >= j.Min && got <= j.Max) {
			t.Fatalf("got %g", got)
		}
	}
}

func TestVelocityAndSlew(t *testing.T) {
	for i, c := range [][2]float32{
		{Velocity(3, -1, 2), 2}, {Velocity(-3, -1, 2), -1}, {Velocity(nan, -1, 2), 0},
		{Velocity(0, 0.5, 0.5), 0}, {Velocity(0, -2, -1), 0},
		{Slew(1, 5, 0.5), 1.5}, {Slew(1, -5, 0.5), 0.5}, {Slew(1, 1.25, 0.5), 1.25}, {Slew(1, nan, 0.5), 1},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %g, want %g", i, c[0], c[1])
		}
	}
}

func TestStreak(t *testing.T) {
	var s Streak
	for i, c := range []struct {
		held bool
		want time.Duration
	}{{true, tick}, {true, 2 * tick}, {false, 0}, {true, tick}} {
		if got := s.Tick(c.held, tick); got != c.want {
			t.Errorf("tick %d: got %v", i, got)
		}
	}
}

func TestWindow(t *testing.T) {
	w := NewWindow(4*tick, tick)
	for i, c := range []struct {
		marked   bool
		n, count int
		mostly   bool
	}{{true, 2, 2, false}, {true, 1, 3, true}, {false, 1, 3, true}, {false, 1, 2, false}, {true, math.MaxInt32, 4, true}, {false, 3, 1, false}} {
		if w.Add(c.marked, c.n); w.Count() != c.count || w.Mostly() != c.mostly {
			t.Errorf("step %d: count %d, mostly %t", i, w.Count(), w.Mostly())
		}
	}
	restored := NewWindow(4*tick, tick)
	copyState(t, w.Visit, restored.Visit)
	if restored.Add(true, 1); restored.Count() != 1 {
		t.Errorf("the restored window counts %d: its oldest mark should have made room", restored.Count())
	}
	if w.Reset(); w.Count() != 0 {
		t.Errorf("%d marks outlive a reset", w.Count())
	}
}

func copyState(t *testing.T, from, to func(*snapshot.Codec)) {
	t.Helper()
	var c snapshot.Codec
	from(&c)
	c.Restoring = true
	if to(&c); c.Err() != nil {
		t.Fatal(c.Err())
	}
}

func goodState() *hal.State {
	return &hal.State{Has: ^hal.Signals(0), Quaternion: [4]float32{1}, Position: [hal.MaxJoints]float32{0, -1.5}}
}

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
		{"the temperature of hip", func(s *hal.State) *float32 { return &s.Temperature[0] }, 127, 301, hal.HasTemperature},
		{"the length of the quaternion", func(s *hal.State) *float32 { return &s.Quaternion[0] }, 1.09, 1.25, 0},
		{"the length of the quaternion", func(s *hal.State) *float32 { return &s.Quaternion[0] }, 0.91, 0, 0},
		{"the gyro", func(s *hal.State) *float32 { return &s.Gyro[2] }, 35, 41, 0},
		{"the acceleration", func(s *hal.State) *float32 { return &s.Acceleration[1] }, 160, 2001, hal.HasAcceleration},
		{"the base velocity", func(s *hal.State) *float32 { return &s.LinearVelocity[0] }, 5, 31, hal.HasLinearVelocity},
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
		{"noise in an absent accelerometer", true, 2, func(s *hal.State) { moveJoints(s); s.Has = 0; s.Acceleration[2]++ }, "the IMU"},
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
