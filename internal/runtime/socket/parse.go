//go:build linux

package socket

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// request is a parsed line. Its op and name last only as long as the line.
// encoding/json would allocate for each, and nothing collects garbage while the robot is armed.
type request struct {
	op, name []byte
	values   []float32 // a lone number is a list of one
}

// parse reads a line into r, and reuses r's room for values.
func (r *request) parse(line []byte) (err error) {
	*r = request{values: r.values[:0]}
	if !json.Valid(line) {
		return fmt.Errorf("the line is not JSON: %w", json.Unmarshal(line, new(any)))
	}
	// From here on the syntax is known to be right, so the punctuation can be skipped.
	rest := skip(line)
	if rest[0] != '{' {
		return errors.New(`expected an object, such as {"op":"status"}`)
	}
	for rest = skip(rest[1:]); rest[0] != '}'; rest = skip(rest) {
		var key []byte
		if key, rest, err = cutString(rest); err != nil {
			return err
		}
		switch rest = skip(rest); string(key) {
		case "op":
			r.op, rest, err = cutString(rest)
		case "name":
			r.name, rest, err = cutString(rest)
		case "value":
			r.values, rest, err = cutNumbers(r.values[:0], rest)
		default:
			return fmt.Errorf("unknown key %.40q; a request has op, name and value", key)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	return nil
}

func skip(b []byte) []byte { return bytes.TrimLeft(b, " \t\r\n,:") }

func cutString(b []byte) (text, rest []byte, err error) {
	if b[0] != '"' {
		return nil, nil, fmt.Errorf("expected a string at %#.20q", b)
	}
	end := 1
	for ; b[end] != '"'; end++ {
		if b[end] == '\\' {
			end++
		}
	}
	if text = b[1:end]; bytes.IndexByte(text, '\\') >= 0 {
		var plain string
		err = json.Unmarshal(b[:end+1], &plain)
		text = []byte(plain)
	}
	return text, b[end+1:], err
}

func cutNumbers(into []float32, b []byte) (values []float32, rest []byte, err error) {
	if b[0] != '[' {
		return cutNumber(into, b)
	}
	for b = skip(b[1:]); b[0] != ']'; b = skip(b) {
		if into, b, err = cutNumber(into, b); err != nil {
			return into, nil, err
		}
	}
	return into, b[1:], nil
}

func cutNumber(into []float32, b []byte) (values []float32, rest []byte, err error) {
	rest = bytes.TrimLeft(b, "+-.0123456789eE")
	f, err := strconv.ParseFloat(string(b[:len(b)-len(rest)]), 32)
	if err != nil {
		return into, nil, fmt.Errorf("expected a number within ±3.4e38 at %#.20q", b)
	}
	return append(into, float32(f)), rest, nil
}
