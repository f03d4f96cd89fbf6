package prim

import (
	"math"
	"slices"
)

// Bordered returns a convolution that writes its results where a move would put them, if all that
// the move does is to pad them with zeros. in is the move's operands, of which result is the convolution's.
func (c Convolution) Bordered(m Move, in []Span, result Span) (Convolution, bool) {
	rows, length, ok := m.paddedRows(in, result)
	width := c.groups * c.out
	if !ok || c.Starts != nil || length%width != 0 {
		return c, false
	}
	// A line may hold many rows, as that of a pointwise convolution does. With no padding at the sides,
	// a row holds many lines. Both are cut to the shorter.
	row := length / width
	count := min(row, c.Count)
	if row%count != 0 || c.Count%count != 0 {
		return c, false
	}
	c.Lines = cut(c.Lines, c.Count/count, count*c.Step)
	c.Starts = cut(rows, row/count, count*width)
	c.Count = count
	return c, true
}

// cut follows each start with those of its other parts, which lie step apart.
func cut(starts []int32, parts, step int) (all []int32) {
	for _, start := range starts {
		all = places(all, int(start), []axis{{n: parts, stride: step}})
	}
	return all
}

// paddedRows says where the move puts the rows of x, if it copies them all, in order, with only zeros around them.
func (m Move) paddedRows(in []Span, x Span) (starts []int32, length int, ok bool) {
	var at int32
	for _, r := range m.Runs {
		from := in[r.In]
		isRow := from == x && r.Stride == 1
		isNext := int(r.From) == len(starts)*length && (starts == nil || int(r.N) == length)
		switch {
		case isRow && isNext:
			starts = append(starts, at)
			length = int(r.N)
		case !from.Known() || r.Stride != 0 && r.N > 1 || math.Float32bits(from.Data()[r.From]) != 0:
			return nil, 0, false
		}
		at += r.N
	}
	return starts, length, starts != nil && len(starts)*length == x.Len
}

// finish applies c.then to the results, and clears the border around them.
func (c Convolution) finish(out []float32) func() {
	starts, length := c.Starts, c.Count*c.groups*c.out
	if starts == nil {
		starts, length = []int32{0}, len(out)
	}
	return func() {
		end := 0
		for _, start := range starts {
			clear(out[end:start])
			end = int(start) + length
			if c.then != nil {
				line := out[start:end]
				c.then.Vector(line, line)
			}
		}
		clear(out[end:])
	}
}

// spread moves the lines of bounds at the front of out to where Starts puts them, with zeros around.
func (c Convolution) spread(out []Interval) {
	length := c.Count * c.groups * c.out
	lines := slices.Clone(out[:len(c.Lines)*length])
	fill(out, Point(0))
	for l, start := range c.Starts {
		copy(out[start:], lines[l*length:][:length])
	}
}
