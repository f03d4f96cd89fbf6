package torchscript

import (
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// cell is a kind of recurrent layer.
type cell struct {
	op         string
	gates      []int    // PyTorch's gates, in ONNX's order
	states     []string // their usual names
	activation string   // of a plain RNN
}

var (
	lstm    = cell{op: "LSTM", gates: []int{0, 3, 1, 2}, states: []string{"h", "c"}}
	gru     = cell{op: "GRU", gates: []int{1, 0, 2}, states: []string{"h"}}
	rnnTanh = cell{op: "RNN", gates: []int{0}, states: []string{"h"}, activation: "Tanh"}
	rnnRelu = cell{op: "RNN", gates: []int{0}, states: []string{"h"}, activation: "Relu"}
)

var cellOps = operations{
	"lstm": lstm.stack, "gru": gru.stack, "rnn_tanh": rnnTanh.stack, "rnn_relu": rnnRelu.stack,
	"lstm_cell": lstm.step, "gru_cell": gru.step, "rnn_tanh_cell": rnnTanh.step, "rnn_relu_cell": rnnRelu.step,
}

// memory records that a storage went into a cell as its state.
type memory struct {
	name string
	next *storage // what the cell gave in its place
}

// stack converts (input, state, weights, has_biases, layers, dropout, train, bidirectional, batch_first).
func (k cell) stack(c *call) any {
	x, states, weights := c.tensor(0), k.readStates(c), c.tensors(2)
	perPass := 2 // weights
	if c.flag(3, "") {
		perPass = 4 // with biases
	}
	layers := c.integer(4, "", 1)
	ways := 1
	if c.flag(7, "") {
		ways = 2
	}
	if layers < 1 || layers > len(weights) || len(weights) != perPass*layers*ways {
		c.refuse("a projection")
	}
	batchFirst := c.flag(8, "")
	if batchFirst {
		x = x.transpose(0, 1)
	}

	finals := make([][]*tensor, len(states))
	for layer, own := range slices.Collect(slices.Chunk(weights, perPass*ways)) {
		var initial []*tensor
		for _, state := range states {
			if len(state.shape) != 3 || state.shape[0] != layers*ways {
				mismatchf("a recurrent layer of %d passes gets a state of shape %v", layers*ways, state.shape)
			}
			initial = append(initial, state.narrow(0, layer*ways, ways))
		}
		outputs := k.layer(c.run, x, initial, slices.Collect(slices.Chunk(own, perPass)))
		x = c.reshape(outputs[0].transpose(1, 2), x.shape[0], x.shape[1], -1)
		for i := range finals {
			finals[i] = append(finals[i], outputs[1+i])
		}
	}
	if batchFirst {
		x = x.transpose(0, 1)
	}
	results := []any{x}
	for i, parts := range finals {
		results = append(results, k.remember(c.run, i, states[i], c.concat(0, parts...)))
	}
	return tuple{items: results}
}

// step converts (input, state, w_ih, w_hh, b_ih, b_hh).
func (k cell) step(c *call) any {
	states, weights := k.readStates(c), []*tensor{c.tensor(2), c.tensor(3)}
	if c.arg(4, "") != nil || c.arg(5, "") != nil {
		weights = append(weights, c.tensor(4), c.tensor(5))
	}
	var initial []*tensor
	for _, state := range states {
		initial = append(initial, state.unsqueeze(0))
	}
	var results []any
	for i, final := range k.layer(c.run, c.tensor(0).unsqueeze(0), initial, [][]*tensor{weights})[1:] {
		results = append(results, k.remember(c.run, i, states[i], final.at(0, 0)))
	}
	if len(results) == 1 {
		return results[0]
	}
	return tuple{items: results}
}

func (k cell) readStates(c *call) []*tensor {
	if len(k.states) == 1 {
		return []*tensor{c.tensor(1)}
	}
	states := c.tensors(1)
	if len(states) != len(k.states) {
		mismatchf("an LSTM gets %d states", len(states))
	}
	return states
}

func (k cell) remember(r *run, i int, state, next *tensor) *tensor {
	r.memories[state.origin()] = memory{k.states[i], next.origin()}
	return next
}

// layer adds one node. x is [time, batch, features] and each state is [directions, batch, hidden].
// It returns the sequence, as [time, directions, batch, hidden], and then the final states.
func (k cell) layer(r *run, x *tensor, states []*tensor, passes [][]*tensor) []*tensor {
	if len(x.shape) != 3 || len(passes[0][0].shape) != 2 || len(passes[0][1].shape) != 2 {
		mismatchf("a recurrent layer gets %v, where [time, batch, features] was expected", x.shape)
	}
	features, hidden := passes[0][0].shape[1], passes[0][1].shape[1]
	if x.shape[2] != features {
		mismatchf("a recurrent layer takes %d values and gets %d", features, x.shape[2])
	}
	shape := []int{len(passes), x.shape[1], hidden}
	for _, state := range states {
		if !slices.Equal(state.shape, shape) {
			mismatchf("a recurrent layer takes a state of shape %v and gets %v", shape, state.shape)
		}
	}

	from := slices.Concat([]*tensor{x}, states)
	outputs := []*tensor{r.computed(floats, append([]int{x.shape[0]}, shape...), from...)}
	for range states {
		outputs = append(outputs, r.computed(floats, shape, from...))
	}
	if r.graph == nil {
		return outputs
	}

	weights := k.weights(r, passes, features, hidden)
	inputs := []string{r.valueName(x), r.valueName(weights[0]), r.valueName(weights[1]), r.valueName(weights[2]), ""}
	for _, state := range states {
		inputs = append(inputs, r.valueName(state))
	}
	var names []string
	for _, out := range outputs {
		out.storage.first.name = r.graph.Fresh(k.op)
		names = append(names, out.storage.first.name)
	}
	r.graph.Node(names[0], k.op, k.attrs(hidden, len(passes)), inputs, names...)
	return outputs
}

// weights are ONNX's W, R and B. The last is nil for a layer with no biases.
func (k cell) weights(r *run, passes [][]*tensor, features, hidden int) (stacked [3]*tensor) {
	var parts [3][]*tensor
	for _, pass := range passes {
		for i, t := range pass {
			columns := []int{features, hidden, 1, 1}[i]
			gates := r.reshape(t, len(k.gates), hidden, columns)
			part := min(i, 2) // both biases go in B
			parts[part] = append(parts[part], r.take(gates, 0, k.gates))
		}
	}
	rows := len(k.gates) * hidden
	for i, shape := range [][]int{{len(passes), rows, features}, {len(passes), rows, hidden}, {len(passes), 2 * rows}} {
		if parts[i] != nil {
			stacked[i] = r.reshape(r.concat(0, parts[i]...), shape...)
		}
	}
	return stacked
}

func (k cell) attrs(hidden, ways int) onnxwrite.Attrs {
	attrs := onnxwrite.Attrs{"hidden_size": hidden}
	if ways == 2 {
		attrs["direction"] = "bidirectional"
	}
	switch k.op {
	case "GRU":
		attrs["linear_before_reset"] = 1
	case "RNN":
		attrs["activations"] = slices.Repeat([]string{k.activation}, ways)
	}
	return attrs
}
