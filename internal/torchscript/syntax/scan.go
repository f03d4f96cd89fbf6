package syntax

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

type kind int

const (
	end     kind = iota
	newline      // outside brackets, and before a line that is not blank
	word
	literal // a number or a string
	mark    // one character of punctuation, or the arrow
)

type token struct {
	kind   kind
	text   string
	value  any // of a literal
	indent int // of the line that a newline begins
}

// scanner yields one token at a time. After an error it yields only the end.
type scanner struct {
	token
	rest     string
	line     int
	brackets int
	err      error
}

func (s *scanner) failf(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
	}
	s.token, s.rest = token{}, ""
}

// next moves on, and returns the token that it leaves.
func (s *scanner) next() token {
	left := s.token
	s.token = token{}
	indent, broke := s.skipSpace()
	if s.rest == "" {
		return left
	}
	if broke && s.brackets == 0 {
		s.token = token{kind: newline, text: "\n", indent: indent}
		return left
	}
	c := s.rest[0]
	switch {
	case c == '"':
		s.scanString()
	case isDigit(c):
		s.scanNumber()
	case isLetter(c):
		s.cut(word, s.span(func(i int) bool { return isLetter(s.rest[i]) || isDigit(s.rest[i]) }))
	case strings.HasPrefix(s.rest, "->"):
		s.cut(mark, 2)
	default:
		s.cut(mark, 1)
		s.brackets += strings.Count("([{", s.text) - strings.Count(")]}", s.text)
	}
	return left
}

// skipSpace reports whether it passed a line's end, and how far the last line is indented.
func (s *scanner) skipSpace() (indent int, broke bool) {
	for s.rest != "" {
		switch s.rest[0] {
		case '\n':
			s.line++
			indent, broke = 0, true
		case ' ':
			indent++
		case '#':
			s.rest = s.rest[s.span(func(i int) bool { return s.rest[i] != '\n' }):]
			continue
		default:
			return indent, broke
		}
		s.rest = s.rest[1:]
	}
	return indent, broke
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isLetter(c byte) bool {
	return c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= 0x80
}

// span counts the leading bytes that belong.
func (s *scanner) span(belongs func(i int) bool) (n int) {
	for n < len(s.rest) && belongs(n) {
		n++
	}
	return n
}

// cut makes a token of the next n bytes.
func (s *scanner) cut(k kind, n int) {
	s.token = token{kind: k, text: s.rest[:n]}
	s.rest = s.rest[n:]
}

func (s *scanner) scanNumber() {
	s.cut(literal, s.span(func(i int) bool {
		c := s.rest[i]
		return isDigit(c) || c == '.' || c == 'e' || (c == '-' || c == '+') && s.rest[i-1] == 'e'
	}))
	if n, err := strconv.ParseUint(s.text, 10, 64); err == nil {
		s.value = int(min(n, math.MaxInt)) // the end of an open slice is 2⁶³-1
		return
	}
	x, err := strconv.ParseFloat(s.text, 64)
	s.value = x
	if err != nil {
		s.failf("%.40q is not a number", s.text)
	}
}

func (s *scanner) scanString() {
	var text []byte
	rest := s.rest[1:]
	for !strings.HasPrefix(rest, `"`) {
		if strings.HasPrefix(rest, `\'`) {
			rest = rest[1:] // the one escape of PyTorch's that Go's strings lack
		}
		r, multibyte, tail, err := strconv.UnquoteChar(rest, '"')
		if err != nil {
			s.failf("a string does not end, or has a bad escape")
			return
		}
		if multibyte {
			text = append(text, string(r)...)
		} else {
			text = append(text, byte(r))
		}
		rest = tail
	}
	s.cut(literal, len(s.rest)-len(rest)+1)
	s.value = string(text)
}
