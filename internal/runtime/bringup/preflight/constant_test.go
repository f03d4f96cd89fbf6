package preflight

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
	"github.com/trotrt/trot/model"
)

func TestAConstantActionOfAModel(t *testing.T) {
	type graph = *onnxtest.Graph
	obs := func(g graph) string { return g.Input("obs", 1, 3) }
	frozen := func(g graph) string { return g.Random(1, 1, 3) }
	// remembering acts on its state alone, to which it adds x.
	remembering := func(g graph, x string) {
		state := g.Input("h_in", 1, 3)
		g.Output("actions", g.Layers(state, 3, 2)).Output("h_out", g.Op("Add", state, x))
	}
	for name, c := range map[string]struct {
		constant bool
		build    func(g graph)
	}{
		"no input":     {true, func(g graph) { g.Output("y", g.Layers(frozen(g), 3, 2)) }},
		"unread input": {true, func(g graph) { obs(g); g.Output("y", g.Layers(frozen(g), 3, 2)) }},
		"zero weights": {true, func(g graph) { g.Output("y", g.Op("MatMul", obs(g), g.Random(0, 3, 2))) }},
		"only a value varies": {true, func(g graph) {
			g.Output("value", g.Layers(obs(g), 3, 2)).Output("actions", frozen(g))
		}},
		"only its state varies": {true, func(g graph) { remembering(g, frozen(g)) }},
		"through its state":     {false, func(g graph) { remembering(g, obs(g)) }},
		"plain":                 {false, func(g graph) { g.Output("y", g.Layers(obs(g), 3, 3)) }},
		"a choice that noise does not change": {false, func(g graph) {
			scores := g.Op("Add", g.Op("Tanh", obs(g)), g.Floats([]float32{0, 5, 0}, 3))
			g.Output("scores", scores).Output("action", g.With("ArgMax", onnxtest.Attrs{"axis": 1}, scores))
		}},
		"beside constants": {false, func(g graph) {
			g.Output("version", g.Scalar(3)).Output("mean", g.Layers(obs(g), 3, 2)).Output("std", frozen(g))
		}},
	} {
		g := onnxtest.New()
		c.build(g)
		warning := ConstantAction(must.Get(model.LoadFS(g.FS("m.onnx"), "m.onnx")))
		if strings.Contains(warning, "does not depend on the observation") != c.constant {
			t.Errorf("%s: %q", name, warning)
		}
	}
}

func TestAConstantActionOfAPolicy(t *testing.T) {
	g := onnxtest.New()
	g.Output("y", g.With("Concat", onnxtest.Attrs{"axis": 1}, g.Input("x", 1, 2), g.Random(1, 1, 2)))
	for _, c := range []struct {
		term, from string
		warnings   int
	}{
		{"joint_position", "n.y[0:2]", 0},
		{"joint_position", "n.y[2:4]", 1},
		{"constant, values: [1, 2]", "n.y[0:2]", 1},
	} {
		text := fmt.Sprintf(`{format: 1, rate_hz: 50, joints: [a, b], default_pose: [0, 0], gains: {kp: 20, kd: 1},
  observations: {obs: {terms: [{term: %s}]}}, networks: [{name: n, file: n.onnx, inputs: {x: obs}}],
  action: {from: %q, scale: 1}}`, c.term, c.from)
		root := must.Get(yamlfile.Parse("policy.yaml", []byte(text)))
		var f Findings
		f.constantAction(must.Get(config.BuildPolicy(root, "test", g.FS("n.onnx"))))
		if len(f) != c.warnings {
			t.Errorf("%s from %s: %v", c.term, c.from, f)
		}
	}
}
