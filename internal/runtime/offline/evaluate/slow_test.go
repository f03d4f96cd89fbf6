package evaluate

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

// hurriedClock moves on by a step whenever it is read, so that whatever is timed takes that long.
type hurriedClock struct {
	clock.Virtual
	step time.Duration
}

func (c *hurriedClock) Now() time.Duration {
	c.SleepUntil(c.Virtual.Now() + c.step)
	return c.Virtual.Now()
}

// withSlowCommands is the demo policy, whose actor gets the command through a slow network that has 60 ms.
func withSlowCommands(demo *policy.Policy) *policy.Policy {
	spec := demo.Spec()
	terms := spec.Observations[0].Terms
	spec.Observations = []policy.Observation{{Name: "command", Terms: terms[:1]}, {Name: "obs", Terms: terms[1:]}}
	actor := spec.Networks[0]
	actor.Inputs = map[string][]policy.Source{"obs": {"encoder.latent", "obs"}}
	spec.Networks = []policy.Network{
		{Name: "encoder", File: "echo.onnx", Inputs: map[string][]policy.Source{"in": {"command"}}, Every: 5, Delay: 3},
		actor,
	}
	echo := onnxtest.New()
	echo.Output("latent", echo.Op("Identity", echo.Input("in", 1, 3)))
	files := echo.FS("echo.onnx")
	demoFiles, _ := demo.Files()
	files[actor.File] = &fstest.MapFile{Data: must.Get(fs.ReadFile(demoFiles, actor.File))}
	return must.Get(policy.New(spec, files))
}

func TestASlowNetworkIsWalkedAndTimed(t *testing.T) {
	for _, c := range []struct {
		takes time.Duration
		ok    bool
		says  string
	}{
		{60 * time.Millisecond, true, "encoder takes 60 ms, and its delay allows 60 ms."},
		{61 * time.Millisecond, false, "encoder takes 61 ms, and its delay allows 60 ms, so a run here would be"},
	} {
		s := demo(t, "")
		s.Policy = withSlowCommands(s.Policy)
		s.Clock = &hurriedClock{step: c.takes}
		must.Get(s.prepare())
		s.commands, s.axes = s.commands[:1], s.axes[:1]
		s.axes[0].levels = s.axes[0].levels[:1]
		must.Get(0, runAll(append(s.marginJobs(), s.trackingJobs()...), nil))

		r := s.report(nil)
		if walk := r.Tracking.Points[0]; walk.Velocity == nil || walk.Misses != 0 {
			t.Errorf("it does not follow its command: %+v", walk)
		}
		text := r.Verdict + strings.Join(r.Notes(), " ")
		if r.OK != c.ok || strings.Count(text, c.says) != 1 {
			t.Errorf("with a run of %v: %t, %s", c.takes, r.OK, text)
		}
	}
}
