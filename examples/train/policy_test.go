// Package train_test holds the demo policy to its promises, in Trot's own simulator and controller.
package train_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
)

// flaws are the ways in which a robot differs from the one that policy.yaml assumes.
type flaws struct {
	gain  float32       // multiplies kp and kd
	delay time.Duration // from sensing to the motors, at most one period
	rough bool          // noisy sensors, 12-bit angles, and three lost states every 2 s
}

// walker is the demo robot under the demo policy, in virtual time. A fault or a fall ends the test.
type walker struct {
	flaws
	t     *testing.T
	world *sim.World
	ctl   *control.Controller
	in    *control.Input
	out   control.Output
	rng   *rand.Rand
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startWalking(t *testing.T, f flaws) *walker {
	t.Helper()
	robot, err := config.LoadRobot("demo")
	must(t, err)
	demo, err := config.DemoPolicy()
	must(t, err)
	w := &walker{flaws: f, t: t, rng: rand.New(rand.NewPCG(1, 2))}
	w.world, err = sim.New(&robot.Description)
	must(t, err)
	t.Cleanup(func() { must(t, w.world.Close()) })
	w.ctl, err = control.New(control.Config{
		Robot: robot.Description, Limits: control.DefaultLimits(), Policies: []*policy.Policy{demo},
	})
	must(t, err)
	w.in = w.ctl.NewInput()
	w.reach(control.RequestStand, control.ModeStand)
	w.reach(control.RequestWalk, control.ModePolicy)
	w.world.Measure(true)
	return w
}

func (w *walker) reach(request control.Request, mode control.Mode) {
	for deadline := w.in.Time + 10*time.Second; w.out.Mode != mode; w.tick() {
		if w.in.Time > deadline {
			w.t.Fatalf("still %v 10 s after asking for %v", w.out.Mode, request)
		}
		w.in.Request = request
	}
	w.in.Request = control.RequestNone
}

func (w *walker) tick() {
	must(w.t, w.world.Read(&w.in.State))
	if w.rough && w.out.Mode == control.ModePolicy {
		w.roughen(&w.in.State)
	}
	w.ctl.Step(w.in, &w.out)
	cmd := w.out.Command
	for i := range cmd.Kp {
		cmd.Kp[i] *= w.gain
		cmd.Kd[i] *= w.gain
	}
	w.world.AdvanceTo(w.in.Time + w.delay)
	must(w.t, w.world.Write(&cmd))
	w.in.Time += w.ctl.Period()
	w.in.Link = control.LinkOK
	w.world.AdvanceTo(w.in.Time)
	if w.out.Fault.Code != control.FaultNone {
		w.t.Fatalf("fault at %v, command %v: %s", w.in.Time, w.in.Velocity, w.out.Fault.Message())
	}
	if w.world.Truth().Fell {
		w.t.Fatalf("fell at %v, command %v", w.in.Time, w.in.Velocity)
	}
}

func (w *walker) roughen(s *hal.State) {
	const count = 2 * math.Pi / 4096
	for i := range 12 {
		s.Position[i] = float32(math.Round(float64(s.Position[i])/count) * count)
		s.Velocity[i] += float32(0.5 * w.rng.NormFloat64())
	}
	for i := range s.Gyro {
		s.Gyro[i] += float32(0.05 * w.rng.NormFloat64())
	}
	if w.in.Time%(2*time.Second) < 3*w.ctl.Period() {
		w.in.Link = control.LinkTimeout
	}
}

// walk holds a command for d, and returns the mean vx, vy and yaw rate.
func (w *walker) walk(command [3]float32, d time.Duration) (mean [3]float64) {
	w.in.Velocity = command
	ticks := int(d / w.ctl.Period())
	for range ticks {
		w.tick()
		truth := w.world.Truth()
		for i, v := range [3]float64{truth.LinearVelocity[0], truth.LinearVelocity[1], truth.AngularVelocity[2]} {
			mean[i] += v / float64(ticks)
		}
	}
	return mean
}

// follow holds a command for 5 s. Over the last 3.2 s, eight gait periods, each
// axis must be within 0.05 plus the given share of what was asked.
func (w *walker) follow(command [3]float32, share float64) {
	w.t.Helper()
	w.walk(command, 1800*time.Millisecond)
	got := w.walk(command, 3200*time.Millisecond)
	w.t.Logf("command %5.2f: %5.2f", command, got)
	for i, axis := range []string{"vx", "vy", "yaw rate"} {
		want := float64(command[i])
		if tolerance := 0.05 + share*math.Abs(want); !(math.Abs(got[i]-want) <= tolerance) {
			w.t.Errorf("command %v: %s is %.2f, want it within %.2f", command, axis, got[i], tolerance)
		}
	}
}

// The policy falls short towards the ends of its ranges, most when all three axes are there.
const inside, edge, corner = 0.05, 0.2, 0.3

func TestFollowsAMinuteOfChangingCommands(t *testing.T) {
	course := [12]struct {
		command [3]float32
		share   float64
	}{
		{[3]float32{0.4, 0, 0}, inside},
		{[3]float32{0.6, 0, 0}, edge},
		{[3]float32{-0.6, 0, 0}, edge},
		{[3]float32{0, 0.3, 0}, edge},
		{[3]float32{0, -0.3, 0}, edge},
		{[3]float32{0, 0, 1}, edge},
		{[3]float32{0, 0, -1}, edge},
		{[3]float32{0.1, 0, 0}, inside},
		{[3]float32{0.6, 0.3, 1}, corner},
		{[3]float32{-0.6, 0.3, 1}, corner},
		{[3]float32{0.4, -0.2, 0.5}, inside},
		{[3]float32{0, 0, 0}, inside},
	}
	for _, gain := range []float32{1, 0.6, 3} {
		for _, f := range []flaws{{gain: gain}, {gain: gain, delay: 20 * time.Millisecond, rough: true}} {
			t.Run(fmt.Sprintf("gain=%v,delay=%v,rough=%v", f.gain, f.delay, f.rough), func(t *testing.T) {
				w := startWalking(t, f)
				for _, leg := range course {
					w.follow(leg.command, leg.share)
				}
				w.world.Measure(false)
				w.reach(control.RequestSit, control.ModePassive)
			})
		}
	}
}

func TestTheGuidesUseTheDemosFiles(t *testing.T) {
	const builtin = "../../internal/runtime/config/builtin/"
	for sample, original := range map[string]string{
		"../run/exported/policy.onnx": builtin + "policies/demo/policy.onnx",
		"../dog/dog.urdf":             builtin + "robots/demo/demo.urdf",
	} {
		got, err := os.ReadFile(sample)
		must(t, err)
		want, err := os.ReadFile(original)
		must(t, err)
		if !bytes.Equal(got, want) {
			t.Errorf("%s differs from %s; copy it again", sample, original)
		}
	}
}

func TestWalksStraight(t *testing.T) {
	w := startWalking(t, flaws{gain: 1})
	w.walk([3]float32{0.4, 0, 0}, 10*time.Second)
	if p := w.world.Truth().Position; p[0] < 3.4 || p[0] > 4.4 || math.Abs(p[1]) > 0.3 {
		t.Errorf("10 s at 0.4 m/s ended at %.2f, want about 4 m straight ahead", p[:2])
	}
}

func TestStaysInPlaceAtZeroCommand(t *testing.T) {
	w := startWalking(t, flaws{gain: 1})
	from := w.world.Truth().Position
	w.walk([3]float32{}, 20*time.Second)
	to := w.world.Truth().Position
	if moved := math.Hypot(to[0]-from[0], to[1]-from[1]); moved > 0.03 {
		t.Errorf("moved %.3f m in 20 s, want under 0.03", moved)
	}
}

func TestRecoversFromPushes(t *testing.T) {
	w := startWalking(t, flaws{gain: 1})
	for _, command := range [][3]float32{{}, {0.4, 0, 0}} {
		for _, push := range [][3]float64{{0.6, 0, 0}, {-0.6, 0, 0}, {0, 0.6, 0}, {0, -0.6, 0}} {
			w.world.Push(push)
			w.follow(command, inside)
		}
	}
}
