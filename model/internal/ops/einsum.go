package ops

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// term is a tensor with a label for each axis. Those that an ellipsis stands for are labelled with
// the last few of unnamed.
type term struct {
	value
	labels string
}

const unnamed = "!#$%&()*+0123456" // as many as a tensor can have axes

// einsum multiplies its operands from left to right, each pair as one batch of matrices.
func einsum(c *call) value {
	c.require("equation")
	equation := strings.ReplaceAll(attr(c, "equation", ""), " ", "")
	left, result, explicit := strings.Cut(equation, "->")
	parts := strings.Split(left, ",")
	if len(parts) != len(c.in) {
		prim.Refusef("its equation %s has %d terms for %d inputs", ir.Quote(equation), len(parts), len(c.in))
	}

	spread := 0 // the most axes that an ellipsis stands for
	for i, x := range c.in {
		elided := x.Rank() + len("...") - len(parts[i])
		if strings.Contains(parts[i], "...") {
			spread = max(spread, elided)
		}
		parts[i] = spell(parts[i], elided)
		if len(parts[i]) != x.Rank() {
			prim.Refusef("its equation %s does not fit its input of %v", ir.Quote(equation), x.Shape)
		}
	}

	all := strings.Join(parts, "")
	if !explicit {
		once := []byte(keep(all, func(l rune) bool { return l >= 'A' && strings.Count(all, string(l)) == 1 }))
		slices.Sort(once)
		result = "..." + string(once)
	}
	result = spell(result, spread)
	if among(result, all) != result {
		prim.Refusef("the result of its equation %s has a label twice, or one that no input has", ir.Quote(equation))
	}

	y := term{c.in[0], parts[0]}
	for i := 1; i < len(parts); i++ {
		y = c.contract(y, term{c.in[i], parts[i]}, result+strings.Join(parts[i+1:], ""))
	}
	return c.arranged(y, result).value
}

// spell replaces an ellipsis by n labels.
func spell(labels string, n int) string {
	notLetter := func(l rune) bool { return (l < 'a' || l > 'z') && (l < 'A' || l > 'Z') }
	if strings.ContainsFunc(strings.Replace(labels, "...", "", 1), notLetter) {
		prim.Refusef("%s in its equation must be letters, with at most one ellipsis", ir.Quote(labels))
	}
	return strings.Replace(labels, "...", unnamed[len(unnamed)-min(max(n, 0), len(unnamed)):], 1)
}

// keep is the labels that pass a test, each once.
func keep(labels string, test func(rune) bool) (kept string) {
	for _, l := range labels {
		if !strings.ContainsRune(kept, l) && test(l) {
			kept += string(l)
		}
	}
	return kept
}

func among(labels, others string) string {
	return keep(labels, func(l rune) bool { return strings.ContainsRune(others, l) })
}

func without(labels, others string) string {
	return keep(labels, func(l rune) bool { return !strings.ContainsRune(others, l) })
}

// arranged has the given axes of t in that order. It sums over the others, and takes the diagonal
// of two with one label.
func (c *call) arranged(t term, labels string) term {
	order := without(t.labels, labels) + labels
	shape, strides := make(ir.Shape, len(order)), make([]int, len(order))
	for axis, stride := range t.Shape.Strides() {
		to := strings.IndexByte(order, t.labels[axis])
		if t.Shape[strings.IndexByte(t.labels, t.labels[axis])] != t.Shape[axis] {
			prim.Refusef("axes of %v that differ in size have one label", t.Shape)
		}
		shape[to] = t.Shape[axis]
		strides[to] += stride
	}
	summed := len(order) - len(labels)
	return term{c.sum(c.Strided(t.value, 0, shape, strides), upTo(summed)).Reshape(shape[summed:]...), labels}
}

// contract multiplies two terms, and keeps the axes whose labels are needed later.
func (c *call) contract(a, b term, later string) term {
	shared := among(a.labels, b.labels)
	batch, inner := among(shared, later), without(shared, later)
	down, across := without(among(a.labels, later), shared), without(among(b.labels, later), shared)
	x := c.arranged(a, batch+down+inner).value
	w := c.arranged(b, batch+inner+across).value

	// Each becomes a batch of matrices: x of m × k, and w of k × wide.
	n := len(batch)
	m := x.Shape[n:][:len(down)]
	k := prim.Broadcast(x.Shape[n+len(down):], w.Shape[n:][:len(inner)])
	wide := w.Shape[n+len(inner):]
	matrices := func(v value, rows, columns ir.Shape) value {
		expanded := c.Expand(v, slices.Concat(v.Shape[:n], rows, columns))
		return expanded.Reshape(slices.Concat(v.Shape[:n], ir.Shape{rows.Len(), columns.Len()})...)
	}
	x = matrices(x, m, k)
	w = matrices(w, k, wide)
	y := c.matMul(x, w)
	return term{y.Reshape(slices.Concat(y.Shape[:n], m, wide)...), batch + down + across}
}
