package main

import (
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"

	"github.com/trotrt/trot/model"
)

// ortSession is an ONNX Runtime session at its best for one thread: every graph
// optimisation on, and inputs and outputs bound once.
type ortSession struct {
	session *ort.DynamicAdvancedSession
	binding *ort.IoBinding
	outputs map[string]ort.Value
	owned   []interface{ Destroy() error }
	err     error
}

// openORT gives ONNX Runtime the inputs that s holds.
func openORT(file string, m *model.Model, s *model.Session) (*ortSession, error) {
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	p := &ortSession{outputs: map[string]ort.Value{}}
	p.owned = append(p.owned, options)
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1),
		options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableAll)); err != nil {
		return nil, err
	}
	var inNames, outNames []string
	var inputs []ort.Value
	for i, port := range m.Inputs() {
		var shape ort.Shape
		for _, n := range port.Shape {
			shape = append(shape, int64(n))
		}
		t, err := ort.NewTensor(shape, slices.Clone(s.Input(i)))
		if err != nil {
			return nil, err
		}
		inNames, inputs, p.owned = append(inNames, port.Name), append(inputs, t), append(p.owned, t)
	}
	for _, port := range m.Outputs() {
		if !slices.Contains(outNames, port.Name) {
			outNames = append(outNames, port.Name)
		}
	}
	if p.session, err = ort.NewDynamicAdvancedSession(file, inNames, outNames, options); err != nil {
		return nil, err
	}
	outputs := make([]ort.Value, len(outNames)) // a first run allocates them, each in its own type
	if err := p.session.Run(inputs, outputs); err != nil {
		return nil, err
	}
	if p.binding, err = p.session.CreateIoBinding(); err != nil {
		return nil, err
	}
	for i, name := range inNames {
		err = errors.Join(err, p.binding.BindInput(name, inputs[i]))
	}
	for i, name := range outNames {
		err = errors.Join(err, p.binding.BindOutput(name, outputs[i]))
		p.outputs[name], p.owned = outputs[i], append(p.owned, outputs[i])
	}
	p.owned = append(p.owned, p.session, p.binding)
	return p, err
}

func (p *ortSession) run() {
	if err := p.session.RunWithBinding(p.binding); err != nil {
		p.err = err
	}
}

// agrees checks that both sides did the same work.
func (p *ortSession) agrees(m *model.Model, s *model.Session) error {
	for i, port := range m.Outputs() {
		t, ok := p.outputs[port.Name].(*ort.Tensor[float32])
		if !ok {
			continue
		}
		if err := compare(s.Output(i), t.GetData()); err != nil {
			return fmt.Errorf("ONNX Runtime, output %q: %w", port.Name, err)
		}
	}
	return p.err
}

func (p *ortSession) close() {
	for _, o := range slices.Backward(p.owned) {
		_ = o.Destroy() // the figures are already taken
	}
}
