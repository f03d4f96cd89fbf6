package plan

import (
	"slices"

	"github.com/trotrt/trot/model/internal/prim"
)

// sinkTranspose does an elementwise step before the transposes that feed it. Convolutions work
// with channels last, and so the transposes between two of them meet and cancel.
func (r *rewriter) sinkTranspose(s *prim.Step) {
	if !elementwise(s.Op) {
		return
	}
	var common prim.Transpose
	var constants []int
	in := slices.Clone(s.In)
	for i, x := range in {
		before := r.source(x)
		t, ok := before.Op.(prim.Transpose)
		switch {
		case x.Len == 1:
		case x.Known() && x.Len < r.pieces:
			constants = append(constants, i)
		case !ok || common.Rows != 0 && t != common:
			return
		default:
			common = t
			in[i] = before.In[0]
		}
	}
	if common.Rows == 0 {
		return
	}
	for _, i := range constants {
		turned := &prim.Buffer{Len: in[i].Len, Constant: true, Data: make([]float32, in[i].Len)}
		common.Inverse().Bind(turned.Data, [][]float32{in[i].Data()})()
		in[i] = turned.Whole()
		r.pieces -= turned.Len
	}
	early := &prim.Step{Op: s.Op, In: in, Out: &prim.Buffer{Len: s.Out.Len}, Node: s.Node}
	r.fuse(early)
	r.keep(early)
	s.Op, s.In = common, []prim.Span{early.Out.Whole()}
}
