package ops

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

var recurrent = map[string]operator{
	"RNN":  {least: 3, most: 6, lower: rnnCell.unroll},
	"GRU":  {least: 3, most: 6, lower: gruCell.unroll},
	"LSTM": {least: 3, most: 8, lower: lstmCell.unroll},
}

var (
	rnnCell  = cell{gates: 1, states: 1, functions: []string{"Tanh"}, prepare: rnn}
	gruCell  = cell{gates: 3, states: 1, functions: []string{"Sigmoid", "Tanh"}, prepare: gru}
	lstmCell = cell{gates: 4, states: 2, functions: []string{"Sigmoid", "Tanh", "Tanh"}, prepare: lstm}
)

// The inputs of the three operators.
const (
	inX = iota
	inW
	inR
	inBias
	inLengths
	inState // and the next, for an LSTM
	_
	inPeepholes
)

// cell is a kind of recurrent layer.
type cell struct {
	gates, states int
	functions     []string
	prepare       func(*direction) advance
}

// advance takes one time step, from x [batch, input] and states that are [batch, hidden].
type advance func(x value, state []value) []value

// direction is the weights for one pass over the sequence.
type direction struct {
	*call
	index, hidden      int
	w, r, wBias, rBias value
	f                  []func(value) value
}

// unroll writes out each time step, since the length of the sequence is known.
func (k cell) unroll(c *call) value {
	backward := []bool{false} // for each pass
	switch c.choice("direction", "forward", "reverse", "bidirectional") {
	case "reverse":
		backward = []bool{true}
	case "bidirectional":
		backward = []bool{false, true}
	}
	ways := len(backward)
	batchFirst := c.flag("layout")
	swap := func(v value) value {
		if batchFirst {
			return c.Permute(v, 1, 0, 2)
		}
		return v
	}
	if c.in[inX].Rank() != 3 || c.in[inX].Len == 0 {
		prim.Refusef("its input is %v, where [time, batch, features] was expected\n"+
			"  give the observation a time axis before exporting, as with obs.unsqueeze(0)", c.in[inX].Shape)
	}
	x := swap(c.in[inX])
	batch, hidden := x.Shape[1], k.check(c, x, ways)
	functions := c.cellFunctions(k.functions, ways)

	var sequences []value
	finals := make([][]value, k.states)
	for way := range ways {
		var state []value
		for s := range k.states {
			initial := c.optional(inState + s)
			if !initial.Given() {
				state = append(state, c.Expand(prim.Scalar(x.Type, 0), ir.Shape{batch, hidden}))
				continue
			}
			if batchFirst {
				wantShape("initial state, [batch, directions, hidden],", initial, batch, ways, hidden)
			} else {
				wantShape("initial state, [directions, batch, hidden],", initial, ways, batch, hidden)
			}
			state = append(state, c.plane(swap(initial), way))
		}
		next := k.prepare(k.direction(c, way, functions[way*len(k.functions):]))
		sequence, final := c.sweep(x, state, next, backward[way])
		c.noteMemory(x.Shape[0], state, final[0])
		sequences = append(sequences, sequence)
		for s, v := range final {
			finals[s] = append(finals[s], v.Reshape(1, batch, hidden))
		}
	}

	for _, parts := range finals {
		c.also = append(c.also, swap(c.Concat(0, parts...)))
	}
	if batchFirst {
		return c.Permute(c.Concat(1, sequences...), 2, 0, 1, 3)
	}
	return c.Concat(1, sequences...)
}

func (k cell) check(c *call, x value, ways int) (hidden int) {
	w, r := c.in[inW], c.in[inR]
	wantRank("weight W", w, 3, 3)
	wantRank("weight R", r, 3, 3)
	hidden = c.integer("hidden_size", r.Shape[2])
	if hidden < 1 || hidden > ir.MaxExact {
		prim.Refusef("its hidden_size is %d", hidden)
	}
	if w.Shape[2] != x.Shape[2] {
		prim.Refusef("takes %d values and gets %d: its input is %v", w.Shape[2], x.Shape[2], c.in[inX].Shape)
	}
	wantShape("weight W", w, ways, k.gates*hidden, x.Shape[2])
	wantShape("weight R", r, ways, k.gates*hidden, hidden)
	wantShape("bias", c.optional(inBias), ways, 2*k.gates*hidden)
	wantShape("sequence_lens", c.optional(inLengths), x.Shape[1])
	wantShape("peephole weight", c.optional(inPeepholes), ways, 3*hidden)
	return hidden
}

// plane is v[i].
func (c *call) plane(v value, i int) value { return c.Narrow(v, 0, i, 1).Reshape(v.Shape[1:]...) }

func (k cell) direction(c *call, way int, functions []func(value) value) *direction {
	d := &direction{call: c, index: way, w: c.plane(c.in[inW], way), r: c.plane(c.in[inR], way), f: functions}
	d.hidden = d.r.Shape[1]
	n := k.gates * d.hidden
	bias := c.Expand(number(0), ir.Shape{2 * n})
	if given := c.optional(inBias); given.Given() {
		bias = c.plane(given, way)
	}
	d.wBias, d.rBias = c.Narrow(bias, 0, 0, n), c.Narrow(bias, 0, n, n)
	return d
}

// sweep returns every hidden state as [time, 1, batch, hidden], and the last of each state.
func (c *call) sweep(x value, state []value, next advance, backward bool) (value, []value) {
	steps, batch, lengths := x.Shape[0], x.Shape[1], c.optional(inLengths)
	if steps > ir.MaxSteps {
		prim.Refusef("a sequence of %d is over the limit of %d steps", steps, ir.MaxSteps)
	}
	c.Spend(lengths.Len)
	cut := lengths.Given() && (!lengths.Known() || slices.Min(lengths.Data()) < float32(steps))
	all := make([]value, steps)
	for t := range steps {
		if backward {
			t = steps - 1 - t
		}
		after := next(c.plane(x, t), state)
		h := after[0]
		if cut { // past the end of its sequence, a row keeps its state and gives zeros
			running := c.Zip(relation(less), number(float32(t)), lengths.Reshape(batch, 1))
			h = c.Where(running, h, number(0))
			for s := range after {
				after[s] = c.Where(running, after[s], state[s])
			}
		}
		all[t] = h.Reshape(1, 1, batch, h.Shape[1])
		state = after
	}
	return c.Concat(0, all...), state
}

// cellFunctions makes the activations of every direction, out of the operators of the same names.
func (c *call) cellFunctions(usual []string, ways int) (functions []func(value) value) {
	names := attr(c, "activations", slices.Repeat(usual, ways))
	if len(names) < len(usual)*ways {
		prim.Refusef("has %d activations, where %d were expected", len(names), len(usual)*ways)
	}
	// Each activation takes the next of these values for each parameter that it has.
	queues := map[string][]float32{
		"alpha": attr[[]float32](c, "activation_alpha", nil),
		"beta":  attr[[]float32](c, "activation_beta", nil),
	}
	parameters := map[string][]string{
		"Relu": nil, "Tanh": nil, "Sigmoid": nil, "Softsign": nil, "Softplus": nil,
		"LeakyRelu": {"alpha"}, "Elu": {"alpha"}, "HardSigmoid": {"alpha", "beta"},
	}
	for _, name := range names[:len(usual)*ways] {
		for known := range parameters {
			if strings.EqualFold(name, known) { // as ONNX Runtime allows
				name = known
			}
		}
		takes, ok := parameters[name]
		if !ok {
			prim.Refusef("its activation %s is not supported", ir.Quote(name))
		}
		node := &ir.Node{Attrs: map[string]any{}}
		for _, p := range takes {
			if q := queues[p]; len(q) > 0 {
				node.Attrs[p], queues[p] = q[0], q[1:]
			}
		}
		functions = append(functions, func(x value) value {
			return activations[name].lower(&call{lowering: c.lowering, node: node, in: []value{x}})
		})
	}
	return functions
}
