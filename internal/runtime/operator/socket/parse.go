//go:build linux

package socket

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/trotrt/trot/internal/fmath"
)

// request is a parsed line. Its strings last only as long as the parser's texts.
type request struct {
	op, name       []byte
	encoding, data []byte
	values         [3]float32
	count          int // of the values that were given; a lone number is a list of one
}

// parser reads the part of JSON that a request may use. encoding/json would allocate, most
// of all for a bad line, and nothing collects garbage while the robot is armed.
type parser struct {
	line  []byte
	texts []byte    // where strings go once their escapes are undone; with room for the line, nothing is allocated
	all   []float32 // takes as many of the values as fit
	at    int
	err   *refusal // the first; nothing is read after it
}

const maxNumber = 32 // bytes; a longer one would be copied to the heap

var (
	wantObject = refuse(`expected one JSON object, such as {"op":"status"}`)
	wantMark   = refuse("expected a colon, a comma or a closing bracket")
	wantKey    = refuse("unknown key; a request has op, name, value, encoding, data and id")
	wantID     = refuse("expected a string or a number as the id")
	wantString = refuse("expected a JSON string")
	wantNumber = refuse("expected a finite number, within ±3.4e38 and of at most %d characters", maxNumber)
)

// request reads the whole line. After an error it returns what came before.
func (p *parser) request() (r request) {
	p.expect('{', wantObject)
	for more := !p.take('}'); more; more = p.another('}') {
		start := p.at
		key := p.text()
		p.expect(':', wantMark)
		switch string(key) {
		case "op":
			r.op = p.text()
		case "name":
			r.name = p.text()
		case "value":
			r.values, r.count = p.numbers()
		case "encoding":
			r.encoding = p.text()
		case "data":
			r.data = p.text()
		case "id":
			p.id() // skim has it
		default:
			p.failAt(start, wantKey)
		}
	}
	p.skipSpace()
	if p.at < len(p.line) {
		p.failAt(p.at, wantObject)
	}
	return r
}

func (p *parser) failAt(at int, why *refusal) {
	if p.err == nil {
		p.at = at
		p.err = why
	}
}

// next takes one byte if it is in the set.
func (p *parser) next(set string) bool {
	if p.err != nil || p.at == len(p.line) || strings.IndexByte(set, p.line[p.at]) < 0 {
		return false
	}
	p.at++
	return true
}

// run takes all the bytes that are in the set, and counts them.
func (p *parser) run(set string) (n int) {
	for p.next(set) {
		n++
	}
	return n
}

func (p *parser) skipSpace() { p.run(" \t\r\n") }

func (p *parser) take(mark rune) bool {
	p.skipSpace()
	return p.next(string(mark))
}

func (p *parser) expect(mark rune, otherwise *refusal) {
	if !p.take(mark) {
		p.failAt(p.at, otherwise)
	}
}

// another reports that a list goes on, or else takes its end.
func (p *parser) another(end rune) bool {
	if p.take(',') {
		return true
	}
	p.expect(end, wantMark)
	return false
}

// The letters that may follow a backslash, beside u, and what each stands for.
const escapeLetters, escapedBytes = `"\/bfnrt`, "\"\\/\b\f\n\r\t"

// text reads a string, and undoes its escapes.
func (p *parser) text() []byte {
	p.expect('"', wantString)
	text := p.texts[len(p.texts):]
	for p.err == nil && !p.next(`"`) {
		switch {
		case p.at == len(p.line) || p.line[p.at] < ' ':
			p.failAt(p.at, wantString)
		case !p.next(`\`):
			text = append(text, p.line[p.at])
			p.at++
		case p.next(escapeLetters):
			letter := p.line[p.at-1]
			text = append(text, escapedBytes[strings.IndexByte(escapeLetters, letter)])
		default:
			r := p.codeUnit()
			if utf16.IsSurrogate(r) && p.next(`\`) {
				r = utf16.DecodeRune(r, p.codeUnit())
			}
			if r == utf8.RuneError || !utf8.ValidRune(r) {
				p.failAt(p.at, wantString)
				break
			}
			text = utf8.AppendRune(text, r)
		}
	}
	p.texts = text
	return text
}

// id reads a string or a number, and returns it as it was written, or nil if it is neither.
func (p *parser) id() []byte {
	p.skipSpace()
	value := *p
	if bytes.HasPrefix(p.line[p.at:], []byte(`"`)) {
		value.text()
	} else {
		value.number()
	}
	written := p.line[p.at:value.at]
	if value.err != nil || !utf8.Valid(written) {
		p.failAt(p.at, wantID)
		return nil
	}
	p.at = value.at
	return written
}

// codeUnit reads the uXXXX of an escape.
func (p *parser) codeUnit() rune {
	const digit = "0123456789abcdefABCDEF"
	if !p.next("u") || !p.next(digit) || !p.next(digit) || !p.next(digit) || !p.next(digit) {
		return utf8.RuneError
	}
	var b [2]byte
	_, _ = hex.Decode(b[:], p.line[p.at-4:p.at])
	return rune(b[0])<<8 | rune(b[1])
}

// numbers reads a number or a list of them. It returns the first few, and keeps as many as fit in p.all.
func (p *parser) numbers() (values [3]float32, count int) {
	keep := func(v float32) {
		values[min(count, len(values)-1)] = v
		if count < len(p.all) {
			p.all[count] = v
		}
		count++
	}
	if !p.take('[') {
		keep(p.number())
		return values, count
	}
	for more := !p.take(']'); more; more = p.another(']') {
		keep(p.number())
	}
	return values, count
}

func (p *parser) number() float32 {
	const digits = "0123456789"
	p.skipSpace()
	start := p.at
	p.next("-")
	ok := p.next("0") || p.run(digits) > 0
	if ok && p.next(".") {
		ok = p.run(digits) > 0
	}
	if ok && p.next("eE") {
		p.next("+-")
		n := p.run(digits)
		// An exponent that overflows a float64 would make ParseFloat allocate its error.
		ok = n > 0 && (n < 3 || bytes.HasSuffix(p.line[:p.at-n], []byte("-")))
	}
	if ok && p.at-start <= maxNumber {
		f, _ := strconv.ParseFloat(string(p.line[start:p.at]), 64)
		if fmath.Finite(float32(f)) {
			return float32(f)
		}
	}
	p.failAt(start, wantNumber)
	return 0
}
