package handtest

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Miswire is the robot as it was built: its front right and rear left legs swapped,
// one joint reversed, every zero off by 0.15 rad or more, and the IMU backwards.
func Miswire(file *config.Robot) *config.Robot {
	truth := *file
	h := &truth.Hardware
	h.Motors = slices.Clone(h.Motors)
	for i := range 3 {
		a, b := &h.Motors[i], &h.Motors[9+i]
		a.Bus, b.Bus = b.Bus, a.Bus
		a.ID, b.ID = b.ID, a.ID
	}
	h.Motors[3].Reversed = !h.Motors[3].Reversed
	for i := range h.Motors {
		h.Motors[i].Zero += 0.15 + 0.02*float32(i)
	}
	angles := bus.Angles(h.Mounting)
	if h.Mounting == (bus.Mounting{}) {
		angles = [3]float32{}
	}
	h.Mounting = bus.Quaternion([3]float32{angles[0], angles[1], angles[2] + math.Pi})
	return &truth
}

// Agree checks that a file describes the true wiring, as nearly as the hand posed it.
func Agree(t testing.TB, file, truth *config.Robot) {
	t.Helper()
	h := &truth.Hardware
	for i, want := range h.Motors {
		got := file.Hardware.Motors[i]
		off := float64(got.Zero - want.Zero)
		if h.Traits(want).LosesTurns {
			off = math.Remainder(off, want.Turn()/float64(want.Gear))
		}
		got.Zero = want.Zero
		if got != want || math.Abs(off) > Slop+0.012 {
			t.Errorf("%s is %+v with its zero off by %.3f, want %+v", truth.Joints[i].Name, got, off, want)
		}
	}
	probe := bus.Sample{Gyro: [3]float32{1}, Acceleration: [3]float32{0, 0, 1}}
	// The heading may be off by about 6°, and the way up by about 1°.
	if s := file.Hardware.Mounting.ToBody(h.Mounting.ToSensor(probe)); s.Gyro[0] < 0.995 || s.Acceleration[2] < 0.9998 {
		t.Errorf("the mounting is %v, want %v", file.Hardware.Mounting, h.Mounting)
	}
}

// Walk runs the demo policy by the file, on the true wiring, and says how that failed.
func Walk(file, truth *config.Robot) error {
	p, err := config.DemoPolicy()
	if err != nil {
		return err
	}
	s, err := session.Open(session.Plan{
		Robot: file, Policies: []*policy.Policy{p}, Connect: session.Emulated(sim.Options{}, truth),
		Auto: true, Duration: 4 * time.Second, Command: [3]float32{0.4},
	})
	if err != nil {
		return err
	}
	summary, err := s.Run()
	if err != nil {
		return err
	}
	if v := summary.Sim.MeanVelocity; summary.Fault != nil || summary.Sim.Fell || v == nil || v[0] < 0.25 {
		return fmt.Errorf("fault %v, fell %t, velocity %v", summary.Fault, summary.Sim.Fell, v)
	}
	return nil
}
