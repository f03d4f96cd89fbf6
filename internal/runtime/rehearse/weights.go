package rehearse

import (
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/model"
)

// Weights reads the weights of some models round and round, a slice at a time.
type Weights struct {
	models       []*model.Model
	model, slice int // the next to read
}

// NewWeights starts at the first model's first slice.
func NewWeights(models ...*model.Model) *Weights { return &Weights{models: models} }

// tickWeights leaves out a policy's slow networks, which run on another core.
func tickWeights(p *policy.Policy) *Weights {
	var models []*model.Model
	for i, network := range p.Spec().Networks {
		if !network.Slow() {
			models = append(models, p.Model(i))
		}
	}
	return NewWeights(models...)
}

// ReadSlice reads the next one.
func (w *Weights) ReadSlice() {
	if len(w.models) == 0 {
		return
	}
	if w.models[w.model].ReadSlice(w.slice) {
		w.slice++
		return
	}
	w.model = (w.model + 1) % len(w.models)
	w.slice = 0
}
