package parity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// latentPolicy has an encoder, and an actor that reads the sources and ends in the operator last.
func latentPolicy(sources, last string) *policy.Policy {
	text := fmt.Sprintf(`format: 1
rate_hz: 50
joints: [a, B, c, d]
default_pose: [0.1, 0.8, -1.5, -0.1]
gains: {kp: 20, kd: 1}
observations: {obs: {terms: [{term: gravity}, {term: joint_position}, {term: joint_velocity}]}}
networks:
  - {name: encoder, file: encoder.onnx, inputs: {obs: obs}}
  - {name: actor, file: actor.onnx, inputs: {x: [%s]}}
action: {from: actor.y, scale: 0.25}`, sources)
	actor := onnxtest.New()
	actor.Output("y", actor.Op(last, actor.Op("MatMul", actor.Input("x", 1, 16), actor.Random(0.7, 16, 4))))
	files := onnxtest.Dense(11, 5).FS("encoder.onnx")
	files["actor.onnx"] = actor.FS("actor.onnx")["actor.onnx"]
	return must.Get(config.BuildPolicy(must.Get(yamlfile.Parse("policy.yaml", []byte(text))), "test", files))
}

// expectCause checks the whole trace, and the trace without each of the prefixes' columns.
func expectCause(t *testing.T, p *policy.Policy, train func() *Trace, kind, says string, without ...string) {
	t.Helper()
	for _, prefix := range append(without, "nothing") {
		trace := train()
		for _, name := range trace.starting(prefix) {
			delete(trace.columns, name)
		}
		r := must.Get(Check(p, trace, Tolerance))
		if len(r.Causes) != 1 || r.Causes[0].Kind != kind || !strings.Contains(r.Causes[0].Message, says) {
			t.Errorf("without %s, want %s with %q: %+v", prefix, kind, says, r.Causes)
		}
	}
}

func trainedAs(p *policy.Policy, m mistake) func() *Trace {
	return func() *Trace { return train(p, wander(rand.New(rand.NewPCG(6, 6)), 30), m) }
}

func TestTheOrderOfSourcesIsFound(t *testing.T) {
	sources := []string{"obs", "encoder.actions[0:3]", "encoder.actions[3:5]"}
	quoted := func(order []string) string { return `"` + strings.Join(order, `", "`) + `"` }
	p, orders := latentPolicy(quoted(sources), "Identity"), 0
	for order := range permutations(sources) {
		orders++
		if !slices.Equal(order, sources) {
			trained := trainedAs(latentPolicy(quoted(order), "Identity"), mistake{})
			expectCause(t, p, trained, kindOrder, "with ["+strings.Join(order, ", ")+"], policy", "obs_", "action_")
		}
	}
	if orders != 6 {
		t.Errorf("%d orders of three", orders)
	}
}

func TestATanhIsNamed(t *testing.T) {
	const sources = "obs, encoder.actions"
	plain, squashed := latentPolicy(sources, "Identity"), latentPolicy(sources, "Tanh")
	expectCause(t, plain, trainedAs(squashed, mistake{}), kindNetwork, "export it with the tanh", "obs_", "action_")
	expectCause(t, squashed, trainedAs(plain, mistake{}), kindNetwork, "is the tanh of the trace's action")
	expectCause(t, plain, trainedAs(latentPolicy(sources, "Atan"), mistake{}), kindNetwork, "the same checkpoint")

	stretched := mistake{term: "action", change: func(past [][]float32) (action []float32) {
		for _, v := range past[len(past)-1] {
			action = append(action, float32(0.2+3*math.Tanh(float64(v))))
		}
		return action
	}}
	expectCause(t, plain, trainedAs(plain, stretched), kindNetwork, "stretched to other bounds")
}
