package control_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

func TestOnlyAWalkWithAHistoryIsPrepared(t *testing.T) {
	spec := echoSpec()
	spec.Observations[0].History.Frames = 40
	spec.Networks[0] = policy.Network{Name: "net", File: "m", Inputs: map[string][]policy.Source{"obs": {"wish"}}}
	spec.Action.From = "net.actions"
	p := must.Get(policy.New(spec, onnxtest.Dense(80, 64, 2).FS("m")))
	r := newRig(t, func(c *control.Config) { c.Policies[0] = p })
	if r.stand().c.Prepare() {
		t.Error("standing runs no network")
	}
	r.ask(control.RequestWalk)
	if !r.c.Prepare() {
		t.Error("a history is not prepared")
	}
	if newRig(t).walk().c.Prepare() {
		t.Error("a policy with no layer is prepared")
	}
}
