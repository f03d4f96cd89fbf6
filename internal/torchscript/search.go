package torchscript

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// trial is a dry run of forward.
type trial struct {
	*run
	obs        []int
	arguments  []*tensor // the state that was passed in
	returnedAs []int     // for each of those, which result holds its next value
	results    int
}

// search finds shapes that forward takes. A width of 0 stands for any. A run that slices past the batch is taken
// only if no other works. If none does, the error is that of the run which got furthest.
func (m *Module) search(width int) *trial {
	states := m.stateShapes()
	var doubtful *trial
	nearest := errors.New("it takes only an input of three axes")
	steps, furthest := 0, -1
	for obs := range m.observationShapes(width) {
		for i := 0; i < len(states) && steps < maxSearch; i++ {
			t := &trial{run: newRun(m, nil), obs: obs}
			failed := catch(func() { t.try(states[i]) })
			switch {
			case failed == nil && len(obs) == 3 && len(t.memories) == 0: // only a cell has a use for a time axis
			case failed == nil && !t.slicedBatch:
				return t
			case failed == nil:
				doubtful = cmp.Or(doubtful, t)
			case !failed.mismatch && doubtful == nil:
				panic(*failed)
			case t.steps > furthest:
				nearest = fmt.Errorf("on an input of shape %v, %w", obs, failed.error)
				furthest = t.steps
			}
			steps += t.steps + 20 // about what it costs to set a run up
		}
	}
	if doubtful == nil {
		m.failSearch(nearest)
	}
	return doubtful
}

func (m *Module) failSearch(nearest error) {
	var names []string
	for _, param := range m.forward().Params[1:] {
		if tensorsIn(param.Type) > 0 {
			names = append(names, param.Name)
		}
	}
	if len(names) > 1 {
		refusef("forward takes %.200s, and all but the first must be an LSTM's or GRU's state that it returns: %v\n"+
			"  for several observations, call torch.onnx.export, and wire them in policy.yaml",
			strings.Join(names, ", "), nearest)
	}
	refusef("found no input that forward takes: %v", nearest)
}

// observationShapes yields the likeliest first: the widths that the weights take, and then all others.
func (m *Module) observationShapes(width int) iter.Seq[[]int] {
	widths := []int{width}
	if width == 0 {
		widths = nil
		for _, t := range m.tensors {
			// A width of 1 would fit any normaliser, by broadcasting.
			if len(t.shape) >= 2 && t.shape[1] > 1 {
				widths = append(widths, t.shape[1])
			}
		}
		slices.Sort(widths)
		widths = slices.Compact(widths)
	}
	return func(yield func([]int) bool) {
		// Most take a batch of one. Some take no batch, and some a batch and one time step.
		for _, leading := range [][]int{{1}, {}, {1, 1}} {
			for _, w := range widths {
				if !yield(append(slices.Clone(leading), w)) {
					return
				}
			}
		}
		for w := 2; width == 0 && w <= maxWidth; w++ {
			if !yield([]int{1, w}) || !yield([]int{w}) {
				return
			}
		}
	}
}

// maxStateTries bounds the combinations of shapes for the state in forward's arguments. Two LSTMs need 256.
const maxStateTries = 1000

// stateShapes lists the ways to shape the tensors that follow the observation. An empty way leaves them
// to their defaults.
func (m *Module) stateShapes() (ways [][][]int) {
	tensors, optional := 0, true
	for _, param := range m.forward().Params[2:] {
		tensors += tensorsIn(param.Type)
		optional = optional && (param.Default != nil || tensorsIn(param.Type) == 0)
	}
	if tensors > maxStates {
		overLimit(maxStates, "tensors of state")
	}
	choices := m.cellStateShapes()
	if tensors > 0 {
		for _, shape := range choices { // nearly always, all are alike
			ways = append(ways, slices.Repeat([][]int{shape}, tensors))
		}
	}
	// Then come all the mixtures. Each code is a number with a digit for each tensor, which picks its shape.
	for code := 1; tensors > 1 && len(choices) > 1 && len(ways) < maxStateTries; code++ {
		way, rest := make([][]int, tensors), code
		for i := range way {
			way[i] = choices[rest%len(choices)]
			rest /= len(choices)
		}
		if rest > 0 {
			break
		}
		ways = append(ways, way)
	}
	if optional {
		ways = append(ways, nil)
	} else if len(ways) == 0 {
		ways = append(ways, slices.Repeat([][]int{{1, 1}}, tensors))
	}
	return ways
}

// cellStateShapes are the states that the weights could be for. A cell's own matrix is [gates × hidden, hidden].
func (m *Module) cellStateShapes() (choices [][]int) {
	passes := map[int]int{}
	for _, t := range m.tensors {
		if len(t.shape) != 2 || t.shape[1] == 0 || len(choices) >= maxStateTries {
			continue
		}
		hidden := t.shape[1]
		if !slices.Contains([]int{hidden, 3 * hidden, 4 * hidden}, t.shape[0]) {
			continue
		}
		passes[hidden]++
		choices = append(choices, []int{passes[hidden], 1, hidden})
		if passes[hidden] == 1 {
			choices = append(choices, []int{1, hidden})
		}
	}
	return choices
}

func (t *trial) try(state [][]int) {
	for _, shape := range state {
		t.arguments = append(t.arguments, t.input("", shape))
	}
	results := t.callForward(t.input("", t.obs), t.arguments)
	t.results = len(results)
	if len(results) <= len(t.arguments) {
		mismatchf("forward returns %d tensors", len(results))
	}
	if len(results) > len(t.arguments)+maxStates {
		overLimit(maxStates, "results")
	}
	t.pairArguments(results)
}

// pairArguments finds the result that is each argument's next value. That is what a cell gave for it, and
// else the last result of its shape that is left.
func (t *trial) pairArguments(results []output) {
	t.returnedAs = slices.Repeat([]int{-1}, len(t.arguments))
	for _, traced := range []bool{true, false} {
		for i, argument := range slices.Backward(t.arguments) {
			cell, remembered := t.memories[argument.storage]
			for j, result := range slices.Backward(results) {
				fits := slices.Equal(result.shape, argument.shape) && (!traced || result.origin() == cell.next)
				if remembered && fits && t.returnedAs[i] < 0 && !slices.Contains(t.returnedAs, j) {
					t.returnedAs[i] = j
				}
			}
		}
	}
	if slices.Contains(t.returnedAs, -1) {
		mismatchf("an argument is not a state that forward returns")
	}
}
