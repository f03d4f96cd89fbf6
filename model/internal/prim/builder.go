package prim

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/model/internal/ir"
)

// A Refusal unwinds the building of a program. It lets an operator be written as plain expressions.
type Refusal struct{ Err error }

// Refusef gives up on the model.
func Refusef(format string, args ...any) { panic(Refusal{fmt.Errorf(format, args...)}) }

// Builder appends steps to a program. A step whose operands are all known is run on the spot.
// Its methods refuse what is impossible or over a limit.
type Builder struct {
	Program
	layers     map[layerKey]*Layer
	layerBytes *int64 // the size of all those layers, which each of them can see
	transposed map[*Buffer]bool
	makers     map[*Buffer]*Step
	// What is left of each budget. They keep the time and memory of a load in proportion to the file.
	foldWork, foldBytes, packBytes int64
	moves                          moveBudget
}

// NewBuilder starts a program whose file holds so many constant values.
func NewBuilder(constants int64) *Builder {
	return &Builder{
		layers:     map[layerKey]*Layer{},
		layerBytes: new(int64),
		transposed: map[*Buffer]bool{},
		makers:     map[*Buffer]*Step{},
		foldWork:   64<<20 + 4*moveCost*constants,
		foldBytes:  min(32<<20+16*constants, ir.MaxWorkBytes),
		packBytes:  ir.MaxWeightBytes + ir.MaxGraphBytes,
		moves:      moveBudget{pieces: 16<<20 + constants, runs: ir.MaxWorkBytes / RunBytes},
	}
}

// Begin says whose steps come next.
func (b *Builder) Begin(node string) { b.Nodes = append(b.Nodes, node) }

// Input adds an input to the program.
func (b *Builder) Input(t ir.Type, shape ir.Shape) Value {
	v := Value{(&Buffer{Len: checked(shape)}).Whole(), t, shape}
	b.Inputs = append(b.Inputs, v)
	return v
}

func checked(shape ir.Shape) int {
	if err := shape.Check(); err != nil {
		panic(Refusal{err})
	}
	return shape.Len()
}

// Constant is a known value, which keeps data.
func Constant(t ir.Type, shape ir.Shape, data []float32) Value {
	return Value{(&Buffer{Len: checked(shape), Constant: true, Data: data}).Whole(), t, shape}
}

// Scalar is a known value of no axes.
func Scalar(t ir.Type, x float32) Value { return Constant(t, nil, []float32{x}) }

// Table is a known value whose i-th element is at(i).
func (b *Builder) Table(t ir.Type, shape ir.Shape, at func(i int) float32) Value {
	n := checked(shape)
	b.Spend(n)
	data := make([]float32, n)
	for i := range data {
		data[i] = at(i)
	}
	return Constant(t, shape, data)
}

// Spend accounts for n values that have to be gone through at load.
func (b *Builder) Spend(n int) {
	if !b.mayFold(int64(n)*moveCost, n) {
		Refusef("%d more constant values are over the size limit on what is computed at load", n)
	}
}

// mayFold takes work, and the memory of n values, from the budgets of the load if they have that much left.
func (b *Builder) mayFold(work int64, n int) bool {
	if work > b.foldWork || 4*int64(n) > b.foldBytes {
		return false
	}
	b.foldWork -= work
	b.foldBytes -= 4 * int64(n)
	return true
}

// emit runs op now if its operands are known and the budgets allow it, and otherwise adds it as a step.
func (b *Builder) emit(op Op, t ir.Type, shape ir.Shape, in ...Span) Value {
	n := checked(shape)
	if n == 0 {
		return Constant(t, shape, nil)
	}
	allKnown := !slices.ContainsFunc(in, func(s Span) bool { return !s.Known() })
	if allKnown && b.mayFold(op.Cost(n)+stepCost, n) {
		data, operands := make([]float32, n), make([][]float32, len(in))
		for i, s := range in {
			operands[i] = s.Data()
		}
		op.Bind(data, operands)()
		return Constant(t, shape, data)
	}
	return b.step(op, t, shape, in...)
}

// step leaves op to run time.
func (b *Builder) step(op Op, t ir.Type, shape ir.Shape, in ...Span) Value {
	if len(b.Steps) == ir.MaxSteps {
		Refusef("the model is over the limit of %d steps; feed a recurrent network fewer time steps at once",
			ir.MaxSteps)
	}
	s := &Step{Op: op, In: in, Out: &Buffer{Len: shape.Len()}, Node: len(b.Nodes) - 1}
	b.Steps = append(b.Steps, s)
	b.makers[s.Out] = s
	b.noteTranspose(s)
	return Value{s.Out.Whole(), t, shape}
}

// Within records that v, the result of the last step, lies between lo and hi unless it is NaN.
// Range analysis needs that where it rests on how operands relate, as in x - max(x).
func (b *Builder) Within(v Value, lo, hi float32) Value {
	if n := len(b.Steps); n > 0 && b.Steps[n-1].Out == v.Buf && b.Steps[n-1].Node == len(b.Nodes)-1 {
		b.Steps[n-1].Within = &Interval{lo, hi}
	}
	return v
}

// Reshape is the same values in another shape.
func (v Value) Reshape(shape ...int) Value {
	if checked(shape) != v.Len {
		Refusef("cannot reshape the %d values of %v to %v", v.Len, v.Shape, ir.Shape(shape))
	}
	v.Shape = shape
	return v
}

// Costs, in multiply-adds of a vector kernel.
const (
	moveCost   = 4
	scalarCost = 32
	stepCost   = 256
)
