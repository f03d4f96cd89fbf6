package plan

import (
	"slices"

	"github.com/trotrt/trot/model/internal/kernel"
	"github.com/trotrt/trot/model/internal/prim"
)

// Optimise returns a faster program that gives the same bits. It leaves p as it is.
func Optimise(p prim.Program) prim.Program {
	r := rewriter{maker: map[*prim.Buffer]*prim.Step{}, alias: map[*prim.Buffer]prim.Span{}, pieces: maxPieces}
	for _, old := range p.Steps {
		s := &prim.Step{Op: old.Op, Out: old.Out, Node: old.Node}
		for _, in := range old.In {
			s.In = append(s.In, r.resolve(in))
		}
		r.add(s)
	}
	p.Steps, p.Outputs = r.steps, slices.Clone(p.Outputs)
	for i := range p.Outputs {
		p.Outputs[i].Span = r.resolve(p.Outputs[i].Span)
	}
	return fuseProducts(p.Pruned())
}

// rewriter replaces a step by looking through the steps that feed it. Those stay, until pruning
// finds that nothing else reads them.
type rewriter struct {
	steps  []*prim.Step
	maker  map[*prim.Buffer]*prim.Step
	alias  map[*prim.Buffer]prim.Span // of buffers that need no step
	pieces int                        // what is left of maxPieces
}

func (r *rewriter) resolve(s prim.Span) prim.Span {
	if to, ok := r.alias[s.Buf]; ok {
		return prim.Span{Buf: to.Buf, Off: to.Off + s.Off, Len: s.Len}
	}
	return s
}

// source is the step that makes exactly s, or one with no Op.
func (r *rewriter) source(s prim.Span) *prim.Step {
	if step := r.maker[s.Buf]; step != nil && s.IsWhole() {
		return step
	}
	return new(prim.Step)
}

func (r *rewriter) add(s *prim.Step) {
	switch op := s.Op.(type) {
	case prim.Move:
		r.composeMoves(s, op)
	case prim.Transpose:
		if before := r.source(s.In[0]); before.Op == prim.Op(op.Inverse()) {
			r.alias[s.Out] = before.In[0]
		}
	default:
		r.sinkTranspose(s)
		r.fuse(s)
	}
	if _, gone := r.alias[s.Out]; !gone {
		r.keep(s)
	}
}

func (r *rewriter) fuse(s *prim.Step) {
	r.fuseSwish(s)
	r.fuseNormalise(s)
}

func (r *rewriter) keep(s *prim.Step) {
	r.steps = append(r.steps, s)
	r.maker[s.Out] = s
}

// fuseSwish makes one step of x times a gate of x.
func (r *rewriter) fuseSwish(s *prim.Step) {
	if s.Op != prim.Op(prim.Mul) {
		return
	}
	for i, x := range s.In {
		gate := r.source(s.In[1-i])
		f, ok := gate.Op.(*prim.Unary)
		if !ok || gate.In[0] != x {
			continue
		}
		if swish := gated(f.Act); swish != nil {
			s.Op, s.In = swish, []prim.Span{x}
			return
		}
	}
}

// gated is x times the gate of x in one step, or nil. Range analysis needs the x at which that is lowest.
func gated(gate kernel.Activation) *prim.Unary {
	switch {
	case gate.Kind == kernel.Sigmoid:
		const lowest = -1.2784645
		return prim.Activation(kernel.Activation{Kind: kernel.Swish}, lowest)
	case gate == kernel.Activation{Kind: kernel.HardSigmoid, Alpha: 1.0 / 6, Gamma: 0.5}:
		const lowest = -1.5
		gate.Kind = kernel.HardSwish
		return prim.Activation(gate, lowest)
	}
	return nil
}

// fuseNormalise makes one step of (x - mean) / std. It leaves those out of the weights that follow: folding them in
// would lose precision where a mean is large, and would change the bits.
func (r *rewriter) fuseNormalise(s *prim.Step) {
	if s.Op != prim.Op(prim.Div) {
		return
	}
	if sub := r.source(s.In[0]); sub.Op == prim.Op(prim.Sub) && sub.In[1].Known() {
		in := []prim.Span{sub.In[0], sub.In[1], s.In[1]}
		if !slices.ContainsFunc(in, func(x prim.Span) bool { return x.Len != s.Out.Len }) {
			s.Op, s.In = prim.Normalise{}, in
		}
	}
}

func elementwise(op prim.Op) bool {
	switch op.(type) {
	case *prim.Unary, *prim.Binary, prim.Normalise:
		return true
	}
	return false
}

// fuseProducts has each product take on the bias, the activation and the padding that follow it.
func fuseProducts(p prim.Program) prim.Program {
	reads := map[*prim.Buffer]int{}
	for _, s := range p.Steps {
		for _, in := range s.In {
			reads[in.Buf]++
		}
	}
	for _, v := range p.Outputs {
		reads[v.Buf]++
	}
	var steps []*prim.Step
	for _, s := range p.Steps {
		n := len(steps)
		absorbed := n > 0 && reads[steps[n-1].Out] == 1 && absorb(steps[n-1], s)
		if !absorbed {
			steps = append(steps, s)
		}
	}
	p.Steps = steps
	return p
}

// absorb makes a product do the next step too, and reports whether it could.
func absorb(product, next *prim.Step) bool {
	i := slices.Index(next.In, product.Out.Whole())
	if i < 0 {
		return false
	}
	if conv, ok := product.Op.(prim.Convolution); ok {
		extended, ok := extend(conv, product.Out.Whole(), next)
		if ok {
			product.Op, product.Out = extended, next.Out
		}
		return ok
	}
	dense, ok := product.Op.(prim.Dense)
	if !ok || dense.Then != nil || next.Out.Len != product.Out.Len {
		return false
	}
	f, unary := next.Op.(*prim.Unary)
	switch {
	case unary:
		dense.Then = f
	case next.Op == prim.Op(prim.Add) && len(product.In) == 1:
		product.In = append(product.In, next.In[1-i])
	default:
		return false
	}
	product.Op, product.Out = dense, next.Out
	return true
}

// extend has a convolution do the next step too, which reads its result.
func extend(conv prim.Convolution, result prim.Span, next *prim.Step) (prim.Convolution, bool) {
	switch op := next.Op.(type) {
	case prim.Move:
		return conv.Bordered(op, next.In, result)
	case *prim.Unary:
		return conv.Then(op)
	}
	return conv, false
}
