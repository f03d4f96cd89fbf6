package report

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

var nan = float32(math.NaN())

func isNaN(v float32) bool { return v != v }

// fold says how a column's values over several ticks become one. NaN stands for no value.
type fold uint8

const (
	lowest fold = iota
	highest
	total
	earliest
)

func (f fold) apply(a, b float32) float32 {
	switch {
	case isNaN(a) || f == lowest && b < a || f == highest && b > a:
		return b
	case f == total && !isNaN(b):
		return a + b
	}
	return a
}

// column is one number of every row. A band is two of one name: its lowest, then its highest.
type column struct {
	name string
	fold fold
	// twin marks the upper edge of a band, which says nothing new where a row is one tick.
	twin bool
}

// series is a table with a row for each stride of periods. When it is full, rows merge in pairs,
// so its memory is the same for any length of log, and no peak is lost.
type series struct {
	columns       []column
	first, stride int64 // in periods since the first tick
	maxRows       int   // even
	values        []float32
}

func newSeries(columns []column, first int64, maxRows int) *series {
	return &series{columns: columns, first: first, stride: 1, maxRows: maxRows + maxRows%2}
}

func (s *series) rows() int { return len(s.values) / len(s.columns) }

func (s *series) row(i int) []float32 { return s.values[i*len(s.columns):][:len(s.columns)] }

func (s *series) add(slot int64, row []float32) {
	for (slot-s.first)/s.stride >= int64(s.maxRows) {
		s.halve()
	}
	at := int((slot - s.first) / s.stride)
	for len(s.values) < (at+1)*len(s.columns) {
		s.values = append(s.values, nan)
	}
	s.merge(s.row(at), row)
}

func (s *series) merge(into, row []float32) {
	for i, v := range row {
		into[i] = s.columns[i].fold.apply(into[i], v)
	}
}

func (s *series) halve() {
	n := s.rows()
	for i := 0; i < n; i += 2 {
		copy(s.row(i/2), s.row(i))
		if i+1 < n {
			s.merge(s.row(i/2), s.row(i+1))
		}
	}
	s.values = s.values[:(n+1)/2*len(s.columns)]
	s.stride *= 2
}

// packed is a series as the page's script reads it. Half precision is finer than any plot.
type packed struct {
	First   int64               `json:"first"`
	Stride  int64               `json:"stride"`
	Rows    int                 `json:"rows"`
	Columns map[string][][]byte `json:"columns"`
}

// packedSize is what one value takes in the page, as base64.
const packedSize = 2 * 4.0 / 3

func (s *series) pack() packed {
	p := packed{s.first, s.stride, s.rows(), map[string][][]byte{}}
	for i, c := range s.columns {
		if c.twin && s.stride == 1 {
			continue
		}
		data := make([]byte, 0, 2*p.Rows)
		for r := range p.Rows {
			const largest = 65504 // in half precision
			v := min(max(s.row(r)[i], -largest), largest)
			data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(v).Bits())
		}
		p.Columns[c.name] = append(p.Columns[c.name], data)
	}
	return p
}
