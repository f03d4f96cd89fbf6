package torchscript

import (
	"fmt"

	"github.com/trotrt/trot/internal/safetext"
)

// docs/models.md states these limits.
const (
	maxTextBytes = 4 << 20    // of each pickle, and of all the code; an LSTM's code has 10 kB
	maxValues    = 64 << 20   // of a tensor, and of all the weights: the engine's 256 MiB
	maxAxes      = 16         // the engine's
	maxNodes     = 20_000     // the engine's
	maxDepth     = 500        // of calls, blocks and expressions together; a nested module takes about 4
	maxSteps     = 1_000_000  // statements and expressions in one call of forward; an LSTM takes 500
	maxSearch    = 20_000_000 // and in all the calls that look for the input's shape
	maxWidth     = 16_384     // the widest input that is looked for; the widest that we know of has 2,102
	maxStates    = 64         // tensors of recurrent state, and other results of forward; two LSTMs have 4
	// valuesPerStep prices work on tensors in steps, so that one call may go through the most weights twice.
	valuesPerStep = 2 * maxValues / maxSteps
	// placePrice is how many values' worth it costs to move one by itself, as in a transposition.
	placePrice = 4
)

// failure ends the reading of a file. It travels as a panic, since almost every line can fail, and catch ends it.
type failure struct {
	error
	// mismatch says that the code does not work on this input, though it might on one of another shape.
	mismatch bool
}

const useExport = "\n  try examples/export/export.py, which converts with PyTorch"

// refusef is for sound code that cannot be converted.
func refusef(format string, args ...any) {
	panic(failure{error: safetext.Errorf(format+useExport, args...)})
}

// mismatchf is for code on which PyTorch would raise an exception too.
func mismatchf(format string, args ...any) { panic(failure{safetext.Errorf(format, args...), true}) }

func damagedf(format string, args ...any) {
	panic(failure{error: safetext.Errorf("the file is damaged: "+format, args...)})
}

func overLimit(limit int, what string) {
	panic(failure{error: fmt.Errorf("the model is over the limit of %d %s", limit, what)})
}

// catch returns the failure that ends work, or nil.
func catch(work func()) (failed *failure) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case failure:
			failed = &cause
		default:
			panic(cause)
		}
	}()
	work()
	return nil
}

// budget bounds one piece of work.
type budget struct{ steps, depth int }

func (b *budget) spend(steps int) {
	if steps > maxSteps-b.steps {
		overLimit(maxSteps, "steps of work")
	}
	b.steps += max(0, steps)
}

func (b *budget) spendValues(n int) { b.spend(1 + n/valuesPerStep) }

// enter counts a step and a level of nesting, which leave ends.
func (b *budget) enter() {
	b.spend(1)
	b.depth++
	if b.depth > maxDepth {
		overLimit(maxDepth, "levels of nesting")
	}
}

func (b *budget) leave() { b.depth-- }
