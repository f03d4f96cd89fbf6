package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/testenv"
)

// The script plays a training side whose action scale is its second argument.
const trainingScript = `
import math, sys
from trot_trace import TraceWriter
joints, pose = sys.argv[3::2], [float(q) for q in sys.argv[4::2]]
with TraceWriter(sys.argv[1], joints, dt=0.02) as trace:
    for k in range(20):
        action = [math.sin(k * (i + 1) / 7) for i in range(12)]
        trace.add(action=action, target=[q + float(sys.argv[2]) * a for q, a in zip(pose, action)])
`

func TestATraceFromThePythonHelper(t *testing.T) {
	p, err := config.DemoPolicy()
	if err != nil {
		t.Fatal(err)
	}
	record := func(scale float32) string {
		path := filepath.Join(t.TempDir(), "trace.csv")
		args := []string{"-B", "-c", trainingScript, path, fmt.Sprint(scale)}
		for i, joint := range p.Spec().Joints {
			args = append(args, joint, fmt.Sprint(p.Spec().DefaultPose[i]))
		}
		python := exec.CommandContext(t.Context(), testenv.Tool(t, "python3"), args...)
		python.Dir = filepath.Join(testenv.Root(t), "examples", "trace")
		if out, err := python.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		return path
	}
	right := record(p.Spec().Action.Scale[0])
	trot("replay", right).expect(t, exitUsage, "--policy")
	trot("replay", right, "--policy", "demo").expect(t, exitOK, "match over 20 ticks", "checked: target")
	var got parity.Result
	trot("replay", record(0.7), "--policy", "demo", "--json").
		expect(t, exitFailed, "training used scale 0.7").decode(t, &got)
	if c := got.Causes[0]; got.Match || c.Kind != "scale" || *c.Term != "target" || c.First.Tick != 1 {
		t.Errorf("got %+v", c)
	}
}
