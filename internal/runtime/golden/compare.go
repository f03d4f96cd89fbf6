package golden

import (
	"fmt"
	"io/fs"
	"math"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/npz"
	"github.com/trotrt/trot/model"
)

// An output agrees when, in each case, max|got - want| ≤ tolerance × max(1, max|want|).
const (
	tolerance     = 1e-4
	halfTolerance = 2e-3 // for float16, which we compute in float32
)

// Report is the outcome of Compare.
type Report struct {
	Match     bool     `json:"match"`
	Cases     int      `json:"cases"`
	Tolerance float64  `json:"tolerance"`
	Outputs   []Output `json:"outputs"`
	Absent    []string `json:"absent,omitempty"` // outputs that the file has no array for
}

// Output is how one output fared.
type Output struct {
	Name string `json:"name"`
	// MaxError is the largest |got - want| / max(1, max|want|) among finite values.
	MaxError float64 `json:"max_error"`
	// Mismatch describes the worst value, and is empty if the output agrees.
	Mismatch string `json:"mismatch,omitempty"`
}

// Err is nil for a match, and otherwise describes the first output that differs.
func (r *Report) Err() error {
	for _, o := range r.Outputs {
		if o.Mismatch != "" {
			return fmt.Errorf("output %q differs from the golden file: %s", o.Name, o.Mismatch)
		}
	}
	return nil
}

// Compare runs the cases of the file at path and judges the outputs. An error
// means that the file does not fit the model; a disagreement is in the report.
func Compare(m *model.Model, path string) (*Report, error) {
	f, err := npz.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return compare(m, f, path)
}

// CompareFS is Compare for a file in a file system, such as a policy's folder.
func CompareFS(m *model.Model, fsys fs.FS, name string) (*Report, error) {
	f, err := npz.OpenFS(fsys, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return compare(m, f, name)
}

func compare(m *model.Model, f *npz.File, path string) (*Report, error) {
	outputs, err := infer(m, f, path)
	if err != nil {
		return nil, err
	}
	r := &Report{Tolerance: tolerance}
	if m.Summary().Half {
		r.Tolerance = halfTolerance
	}
	var pairs [][2]npz.Array
	for _, got := range outputs {
		if !f.Has(got.Name) {
			r.Absent = append(r.Absent, got.Name)
			continue
		}
		want, err := readPort(f, path, model.Port{Name: got.Name, Shape: got.Shape[1:]})
		if err != nil {
			return nil, err
		}
		r.Cases = got.Shape[0]
		if want.Shape[0] != r.Cases {
			return nil, fmt.Errorf("%s: array %q has %d cases, but the inputs have %d",
				path, want.Name, want.Shape[0], r.Cases)
		}
		pairs = append(pairs, [2]npz.Array{got, want})
	}
	if len(pairs) == 0 {
		return nil, fmt.Errorf("%s has none of the model's outputs %q, so there is nothing to compare", path, r.Absent)
	}
	for _, p := range pairs {
		r.Outputs = append(r.Outputs, judge(p[0], p[1], r.Tolerance))
	}
	r.Match = r.Err() == nil
	return r, nil
}

func judge(got, want npz.Array, tolerance float64) Output {
	o := Output{Name: got.Name}
	worst := tolerance
	for c := range got.Shape[0] {
		scale := 1.0
		for _, w := range caseOf(want, c) {
			if fmath.Finite(w) {
				scale = max(scale, math.Abs(float64(w)))
			}
		}
		for i, w := range caseOf(want, c) {
			g := caseOf(got, c)[i]
			e := math.Abs(float64(g)-float64(w)) / scale
			switch {
			case g == w:
				continue
			case fmath.Finite(g) && fmath.Finite(w):
				o.MaxError = max(o.MaxError, e)
			default:
				e = math.Inf(1) // NaN agrees with nothing
			}
			if e > worst {
				worst = e
				o.Mismatch = fmt.Sprintf("case %d, value %d is %g; expected %g, within %.2g",
					c, i, g, w, tolerance*scale)
			}
		}
	}
	return o
}
