package parity

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trotrt/trot/internal/safetext"
)

// These limits bound the memory that one trace can take, and are far above the few hundred ticks that a check needs.
const (
	maxBytes     = 1 << 30
	maxValues    = 32 << 20
	maxLineBytes = 16 << 20
	maxTitleRows = 20 // above the header
)

// coarseDecimals is the most decimals at which rounding alone can exceed the usual tolerance.
const coarseDecimals = 4

var knownColumn = regexp.MustCompile(
	`^(t|quat_[wxyz]|(gyro|lin_vel|accel|pos)_[xyz]|(cmd|obs|action|ext_.+)_\d+|(q|dq|target)_.+)$`)

// Trace is what the training side computed, one row per tick.
type Trace struct {
	name    string
	columns map[string][]float32 // by lower-case name
	ignored []string
	ticks   int
	coarse  bool // no number has enough decimals to meet the usual tolerance
}

// ReadTrace reads a CSV file; name is its name in messages.
func ReadTrace(name string, r io.Reader) (*Trace, error) {
	limited := &io.LimitedReader{R: r, N: maxBytes + 1}
	text := bufio.NewScanner(transform.NewReader(limited, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	text.Buffer(nil, maxLineBytes)
	p := &parser{trace: &Trace{name: name, columns: map[string][]float32{}, coarse: true}}
	var err error
	for err == nil && text.Scan() {
		// Old Mac line ends too.
		for line := range strings.SplitSeq(text.Text(), "\r") {
			p.line++
			if err == nil {
				err = p.take(line)
			}
		}
	}
	switch {
	case limited.N == 0:
		return nil, fmt.Errorf("%s: the file is over the limit of %d GiB", name, maxBytes>>30)
	case err != nil:
		return nil, err
	case errors.Is(text.Err(), bufio.ErrTooLong):
		return nil, fmt.Errorf("%s:%d: the line is over the limit of %d MiB", name, p.line+1, maxLineBytes>>20)
	case text.Err() != nil:
		return nil, text.Err()
	case p.header == nil:
		return nil, p.noHeader()
	case p.trace.ticks == 0:
		return nil, fmt.Errorf("%s: there are no rows below the header", name)
	}
	for i, column := range p.header {
		if column != "" {
			p.trace.columns[column] = p.values[i]
		}
	}
	return p.trace, nil
}

type parser struct {
	trace        *Trace
	line, titles int
	separator    rune
	header       []string // "" for a column that is ignored
	values       [][]float32
	count        int
	mark         byte // the decimal mark seen first
	time         float64
}

func (p *parser) fail(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", p.trace.name, p.line, safetext.Sprintf(format, args...))
}

func (p *parser) noHeader() error {
	return fmt.Errorf("%s: no header in the first %d rows; "+
		"expected column names such as t, quat_w, q_JOINT, obs_0, action_0", p.trace.name, maxTitleRows)
}

func split(line string, separator rune) []string {
	cells := strings.Split(line, string(separator))
	if strings.Contains(line, `"`) {
		r := csv.NewReader(strings.NewReader(line))
		r.Comma = separator
		r.LazyQuotes = true
		r.TrimLeadingSpace = separator != '\t'
		cells, _ = r.Read() // with lazy quotes, one line cannot fail
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func (p *parser) take(line string) error {
	switch {
	case strings.Trim(line, " \t,;|\"\x1a") == "": // an empty row, or DOS's end-of-file mark
		return nil
	case p.header == nil:
		return p.findHeader(line)
	}
	return p.row(split(line, p.separator))
}

// findHeader takes the first line in which some separator gives two known names.
func (p *parser) findHeader(line string) error {
	line = strings.TrimPrefix(line, "#") // numpy.savetxt writes the header as a comment
	var names []string
	best := 1
	for _, separator := range ",;\t|" {
		cells := split(strings.ToLower(line), separator)
		known := 0
		for _, cell := range cells {
			if knownColumn.MatchString(cell) {
				known++
			}
		}
		if known > best {
			names, best, p.separator = cells, known, separator
		}
	}
	p.titles++
	if names == nil && p.titles > maxTitleRows {
		return p.noHeader()
	}
	for i, name := range names {
		if _, twice := p.trace.columns[name]; twice {
			return p.fail("column %q appears twice", name)
		}
		if knownColumn.MatchString(name) {
			p.trace.columns[name] = nil
			continue
		}
		names[i] = ""
		if name != "" {
			p.trace.ignored = append(p.trace.ignored, name)
		}
	}
	p.header = names
	p.values = make([][]float32, len(names))
	return nil
}

func (p *parser) row(cells []string) error {
	n := min(len(cells), len(p.header))
	filled := func(s string) bool { return s != "" }
	if slices.ContainsFunc(cells[n:], filled) || slices.ContainsFunc(p.header[n:], filled) {
		return p.fail("the row has %d cells and the header %d; is the file cut off, or are decimal commas unquoted?",
			len(cells), len(p.header))
	}
	p.count += n
	if p.count > maxValues {
		return p.fail("over the limit of %d values; a few hundred ticks are enough", maxValues)
	}
	for i, column := range p.header[:n] {
		if column == "" {
			continue
		}
		v, err := p.number(cells[i])
		if err != nil {
			return p.fail("column %s: found %.40q, %v", column, cells[i], err)
		}
		if column == "t" {
			if p.trace.ticks > 0 && v < p.time {
				return p.fail("t goes back from %g to %g; a trace is one episode from its reset, in order", p.time, v)
			}
			p.time = v
		}
		p.values[i] = append(p.values[i], float32(v))
	}
	p.trace.ticks++
	return nil
}

func (p *parser) number(cell string) (float64, error) {
	plain := strings.Replace(cell, ",", ".", 1)
	plain = strings.Replace(plain, "−", "-", 1) // a typographic minus
	v, err := strconv.ParseFloat(plain, 64)
	if err != nil || !(math.Abs(v) <= math.MaxFloat32) {
		return 0, errors.New("expected a finite number")
	}
	if at := strings.IndexAny(cell, ".,"); at >= 0 {
		// With both marks in a file, 1,234 could be either number.
		if p.mark != 0 && p.mark != cell[at] {
			return 0, fmt.Errorf("but earlier numbers have %q as their decimal mark; "+
				"use one mark, and no thousands separator", p.mark)
		}
		p.mark = cell[at]
		decimals := len(cell) - at - 1
		p.trace.coarse = p.trace.coarse && decimals <= coarseDecimals
	}
	return v, nil
}
