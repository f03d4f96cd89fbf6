package importer

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/golden"
)

// scalingRun has a policy whose every action is the weight, from an input that is forced to 1.
// Its golden file says that the actions are want.
func scalingRun(t *testing.T, weight, want float32) files {
	g := onnxtest.New()
	obs := g.Op("Slice", g.Input("obs", 1, 17), g.Ints(0), g.Ints(1), g.Ints(1))
	one := g.Op("Add", g.Op("Mul", obs, g.Scalar(0)), g.Scalar(1))
	g.Output("actions", g.Op("MatMul", one, g.Weights("w", []float32{weight, weight, weight, weight}, 1, 4)))
	var cases bytes.Buffer
	err := npz.Write(&cases, npz.Array{Name: "obs", Shape: []int{1, 1, 17}, Data: make([]float32, 17)},
		npz.Array{Name: "actions", Shape: []int{1, 1, 4}, Data: []float32{want, want, want, want}})
	if err != nil {
		t.Fatal(err)
	}
	return deployRun(t).with("exported/policy.onnx", string(g.Bytes())).with("exported/golden.npz", cases.String())
}

func TestFloat16RoundsTheCopyAndRenewsItsGoldenFile(t *testing.T) {
	const lost = 0x1p-12 // under half a step of float16, and over the golden tolerance
	source := scalingRun(t, 1+lost, 1+lost).save(t)
	before := contents(t, source)
	out := filepath.Join(t.TempDir(), "out")
	r, err := Import(Options{Sources: []string{source}, Dir: out, Robot: biped, Float16: true})
	if err != nil {
		t.Fatal(err)
	}
	if !maps.Equal(contents(t, source), before) {
		t.Error("the source changed")
	}
	var want float32
	for _, scale := range r.Policy.Spec().Action.Scale {
		want = max(want, scale*lost)
	}
	if got := r.Float16.Angle; got < 0.99*want || got > 1.01*want {
		t.Errorf("the change is %g rad, want %g", got, want)
	}
	report, err := golden.Compare(r.Policy.Model(0), filepath.Join(r.Dir, "golden.npz"))
	if err != nil || !report.Match || report.Outputs[0].MaxError != 0 {
		t.Errorf("the golden file: %+v, %v", report, err)
	}
	says(t, r.Float16.String(), "250 made-up ticks", "golden.npz matched before rounding")
	says(t, r.yaml(t), "rounded to float16")
}

func TestFloat16DoesNotHideAWrongGoldenFile(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	_, err := scalingRun(t, 1, 2).try(t, Options{Dir: dir, Robot: biped, Float16: true})
	refused(t, err, "before any rounding", "differs from the golden file")
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder was made")
	}
}

func TestFloat16LeavesWeightsThatAreTooLarge(t *testing.T) {
	r := scalingRun(t, 70001, 70001).must(t, Options{Robot: biped, Float16: true})
	r.warned(t, `policy.onnx: tensor "w" stays in float32`)
	same(t, "the change", r.Float16.Angle, 0)
}

func TestFloat16WarnsOfALargeChange(t *testing.T) {
	g := onnxtest.New()
	obs := g.Op("Slice", g.Input("obs", 1, 17), g.Ints(0), g.Ints(1), g.Ints(1))
	one := g.Op("Add", g.Op("Mul", obs, g.Scalar(0)), g.Scalar(1))
	product := g.Op("MatMul", one, g.Floats([]float32{2048.5, 2048, 2048, 2048}, 1, 4))
	g.Output("actions", g.Op("Sub", product, g.Scalar(2048)))
	r := deployRun(t).with("exported/policy.onnx", string(g.Bytes())).must(t, Options{Robot: biped, Float16: true})
	r.warned(t, "which a robot may notice")
}
