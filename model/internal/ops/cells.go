package ops

import (
	"github.com/trotrt/trot/model/internal/prim"
)

// gate is f of x, once x is within the operator's clip.
func (d *direction) gate(f int, x value) value {
	if limit := d.float("clip", prim.Inf); limit != prim.Inf {
		x = d.Map(clipping(-limit, limit), x)
	}
	return d.f[f](x)
}

// part is n gates of v along an axis, beginning with the gate from.
func (d *direction) part(v value, axis, from, n int) value {
	return d.Narrow(v, axis, from*d.hidden, n*d.hidden)
}

// fused computes the first n gates from x and h together, as one product.
func (d *direction) fused(n int) func(x, h value) value {
	weights := d.Concat(1, d.part(d.w, 0, 0, n), d.part(d.r, 0, 0, n))
	bias := d.add(d.part(d.wBias, 0, 0, n), d.part(d.rBias, 0, 0, n))
	return func(x, h value) value { return d.Linear(d.Concat(1, x, h), weights, bias, true) }
}

func rnn(d *direction) advance {
	sum := d.fused(1)
	return func(x value, state []value) []value { return []value{d.gate(0, sum(x, state[0]))} }
}

// gru has the gates update, reset and candidate, in that order.
func gru(d *direction) advance {
	sums := d.fused(2)
	resetLast := d.flag("linear_before_reset")
	if !resetLast && d.g.FromPyTorch() && d.index == 0 {
		d.warnf("has linear_before_reset 0, which PyTorch's GRU never computes, so the export differs from " +
			"the trained network; export it with dynamo=False, as examples/export/export.py does")
	}
	candidate := func(x, w, bias value) value { return d.Linear(x, d.part(w, 0, 2, 1), d.part(bias, 0, 2, 1), true) }
	return func(x value, state []value) []value {
		h := state[0]
		gates := d.gate(0, sums(x, h))
		update, reset := d.part(gates, 1, 0, 1), d.part(gates, 1, 1, 1)
		var memory value
		if resetLast {
			memory = d.mul(reset, candidate(h, d.r, d.rBias))
		} else {
			memory = candidate(d.mul(reset, h), d.r, d.rBias)
		}
		fresh := d.gate(1, d.add(candidate(x, d.w, d.wBias), memory))
		return []value{d.add(d.mul(fresh, d.sub(number(1), update)), d.mul(update, h))}
	}
}

// lstm has the gates input, output, forget and candidate, in that order.
func lstm(d *direction) advance {
	const input, output, forget, candidate = 0, 1, 2, 3
	fused := d.fused(4)
	coupled := d.flag("input_forget")
	peepholes := d.optional(inPeepholes)
	return func(x value, state []value) []value {
		sums, c := fused(x, state[0]), state[1]
		gate := func(g int) value {
			peek := d.mul(c, d.part(d.plane(peepholes, d.index), 0, g, 1))
			return d.gate(0, d.add(d.part(sums, 1, g, 1), peek))
		}
		if !peepholes.Given() {
			all := d.gate(0, d.part(sums, 1, input, 3))
			gate = func(g int) value { return d.part(all, 1, g, 1) }
		}
		take, keep := gate(input), gate(forget)
		if coupled {
			keep = d.sub(number(1), take)
		}
		c = d.add(d.mul(keep, c), d.mul(take, d.gate(1, d.part(sums, 1, candidate, 1))))
		return []value{d.mul(gate(output), d.f[2](c)), c}
	}
}
