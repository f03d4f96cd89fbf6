package replay

import (
	"bytes"
	"maps"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// withEncoder is a policy whose actor also takes the output of a slow, recurrent network.
func withEncoder(delay int) *policy.Policy {
	spec := must.Get(config.DemoPolicy()).Spec()
	spec.Networks = []policy.Network{
		{
			Name: "encoder", File: "encoder.onnx", Inputs: map[string][]policy.Source{"obs": {"obs"}},
			State: map[string]string{"h_in": "h_out", "c_in": "c_out"}, Every: 5, Delay: delay,
		},
		{Name: "actor", File: "actor.onnx", Inputs: map[string][]policy.Source{"obs": {"obs", "encoder.actions"}}},
	}
	files := onnxtest.Recurrent(47, 4, 3).FS("encoder.onnx")
	maps.Copy(files, onnxtest.Dense(47+3, 12).FS("actor.onnx"))
	return must.Get(policy.New(spec, files))
}

// A trace is the policy as training runs it, so the ticks on which the log's network was late leave no mark on it.
func TestTraceOfASlowNetworkThatWasLate(t *testing.T) {
	run := rt.NewRun(withEncoder(3))
	run.Script = func(_ *rt.Run, in *control.Input, walked int) {
		in.LateNetworks = 0
		if 20 <= walked && walked < 26 {
			in.LateNetworks = 1
		}
	}
	file := run.Bytes(t, 260)
	late := 0
	countLate := func(tick *record.Tick) {
		if tick.Out.Rules&control.RuleNetworkLate != 0 {
			late++
		}
	}
	expect(t, must.Get(Run(read(file), Options{Observe: countLate})), true, "bit for bit")
	if late == 0 {
		t.Fatal("the network was never late")
	}

	var csv bytes.Buffer
	must.Get(WriteTrace(&csv, read(file), 1))
	trace := must.Get(parity.ReadTrace("trace.csv", &csv))
	if r := must.Get(parity.Check(withEncoder(3), trace, 0)); !r.Match {
		t.Errorf("the trace does not match its own policy: %+v", r.Causes)
	}
	if must.Get(parity.Check(withEncoder(4), trace, parity.Tolerance)).Match {
		t.Error("the trace matches a policy with another delay")
	}
}
