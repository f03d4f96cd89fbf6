package main

import (
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/golden"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

// modelVerdict is what check finds out about one network.
type modelVerdict struct {
	OK           bool           `json:"ok"`
	File         string         `json:"file"`
	Warnings     []string       `json:"warnings"`
	ProvedFinite bool           `json:"proved_finite"`
	Doubt        string         `json:"doubt,omitempty"` // the first node that might not be finite
	Failure      *modelFailure  `json:"failure"`
	Golden       *golden.Report `json:"golden,omitempty"`
}

type modelFailure struct {
	Node   string               `json:"node"`
	Kind   string               `json:"kind"`
	Inputs map[string][]float32 `json:"inputs"`
}

// checkModel is check for a bare ONNX file.
func (c *checkCmd) checkModel(con *console) error {
	m, err := c.load(c.Path)
	if err != nil {
		return err
	}
	v, err := judgeModel(m, c.Path, nil, c.Golden)
	if err != nil {
		return err
	}
	if warning := preflight.ConstantAction(m); warning != "" {
		v.Warnings = append(v.Warnings, warning)
	}
	v.print(con, "inputs within ±100")
	if err := con.report(v); err != nil || v.OK {
		return err
	}
	return errFailed
}

// judgeModel proves a network finite over the ranges or looks for an input that it fails on.
// It compares it with a golden file too, unless that is "".
func judgeModel(m *model.Model, file string, ranges model.Ranges, goldenFile string) (v *modelVerdict, err error) {
	v = &modelVerdict{File: file, Warnings: append([]string{}, m.Warnings()...)}
	if goldenFile != "" {
		if v.Golden, err = golden.Compare(m, goldenFile); err != nil {
			return nil, err
		}
	}
	if v.Doubt, err = m.Prove(ranges); err != nil {
		return nil, err
	}
	failure, err := m.FindFailure(ranges)
	if err != nil {
		return nil, err
	}
	if failure != nil {
		v.Failure = &modelFailure{failure.Node, failure.Kind, map[string][]float32{}}
		for i, p := range m.Inputs() {
			v.Failure.Inputs[p.Name] = failure.Inputs[i]
		}
	} else if v.Doubt != "" {
		v.Warnings = append(v.Warnings, v.Doubt+" might not stay finite, though no input that was tried made it fail")
	}
	v.ProvedFinite = v.Doubt == ""
	v.OK = failure == nil && (v.Golden == nil || v.Golden.Match)
	return v, nil
}

// print tells the verdict. inputs says in a few words what the ranges were.
func (v *modelVerdict) print(con *console, inputs string) {
	for _, w := range v.Warnings {
		con.warnf("%s: %s", safetext.Line(v.File), w)
	}
	switch {
	case v.Failure != nil:
		con.printf("FAIL  %s: %s goes non-finite on %s\n      bound what feeds that node and export again; --json prints the input\n",
			safetext.Line(v.File), v.Failure.Node, v.Failure.Kind)
	case v.ProvedFinite:
		con.printf("ok    %s: the outputs are proved finite for all %s\n", safetext.Line(v.File), inputs)
	default:
		con.printf("ok    %s: the outputs were finite in every try with %s, but there is no proof\n",
			safetext.Line(v.File), inputs)
	}
	if v.Golden == nil {
		return
	}
	for _, name := range v.Golden.Absent {
		con.warnf("the golden file has no array for output %q", name)
	}
	for _, o := range v.Golden.Outputs {
		if o.Mismatch != "" {
			con.printf("FAIL  output %q differs from the golden file: %s\n", o.Name, o.Mismatch)
		} else {
			con.printf("ok    output %q agrees with the golden file in %d cases, to %.1e\n", o.Name, v.Golden.Cases, o.MaxError)
		}
	}
}
