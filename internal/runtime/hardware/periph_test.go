package hardware_test

import (
	"math"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/session"
)

var chips = []string{"bno055", "icm42688", "mpu6050"}

func withChip(t testing.TB, kind string) *config.Robot {
	return configtest.Example(t, "m8010", "witmotion, port: /dev/ttyUSB4, mounting_deg: [0, 0, 90]}",
		kind+", mounting_deg: [180, 0, 90]}\n  emergency_stop: {gpio: GPIO17}")
}

// The policy walks on what the driver makes of the fake's registers. Run it with -v for the figures.
func TestAttitudeWhileWalking(t *testing.T) {
	commands := [][3]float32{{0.5, 0, 0}, {0.8, 0, 0.8}, {-0.5, 0, 0}, {0, 0.4, -1}, {1, 0, 0}, {}}
	const each = 5 * time.Second
	for _, kind := range chips {
		t.Run(kind, func(t *testing.T) {
			p := must.Get(config.DemoPolicy())
			s := must.Get(session.Open(session.Plan{
				Robot: withChip(t, kind), Policies: []*policy.Policy{p}, Connect: session.Emulated(sim.Options{}, nil),
				Auto: true, Warn: func(w string) { t.Error(w) },
			}))
			world, clk := s.World.(*sim.World), s.Clock
			defer s.Close()

			stick := s.Desk.NewSource(0)
			var walked time.Duration
			var worst, yaw, firstYaw float64
			err := s.RunUntil(func(tick *loop.Tick) bool {
				q, truth := tick.In.State.Quaternion, world.Truth().Quaternion
				got := geom.Q(q).Mat()
				want := geom.Quat{W: truth[0], X: truth[1], Y: truth[2], Z: truth[3]}.Mat()
				worst = max(worst, got.Z.Sub(want.Z).Norm()*180/math.Pi)
				yaw = math.Atan2(got.Y.X, got.X.X) - math.Atan2(want.Y.X, want.X.X)
				if tick.Out.Mode != control.ModePolicy {
					firstYaw = yaw
					return tick.Out.Mode == control.ModeDamping || clk.Now() > time.Minute
				}
				stick.SetVelocity(commands[walked/each])
				walked += p.Period()
				return int(walked/each) == len(commands)
			})
			yaw = math.Remainder(yaw-firstYaw, 2*math.Pi) * 180 / math.Pi
			t.Logf("over %v of walking: tilt off by %.2f° at most, yaw by %.2f° at the end", walked, worst, yaw)
			if err != nil || int(walked/each) != len(commands) || world.Truth().Fell || !(worst < 2) {
				t.Errorf("error %v, fault %v, fell %t", err, s.Status().Fault.Message(), world.Truth().Fell)
			}
		})
	}
}

func TestChipsAndTheStopFault(t *testing.T) {
	for _, kind := range chips {
		t.Run(kind, func(t *testing.T) {
			r := newRig(t, withChip(t, kind)).open(hardware.Options{})
			r.arm()
			if n := testing.AllocsPerRun(50, func() { _ = r.tick(hal.Active) }); n != 0 {
				t.Errorf("a tick and its polls allocate %g times", n)
			}

			r.plant.state.Faults = hal.FaultEmergencyStop
			r.clock.SleepUntil(r.clock.Now() + 4*time.Millisecond)
			r.plant.state.Faults = 0
			r.clock.SleepUntil(r.clock.Now() + 4*time.Millisecond)
			r.run(1, hal.Active)
			r.expect(false, hal.FaultEmergencyStop)

			r.arm()
			r.plant.state.Faults = hal.FaultIMU
			r.run(6, hal.Active)
			r.expect(false, hal.FaultIMU)

			r.plant.state.Faults = 0
			r.arm()
			r.plant.state.Gyro[0] = 1 // and nothing changes: frozen
			r.run(12, hal.Active)
			r.expect(false, hal.FaultIMU)
		})
	}
}
