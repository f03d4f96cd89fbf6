package plan

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/model/internal/prim"
)

// Failure is an input on which an output is not finite.
type Failure struct {
	Node, Kind string
	Inputs     [][]float32
}

// The search is bounded by work and not by time, so that its verdict is the same on every machine.
const (
	searchWork          = 8 << 30 // multiply-adds
	fewTries, manyTries = 24, 12_000
	traceCost           = 32 // of looking at one value
)

// Search looks for inputs within their intervals that confirm a doubt. It tries ordinary ones
// first, so that the one that it finds says how much the fault matters. It may return nil.
func Search(p *Plan, inputs [][]prim.Interval, doubt Doubt) *Failure {
	arena := make([]float32, p.Size)
	s := search{
		Tracer: NewTracer(p, arena),
		doubt:  doubt,
		limits: slices.Concat(inputs...),
		random: rand.NewPCG(1, 2),
	}
	work := p.Cost() + traceCost*int64(len(s.limits)+1)
	for _, step := range p.Steps {
		work += traceCost * int64(step.Out.Len)
	}
	tries := int(max(fewTries, min(searchWork/work, manyTries)))
	s.x = make([]float32, len(s.limits))

	// The guesses take about a quarter of the tries, and each of the three aims another.
	for _, g := range s.guesses() {
		for range 1 + g.repeats*tries/1000 {
			for i, limit := range s.limits {
				s.x[i] = g.value(limit)
			}
			s.try(nil)
			if s.node != "" {
				return s.failure(g.kind)
			}
		}
	}
	for _, aim := range aims {
		s.climb(aim, tries/4)
		if s.node != "" {
			return s.failure("an input found by search")
		}
	}
	return nil
}

type search struct {
	*Tracer
	doubt  Doubt
	limits []prim.Interval // of all inputs, end to end
	x      []float32
	random *rand.PCG
	node   string // at fault in the last try
}

type guess struct {
	kind    string
	repeats int // in a thousand tries
	value   func(limit prim.Interval) float32
}

func (s *search) guesses() []guess {
	always := func(x float32) func(prim.Interval) float32 { return func(prim.Interval) float32 { return x } }
	within := func(size float32) func(prim.Interval) float32 {
		return func(limit prim.Interval) float32 { return s.between(prim.Interval{Lo: -size, Hi: size}.Clamp(limit)) }
	}
	return []guess{
		{"an input of zeros", 0, always(0)},
		{"a random input within ±1", 40, within(1)},
		{"an input of ones", 0, always(1)},
		{"an input of minus ones", 0, always(-1)},
		{"a random input within ±10", 40, within(10)},
		{"a random input within range", 80, s.between},
		{"every input at its lowest", 0, always(-prim.Inf)},
		{"every input at its highest", 0, always(prim.Inf)},
		{"inputs at the ends of their ranges", 80, s.end},
	}
}

func (s *search) below(n int) int { return int(s.random.Uint64() % uint64(n)) }

func (s *search) between(limit prim.Interval) float32 {
	t := float32(s.below(1<<24)) / (1 << 24)
	return float32(limit.Lo*(1-t)) + float32(limit.Hi*t)
}

func (s *search) end(limit prim.Interval) float32 { return [2]float32{limit.Lo, limit.Hi}[s.below(2)] }

// try runs the model on x, brought within its limits, and scores the operands of the doubted step.
func (s *search) try(aim func(float32) float32) (score float32) {
	at := 0
	for _, v := range s.plan.Inputs {
		in := s.plan.Slice(s.arena, v.Span)
		for i := range in {
			s.x[at] = fmath.Clamp(s.x[at], s.limits[at].Lo, s.limits[at].Hi)
			in[i] = s.x[at]
			if !v.Type.IsFloat() {
				in[i] = float32(math.RoundToEven(float64(in[i])))
			}
			at++
		}
	}
	score = -prim.Inf
	s.node = s.trace(func(step int) {
		if step != s.doubt.step || aim == nil {
			return
		}
		// The operand that can do harm is the last that varies: a divisor, or an exponent.
		for _, in := range slices.Backward(s.plan.Steps[step].In) {
			if !in.Known() {
				for _, v := range s.plan.Slice(s.arena, in) {
					score = max(score, aim(v))
				}
				return
			}
		}
	})
	return score
}

// aims are the ways to make a step fail: an operand that is large, negative or zero.
var aims = []func(float32) float32{
	func(v float32) float32 { return v },
	func(v float32) float32 { return -v },
	func(v float32) float32 { return -fmath.Abs(v) },
}

// climb keeps each random change to the input that does not lower the score.
func (s *search) climb(aim func(float32) float32, tries int) {
	if len(s.x) == 0 {
		return
	}
	clear(s.x)
	top := s.try(aim)
	best := slices.Clone(s.x)
	for ; tries > 0 && s.node == ""; tries-- {
		for range 1 + s.below(1+len(s.x)/64) {
			i := s.below(len(s.x))
			if s.below(2) == 0 {
				s.x[i] = s.end(s.limits[i])
			} else { // a step of any size, to close in on a zero
				reach := (float32(s.limits[i].Hi/2) - float32(s.limits[i].Lo/2)) / float32(uint32(1)<<s.below(32))
				s.x[i] += s.between(prim.Interval{Lo: -reach, Hi: reach})
			}
		}
		if score := s.try(aim); score >= top {
			top = score
			copy(best, s.x)
		} else {
			copy(s.x, best)
		}
	}
}

func (s *search) failure(kind string) *Failure {
	f := &Failure{Node: s.node, Kind: kind}
	for _, v := range s.plan.Inputs {
		f.Inputs = append(f.Inputs, slices.Clone(s.plan.Slice(s.arena, v.Span)))
	}
	return f
}
