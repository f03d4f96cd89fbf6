package plan

import (
	"github.com/trotrt/trot/model/internal/prim"
)

const (
	maxRuns   = 256     // of a move that is looked through, or that results
	maxPieces = 4 << 20 // runs looked at and constants copied in all, which bounds the optimiser's time
)

// composeMoves makes a move read from where the moves before it do. A history that is sliced,
// reshaped, gathered and joined again then takes one step, or none.
func (r *rewriter) composeMoves(s *prim.Step, move prim.Move) {
	var m prim.Mover
	budget := len(move.Runs) // the result may have as many runs as the moves that it replaces
	for _, in := range s.In {
		budget += len(r.runsOf(in.Buf))
	}
	if len(move.Runs) > maxRuns {
		return
	}
	for _, run := range move.Runs {
		in := s.In[run.In]
		from, n, stride := int(run.From), int(run.N), int(run.Stride)
		if r.runsOf(in.Buf) == nil {
			m.Add(in, from, n, stride)
			continue
		}
		for n > 0 {
			if r.pieces < 0 || len(m.Runs) > min(budget, maxRuns) {
				return
			}
			taken := r.through(&m, r.maker[in.Buf], in.Off+from, n, stride)
			from, n = from+taken*stride, n-taken
		}
	}
	if span, ok := m.View(); ok {
		r.alias[s.Out] = span
	}
	s.Op, s.In = m.Move, m.In
}

// runsOf is the runs of the small move that makes b, if one does.
func (r *rewriter) runsOf(b *prim.Buffer) []prim.Run {
	if s := r.maker[b]; s != nil {
		if move, ok := s.Op.(prim.Move); ok && len(move.Runs) <= maxRuns {
			return move.Runs
		}
	}
	return nil
}

// through adds to m as many of n results of the move before, from at on and stride apart,
// as lie in one of its runs. It returns how many those are.
func (r *rewriter) through(m *prim.Mover, before *prim.Step, at, n, stride int) int {
	runs := r.runsOf(before.Out)
	for ; at >= int(runs[0].N); runs = runs[1:] {
		at -= int(runs[0].N)
		r.pieces--
	}
	r.pieces--
	run := runs[0]
	switch {
	case stride > 0:
		n = min(n, (int(run.N)-1-at)/stride+1)
	case stride < 0:
		n = min(n, at/-stride+1)
	}
	m.Add(before.In[run.In], int(run.From)+at*int(run.Stride), n, stride*int(run.Stride))
	return n
}
