package parity

import (
	"math"
	"slices"
)

const (
	// minFitTicks keeps a line, with its two free numbers, from fitting by chance.
	minFitTicks = 5
	// minSpan is how many tolerances a column must span. Nearly any line fits one that spans only a few.
	minSpan = 20
	// minSquares is the sum of squares below which a column is constant but for rounding, and gives no slope.
	minSquares = 1e-14
)

// tolerance is the largest difference between values that agree.
type tolerance float64

func (t tolerance) agree(a, b float32) bool { return math.Abs(float64(a)-float64(b)) <= float64(t) }

func (t tolerance) equal(a, b []float32) bool { return slices.EqualFunc(a, b, t.agree) }

// first is the earliest value on which the two sides disagree, or nil.
func (t tolerance) first(b *block) (m *Mismatch) {
	for i, column := range b.ours {
		for tick, v := range column {
			if m != nil && tick >= m.Tick {
				break
			}
			if !t.agree(v, b.theirs[i][tick]) {
				m = &Mismatch{tick, b.name, b.elements[i], float64(b.theirs[i][tick]), printable(v)}
			}
		}
	}
	return m
}

// line is y = slope·x + shift, fitted to two columns.
type line struct {
	slope, shift float64
	worst        float64 // of what is left over
}

// form says which of a line's two numbers are free.
type form uint8

const (
	scaled form = 1 << iota
	shifted
)

// fit finds the least-squares line of the form, after taking centre from both columns.
func fit(x, y []float32, centre float32, f form) line {
	var meanX, meanY, xx, xy float64
	at := func(i int) (float64, float64) {
		return float64(x[i]) - float64(centre), float64(y[i]) - float64(centre)
	}
	if f&shifted != 0 {
		for i := range x {
			a, b := at(i)
			meanX += a / float64(len(x))
			meanY += b / float64(len(x))
		}
	}
	for i := range x {
		a, b := at(i)
		xx += (a - meanX) * (a - meanX)
		xy += (a - meanX) * (b - meanY)
	}
	l := line{slope: 1}
	if f&scaled != 0 && xx > minSquares {
		l.slope = xy / xx
	}
	l.shift = meanY - l.slope*meanX
	for i := range x {
		a, b := at(i)
		l.worst = max(l.worst, math.Abs(b-l.slope*a-l.shift))
	}
	return l
}

// varies reports whether a column moves enough for a fit to it to mean anything.
func (t tolerance) varies(column []float32) bool {
	return len(column) >= minFitTicks && float64(slices.Max(column)-slices.Min(column)) > minSpan*float64(t)
}
