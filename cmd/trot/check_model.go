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
	verdict, err := judgeModel(m, c.Path, nil, c.Golden)
	if err != nil {
		return err
	}
	if warning := preflight.ConstantAction(m); warning != "" {
		verdict.Warnings = append(verdict.Warnings, warning)
	}
	verdict.print(con, "inputs within ±100")
	return con.conclude(verdict, verdict.OK)
}

// judgeModel proves a network finite over the ranges or looks for an input that it fails on.
// It compares it with a golden file too, unless that is "".
func judgeModel(m *model.Model, file string, ranges model.Ranges, goldenFile string) (*modelVerdict, error) {
	verdict := &modelVerdict{File: file, Warnings: append([]string{}, m.Warnings()...)}
	var err error
	if goldenFile != "" {
		if verdict.Golden, err = golden.Compare(m, goldenFile); err != nil {
			return nil, err
		}
	}
	if verdict.Doubt, err = m.Prove(ranges); err != nil {
		return nil, err
	}
	failure, err := m.FindFailure(ranges)
	if err != nil {
		return nil, err
	}

	if failure != nil {
		verdict.Failure = &modelFailure{Node: failure.Node, Kind: failure.Kind, Inputs: map[string][]float32{}}
		for i, p := range m.Inputs() {
			verdict.Failure.Inputs[p.Name] = failure.Inputs[i]
		}
	} else if verdict.Doubt != "" {
		verdict.Warnings = append(verdict.Warnings,
			verdict.Doubt+" might not stay finite, though no input that was tried made it fail")
	}
	verdict.ProvedFinite = verdict.Doubt == ""
	verdict.OK = failure == nil && (verdict.Golden == nil || verdict.Golden.Match)
	return verdict, nil
}

// print tells the verdict. inputRange says in a few words which inputs were tried.
func (verdict *modelVerdict) print(con *console, inputRange string) {
	for _, w := range verdict.Warnings {
		con.warnf("%s: %s", safetext.Line(verdict.File), w)
	}
	switch {
	case verdict.Failure != nil:
		con.printf("FAIL  %s: %s goes non-finite on %s\n"+
			"      bound what feeds that node and export again; --json prints the input\n",
			safetext.Line(verdict.File), verdict.Failure.Node, verdict.Failure.Kind)
	case verdict.ProvedFinite:
		con.printf("ok    %s: the outputs are proved finite for all %s\n", safetext.Line(verdict.File), inputRange)
	default:
		con.printf("ok    %s: the outputs were finite in every try with %s, but there is no proof\n",
			safetext.Line(verdict.File), inputRange)
	}

	if verdict.Golden == nil {
		return
	}
	for _, name := range verdict.Golden.Absent {
		con.warnf("the golden file has no array for output %q", name)
	}
	for _, o := range verdict.Golden.Outputs {
		if o.Mismatch != "" {
			con.printf("FAIL  output %q differs from the golden file: %s\n", o.Name, o.Mismatch)
		} else {
			con.printf("ok    output %q agrees with the golden file in %d cases, to %.1e\n",
				o.Name, verdict.Golden.Cases, o.MaxError)
		}
	}
}
