package preflight

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/onnxtest"
)

// behind is the sample, whose actor sees the observation only through a slow network.
func behind(t *testing.T, eye *onnxtest.Graph) *policy.Policy {
	fsys := plain()
	fsys["eye.onnx"] = eye.FS("eye.onnx")["eye.onnx"]
	return build(t, fsys, "{name: actor, file: p.onnx, inputs: {obs: obs}}",
		"{name: eye, file: eye.onnx, inputs: {obs: obs}, every_ticks: 25, delay_ticks: 20}, "+
			"{name: actor, file: p.onnx, inputs: {obs: eye.actions}}")
}

func TestASlowNetworkHasItsDelayToRunIn(t *testing.T) {
	const ms = time.Millisecond
	p := behind(t, onnxtest.Dense(5, 5))
	for took, want := range map[time.Duration]Level{200 * ms: OK, 201 * ms: Warning, 401 * ms: Failure} {
		var f Findings
		f.slowPace(p, &stepClock{steps: []time.Duration{took}})
		if len(f) != 1 || f[0].Level != want {
			t.Errorf("a run of %v gave %v", took, f)
		}
	}
	var f Findings
	f.pace(p, new(clock.Virtual), 0, 20*ms)
	if len(f) != 2 {
		t.Errorf("the tick and the network should each have a verdict: %v", f)
	}
}

func TestChecksWaitForASlowNetwork(t *testing.T) {
	var f Findings
	f.constantAction(behind(t, onnxtest.Dense(5, 5)))
	if len(f) != 0 {
		t.Errorf("a sound policy: %v", f)
	}
	_, err := Start(behind(t, onnxtest.NaNAbove(2, -2, 5, 5)))
	if !errors.Is(err, ErrUnsafe) || !strings.Contains(err.Error(), "eye.onnx gives NaN") {
		t.Errorf("a slow network that gives NaN: %v", err)
	}
}
