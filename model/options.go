package model

import (
	"fmt"
	"maps"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
)

// An Option changes how a model is loaded.
type Option func(*options)

type options struct {
	outputs []string
	dims    map[string]int
	plain   bool // for tests: run the program as it was lowered
}

// WithOutputs keeps only the named outputs, in this order. Nodes that only the others need are
// dropped unchecked, so they may use any operator. With no names, all outputs are kept.
func WithOutputs(names ...string) Option {
	return func(o *options) { o.outputs = append(o.outputs, names...) }
}

// WithDim sets a symbolic dimension of the inputs, such as "batch". Those not set are 1.
func WithDim(name string, size int) Option {
	return func(o *options) { o.dims[name] = size }
}

func (o *options) selectOutputs(g *ir.Graph) ([]ir.Port, error) {
	if len(o.outputs) == 0 {
		return g.Outputs, nil
	}
	var names []string
	for _, p := range g.Outputs {
		names = append(names, p.Name)
	}
	var chosen []ir.Port
	for _, name := range o.outputs {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("the model has no output %s; its outputs are %s", ir.Quote(name), ir.QuoteAll(names))
		}
		chosen = append(chosen, g.Outputs[i])
	}
	return chosen, nil
}

func (o *options) inputShapes(g *ir.Graph) ([]ir.Shape, error) {
	shapes := make([]ir.Shape, len(g.Inputs))
	symbols := map[string]bool{}
	for i, p := range g.Inputs {
		if !p.Shaped {
			return nil, fmt.Errorf("input %s is not a tensor with a stated shape; export the model with example inputs",
				ir.Quote(p.Name))
		}
		for _, d := range p.Dims {
			size := ir.Size(d.Size)
			if size < 0 {
				size = 1
			}
			if d.Symbol != "" {
				symbols[d.Symbol] = true
				if set, ok := o.dims[d.Symbol]; ok {
					size = set
				}
			}
			shapes[i] = append(shapes[i], size)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(o.dims)) {
		if !symbols[name] {
			return nil, fmt.Errorf("the inputs have no symbolic dimension %s; they have %s",
				ir.Quote(name), ir.QuoteAll(slices.Sorted(maps.Keys(symbols))))
		}
		if o.dims[name] < 1 {
			return nil, fmt.Errorf("dimension %s is set to %d, and must be at least 1", ir.Quote(name), o.dims[name])
		}
	}
	return shapes, nil
}
