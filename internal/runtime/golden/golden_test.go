package golden

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/model"
)

// Both test models compute y = [x0+x2, x1+x2] + b and z = -y; half.onnx does so in float16.
func load(t *testing.T, name string) *model.Model {
	t.Helper()
	m, err := model.Load(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func array(name string, shape []int, data ...float32) npz.Array {
	return npz.Array{Name: name, Shape: shape, Data: data}
}

func save(t *testing.T, arrays ...npz.Array) string {
	t.Helper()
	var data bytes.Buffer
	path := filepath.Join(t.TempDir(), "cases.npz")
	if err := npz.Write(&data, arrays...); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, data.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

var (
	x = array("x", []int{2, 3}, 1, 2, 3, 100, 200, 300) // without the model's batch axis
	b = array("b", []int{2, 2}, -4, -5, 0, 0)
)

func y(data ...float32) npz.Array { return array("y", []int{2, 1, 2}, data...) }

func TestInfer(t *testing.T) {
	got, err := Infer(load(t, "sum.onnx"), save(t, x, b, array("y", nil, 7)))
	want := []npz.Array{y(0, 0, 400, 500), array("z", []int{2, 1, 2}, 0, 0, -400, -500)}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v; want %v", got, err, want)
	}
}

func TestToleranceIsPerCase(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for _, c := range []struct {
		model    string
		want     npz.Array
		mismatch string
	}{
		{"sum.onnx", y(9e-5, 0, 400.045, 500), ""},
		{"sum.onnx", y(0, 2e-4, 400, 500), "case 0, value 1"},
		{"sum.onnx", y(0, 0, 400.06, 500), "case 1, value 0 is 400; expected 400.06"},
		{"sum.onnx", y(0, nan, 400, 500), "expected NaN"},
		{"sum.onnx", y(0, 0, 400, inf), "expected +Inf"},
		{"half.onnx", y(0, 1.9e-3, 400.9, 500), ""},
		{"half.onnx", y(0, 2.1e-3, 400, 500), "case 0, value 1"},
	} {
		r, err := Compare(load(t, c.model), save(t, x, b, c.want))
		if err != nil {
			t.Fatal(err)
		}
		rightVerdict := r.Match == (c.mismatch == "") && (r.Match || strings.Contains(r.Err().Error(), c.mismatch))
		if !rightVerdict || r.Cases != 2 || len(r.Absent) != 1 {
			t.Errorf("%s against %v: %+v", c.model, c.want.Data, r)
		}
	}
}

func TestFilesThatDoNotFit(t *testing.T) {
	for phrase, arrays := range map[string][]npz.Array{
		`no array "b"; it has ["x"]`:          {x},
		`"x" has shape [3 2]`:                 {array("x", []int{3, 2}, x.Data...), b},
		`"b" has shape [2]; expected an axis`: {x, array("b", []int{2}, 1, 2)},
		`"b" has 1 cases, but "x" has 2`:      {x, array("b", []int{1, 2}, 1, 2)},
		`"x" has no cases`:                    {array("x", []int{0, 3}), b},
		`"y" has 1 cases`:                     {x, b, array("y", []int{1, 2}, 1, 2)},
		"nothing to compare":                  {x, b},
	} {
		_, err := Compare(load(t, "sum.onnx"), save(t, arrays...))
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("want %s, got %v", phrase, err)
		}
	}
}
