package model

import (
	"maps"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/kernel"
	"github.com/trotrt/trot/model/internal/plan"
)

// Model is a loaded network.
type Model struct {
	fast, plain     *plan.Plan  // the plain one keeps every node apart, to explain what the fast one computes
	early           *plan.Early // of the fast one; nil unless Knowing found some
	inputs, outputs []Port
	metadata        map[string]string
	warnings, files []string
	weights         [][]float32
	summary         Summary
}

// Port is an input or an output. Its values are in row-major order.
type Port struct {
	Name  string
	Shape []int
}

// Len is the number of values.
func (p Port) Len() int { return ir.Shape(p.Shape).Len() }

func clonePorts(ports []Port) []Port {
	ports = slices.Clone(ports)
	for i := range ports {
		ports[i].Shape = append([]int{}, ports[i].Shape...)
	}
	return ports
}

// Inputs lists the inputs in the file's order, used or not. Weights that the file lists as inputs are left out.
func (m *Model) Inputs() []Port { return clonePorts(m.inputs) }

// Outputs lists the outputs in the file's order, or in that of [WithOutputs].
func (m *Model) Outputs() []Port { return clonePorts(m.outputs) }

// Metadata is the key-value pairs that the exporter stored in the file.
func (m *Model) Metadata() map[string]string { return maps.Clone(m.metadata) }

// Warnings lists what is legal in the model but probably a mistake.
func (m *Model) Warnings() []string { return slices.Clone(m.warnings) }

// Files lists the files that were read, relative to the model's folder and with forward slashes.
// The ONNX file is first.
func (m *Model) Files() []string { return slices.Clone(m.files) }

// Kernel names the inner loops in use: "avx2", "neon", "vfpv4" or "portable".
func Kernel() string { return kernel.Name() }

// Summary describes a model's make-up.
type Summary struct {
	Producer                string         // the exporter and its version
	Opset                   int            // of the standard operators
	InputTypes, OutputTypes []string       // in the file, such as "float32" or "int64"
	Operators               map[string]int // the nodes that the outputs need, by operator
	Half                    bool           // the file has 16-bit floats, so its exporter's results are coarser
	Steps                   int            // what is left to run, after folding and fusion
	WeightBytes             int64          // the file's constants, as float32
	SessionBytes            int64          // the working memory of each session
}

// Summary describes the model.
func (m *Model) Summary() Summary {
	s := m.summary
	s.InputTypes = slices.Clone(s.InputTypes)
	s.OutputTypes = slices.Clone(s.OutputTypes)
	s.Operators = maps.Clone(s.Operators)
	return s
}

func (m *Model) summarise(g *ir.Graph, nodes []*ir.Node) {
	s := Summary{
		Producer:     g.Producer,
		Opset:        g.Opset,
		Operators:    map[string]int{},
		Steps:        len(m.fast.Steps),
		WeightBytes:  4 * g.Values,
		SessionBytes: 4 * int64(m.arenaSize()),
	}
	for _, n := range nodes {
		s.Operators[n.Op]++
	}
	for _, t := range g.Constants {
		s.Half = s.Half || t.Type.IsHalf()
	}
	for _, p := range slices.Concat(g.Inputs, g.Outputs) {
		s.Half = s.Half || p.Type.IsHalf()
	}
	for _, v := range m.fast.Inputs {
		s.InputTypes = append(s.InputTypes, v.Type.String())
	}
	for _, v := range m.fast.Outputs {
		s.OutputTypes = append(s.OutputTypes, v.Type.String())
	}
	m.summary = s
}

func (m *Model) arenaSize() int { return max(m.fast.Size, m.plain.Size) }

// ReadWeights loads each packed weight once and computes nothing. It is for benchmarks: [Session.Run] cannot be
// quicker than this.
func (m *Model) ReadWeights() {
	for _, w := range m.weights {
		kernel.Read(w)
	}
}
