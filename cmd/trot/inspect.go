package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

func init() {
	register[inspectCmd]("inspect", "Show a model's inputs, outputs, operators, metadata and memory.")
}

// modelFlags are the choices in loading an ONNX file.
type modelFlags struct {
	Dim  map[string]int `placeholder:"NAME=SIZE" help:"Set a symbolic dimension of an ONNX file; the others are 1."`
	Keep []string       `placeholder:"OUTPUT" sep:"none" help:"Keep only this output of an ONNX file; may be repeated."`
}

func (f *modelFlags) load(path string) (*model.Model, error) {
	options := []model.Option{model.WithOutputs(f.Keep...)}
	for name, size := range f.Dim {
		options = append(options, model.WithDim(name, size))
	}
	return model.Load(path, options...)
}

type inspectCmd struct {
	Model string `arg:"" help:"An ONNX file."`
	modelFlags
}

type portReport struct {
	Name  string `json:"name"`
	Type  string `json:"type"`
	Shape []int  `json:"shape"`
}

type inspectReport struct {
	Producer     string            `json:"producer"`
	Opset        int               `json:"opset"`
	Files        []string          `json:"files"`
	Inputs       []portReport      `json:"inputs"`
	Outputs      []portReport      `json:"outputs"`
	Operators    map[string]int    `json:"operators"`
	Steps        int               `json:"steps"`
	Metadata     map[string]string `json:"metadata"`
	WeightBytes  int64             `json:"weight_bytes"`
	SessionBytes int64             `json:"session_bytes"`
	Kernel       string            `json:"kernel"`
	Warnings     []string          `json:"warnings"`
}

func (c *inspectCmd) Run(con *console) error {
	m, err := c.load(c.Model)
	if err != nil {
		return err
	}
	summary := m.Summary()
	r := inspectReport{
		Producer: summary.Producer, Opset: summary.Opset, Files: m.Files(),
		Inputs: portReports(m.Inputs(), summary.InputTypes), Outputs: portReports(m.Outputs(), summary.OutputTypes),
		Operators: summary.Operators, Steps: summary.Steps, Metadata: m.Metadata(),
		WeightBytes: summary.WeightBytes, SessionBytes: summary.SessionBytes, Kernel: model.Kernel(),
		Warnings: append([]string{}, m.Warnings()...),
	}
	r.print(con)
	for _, w := range r.Warnings {
		con.warn(w)
	}
	return con.report(r)
}

func portReports(ports []model.Port, types []string) []portReport {
	reports := make([]portReport, len(ports))
	for i, p := range ports {
		reports[i] = portReport{Name: p.Name, Type: types[i], Shape: p.Shape}
	}
	return reports
}

func (r *inspectReport) print(con *console) {
	line := func(label, format string, args ...any) {
		con.printf("%-10s %s\n", label, safetext.Sprintf(format, args...))
	}
	line("files", "%s", strings.Join(r.Files, ", "))
	if r.Producer != "" {
		line("producer", "%s", r.Producer)
	}
	line("opset", "%d", r.Opset)
	for i, p := range slices.Concat(r.Inputs, r.Outputs) {
		label := "input"
		if i >= len(r.Inputs) {
			label = "output"
		}
		line(label, "%s  %s %s", p.Name, p.Type, strings.ReplaceAll(fmt.Sprint(p.Shape), " ", ","))
	}
	var operators []string
	for _, name := range slices.Sorted(maps.Keys(r.Operators)) {
		operators = append(operators, fmt.Sprintf("%d %s", r.Operators[name], name))
	}
	line("operators", "%s", strings.Join(operators, ", "))
	line("plan", "%d steps on the %s kernels", r.Steps, r.Kernel)
	line("memory", "%.1f KiB of weights, %.1f KiB for each session",
		float64(r.WeightBytes)/1024, float64(r.SessionBytes)/1024)
	for _, key := range slices.Sorted(maps.Keys(r.Metadata)) {
		line("metadata", "%s = %s", key, r.Metadata[key])
	}
}
