package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/model"
)

// expectWarning wants one warning with the phrase, or none if that is "".
func expectWarning(t *testing.T, what string, m *model.Model, phrase string) {
	t.Helper()
	got := m.Warnings()
	if phrase == "" && len(got) > 0 || phrase != "" && (len(got) != 1 || !strings.Contains(got[0], phrase)) {
		t.Errorf("%s: the warnings are %q, want %q", what, got, phrase)
	}
}

func writtenBy(producer string, g *onnxtest.Graph) *onnxtest.Graph {
	g.Model = g.Model.Text(2, producer)
	return g
}

// cell adds a recurrent node of 2 inputs and 2 hidden values, and returns its last hidden state.
func cell(g *onnxtest.Graph, name, op string, a attrs, x string, state ...string) string {
	rows := 2 * map[string]int{"RNN": 1, "GRU": 3, "LSTM": 4}[op]
	inputs := append([]string{x, g.Random(1, 1, rows, 2), g.Random(1, 1, rows, 2), "", ""}, state...)
	g.Node(name, op, a, inputs, "", name)
	return name
}

func TestLostMemoryIsFlagged(t *testing.T) {
	const lost = "takes one time step from a constant state"
	frame := func(g *onnxtest.Graph, name string) string { return g.Input(name, 1, 1, 2) }
	for i, c := range []refusal{
		{lost, func(g *onnxtest.Graph, _ string) string { return cell(g, "a", "GRU", nil, frame(g, "obs")) }},
		{"export.py", func(g *onnxtest.Graph, _ string) string {
			return cell(g, "a", "LSTM", nil, frame(g, "obs"), g.Random(1, 1, 1, 2), g.Random(1, 1, 1, 2))
		}},
		{lost, func(g *onnxtest.Graph, _ string) string { // only one of the two states comes in
			return cell(g, "a", "LSTM", nil, frame(g, "obs"), frame(g, "h"))
		}},
		{lost, func(g *onnxtest.Graph, _ string) string { // zeros in the shape of an input
			obs := frame(g, "obs")
			return cell(g, "a", "RNN", nil, obs, g.Op("ConstantOfShape", g.Op("Shape", obs)))
		}},
		{`node "a" (GRU) ` + lost, func(g *onnxtest.Graph, _ string) string { // under a layer that has its state
			return cell(g, "b", "GRU", nil, cell(g, "a", "GRU", nil, frame(g, "obs")), frame(g, "h"))
		}},
		{"", func(g *onnxtest.Graph, _ string) string {
			return cell(g, "a", "LSTM", nil, frame(g, "obs"), frame(g, "h"), frame(g, "c"))
		}},
		{"", func(g *onnxtest.Graph, _ string) string { return cell(g, "a", "LSTM", nil, g.Input("window", 5, 1, 2)) }},
		{"", func(g *onnxtest.Graph, _ string) string { // a loop over a window
			first := cell(g, "a", "GRU", nil, frame(g, "older"))
			return cell(g, "b", "GRU", nil, frame(g, "newer"), g.Op("Tanh", first))
		}},
	} {
		expectWarning(t, fmt.Sprint("case ", i), build(t, network(c.body)), c.phrase)
	}
}

func TestAGRUThatPyTorchNeverComputes(t *testing.T) {
	for _, c := range []struct {
		producer string
		attrs    attrs
		warning  string
	}{
		{"pytorch", nil, "linear_before_reset 0"},
		{"PyTorch", attrs{"linear_before_reset": 0}, "linear_before_reset 0"},
		{"pytorch", attrs{"linear_before_reset": 1}, ""},
		{"tf2onnx", attrs{"linear_before_reset": 0}, ""},
	} {
		g := network(func(g *onnxtest.Graph, _ string) string {
			return cell(g, "a", "GRU", c.attrs, g.Input("z", 3, 1, 2))
		})
		expectWarning(t, fmt.Sprint(c.producer, c.attrs), build(t, writtenBy(c.producer, g)), c.warning)
	}
}

func TestAnOptimisedFileIsNamed(t *testing.T) {
	for domain, op := range map[string]string{"com.microsoft": "FusedGemm", "com.microsoft.nchwc": "Conv"} {
		_, err := loadBytes(network(func(g *onnxtest.Graph, x string) string {
			g.Graph = g.Graph.Bytes(1, onnxtest.Node(op, nil, []string{x}, "z").Text(7, domain))
			return "z"
		}).Bytes())
		expectError(t, err, domain+"."+op, "ONNX Runtime's optimiser wrote this file", "use the original")
		if strings.Contains(err.Error(), "without them") {
			t.Errorf("the user is blamed: %v", err)
		}
	}
}

// PyTorch gives 1 and 4 here, and ONNX's own test 1 and 22/7.
func TestAlignedCornersFollowTheExporter(t *testing.T) {
	shrink := func() *onnxtest.Graph {
		g := onnxtest.New()
		how := attrs{"mode": "linear", "coordinate_transformation_mode": "align_corners"}
		return g.Output("y", g.With("Resize", how, g.Input("x", 4), "", g.Floats([]float32{0.6}, 1)))
	}
	m := build(t, writtenBy("pytorch", shrink()))
	expectOutput(t, runOn(m, []float32{1, 2, 3, 4}), 0, 1, 4)
	expectWarning(t, "from PyTorch", m, "")
	expectWarning(t, "from elsewhere", build(t, shrink()), "sizes in place of scales")
}
