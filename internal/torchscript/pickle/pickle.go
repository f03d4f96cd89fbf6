// Package pickle reads the part of Python's pickle format that TorchScript writes. It imports and calls nothing:
// a call in the file becomes an Object that records it.
package pickle

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A value is nil, a bool, an int, a float64, a string, or one of these. Values may share parts and form cycles.
type (
	// Tuple is a Python tuple.
	Tuple []any
	// List is a Python list.
	List struct{ Items []any }
	// Dict holds a key, its value, the next key, and so on.
	Dict struct{ Pairs []any }
	// Global is the full name of a class or a function.
	Global string
	// Object is what calling Class with Args would give, once State is set.
	Object struct {
		Class Global
		Args  Tuple
		State any
	}
	// Persistent names data that lies outside the pickle.
	Persistent struct{ ID any }
)

type reader struct {
	data  []byte
	stack []any
	marks []int // heights of the stack
	memo  map[uint32]any
	err   error
}

// Read decodes a pickle. Its work and memory are in proportion to the data's length.
func Read(data []byte) (any, error) {
	r := &reader{data: data, memo: map[uint32]any{}}
	for r.err == nil {
		opcode := r.take(1)[0]
		if opcode == '.' { // STOP
			result := r.pop()
			return result, r.err
		}
		r.step(opcode)
	}
	return nil, r.err
}

func (r *reader) step(opcode byte) {
	switch opcode {
	case 0x80: // PROTO
		r.take(1)
	case '(': // MARK
		r.marks = append(r.marks, len(r.stack))
	case 'N': // NONE
		r.push(nil)
	case 0x88, 0x89: // NEWTRUE, NEWFALSE
		r.push(opcode == 0x88)
	case 'K': // BININT1
		r.push(int(r.unsigned(1)))
	case 'M': // BININT2
		r.push(int(r.unsigned(2)))
	case 'J': // BININT
		r.push(int(int32(r.unsigned(4))))
	case 0x8a: // LONG1
		r.push(r.long())
	case 'G': // BINFLOAT
		r.push(math.Float64frombits(binary.BigEndian.Uint64(r.take(8))))
	case 'X': // BINUNICODE
		r.push(string(r.take(r.unsigned(4))))
	case 'c': // GLOBAL
		r.push(Global(r.line() + "." + r.line()))
	case ')': // EMPTY_TUPLE
		r.push(Tuple{})
	case 0x85, 0x86, 0x87: // TUPLE1 to TUPLE3
		r.push(Tuple(r.popFrom(len(r.stack) - int(opcode-0x84))))
	case 't': // TUPLE
		r.push(Tuple(r.popMarked()))
	case ']': // EMPTY_LIST
		r.push(&List{})
	case '}': // EMPTY_DICT
		r.push(&Dict{})
	case 'a': // APPEND
		r.appendItems(r.popFrom(len(r.stack) - 1))
	case 'e': // APPENDS
		r.appendItems(r.popMarked())
	case 's': // SETITEM
		r.setItems(r.popFrom(len(r.stack) - 2))
	case 'u': // SETITEMS
		r.setItems(r.popMarked())
	case 0x81, 'R': // NEWOBJ, REDUCE
		args := popAs[Tuple](r)
		r.push(&Object{Class: popAs[Global](r), Args: args})
	case 'b': // BUILD
		state := r.pop()
		if object := popAs[*Object](r); object != nil {
			object.State = state
			r.push(object)
		}
	case 'Q': // BINPERSID
		r.push(Persistent{r.pop()})
	case 'q': // BINPUT
		r.remember(r.unsigned(1))
	case 'r': // LONG_BINPUT
		r.remember(r.unsigned(4))
	case 'h': // BINGET
		r.recall(r.unsigned(1))
	case 'j': // LONG_BINGET
		r.recall(r.unsigned(4))
	default:
		r.fail(fmt.Errorf("it has the opcode %#02x, which TorchScript does not write", opcode))
	}
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

var errEnd = errors.New("it ends early")

// take gives eight zeros past the end, so that its callers need no check of their own.
func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.data)) {
		r.fail(errEnd)
		return make([]byte, 8)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *reader) unsigned(size uint32) uint32 {
	var padded [4]byte
	copy(padded[:], r.take(size))
	return binary.LittleEndian.Uint32(padded[:])
}

// long reads an integer of up to 8 bytes. It saturates where an int has 32 bits.
func (r *reader) long() int {
	digits := r.take(r.unsigned(1))
	if len(digits) > 8 {
		r.fail(errors.New("it has an integer of over 64 bits"))
		return 0
	}
	var n int64
	for _, digit := range slices.Backward(digits) {
		n = n<<8 | int64(digit)
	}
	unused := 64 - 8*len(digits)
	n = n << unused >> unused // extends the sign
	return int(max(math.MinInt, min(n, math.MaxInt)))
}

func (r *reader) line() string {
	line, rest, found := bytes.Cut(r.data, []byte("\n"))
	if !found {
		r.fail(errEnd)
	}
	r.data = rest
	return string(line)
}

func (r *reader) push(v any) { r.stack = append(r.stack, v) }

func (r *reader) popFrom(height int) []any {
	if height < 0 || height > len(r.stack) {
		r.fail(errors.New("it takes more values than it has made"))
		return nil
	}
	items := slices.Clone(r.stack[height:])
	r.stack = r.stack[:height]
	return items
}

func (r *reader) pop() any {
	if items := r.popFrom(len(r.stack) - 1); len(items) == 1 {
		return items[0]
	}
	return nil
}

func (r *reader) popMarked() []any {
	height := -1
	if last := len(r.marks) - 1; last >= 0 {
		height, r.marks = r.marks[last], r.marks[:last]
	}
	return r.popFrom(height)
}

func popAs[T any](r *reader) T {
	v, ok := r.pop().(T)
	if !ok {
		r.fail(fmt.Errorf("it lacks a %T where one belongs", v))
	}
	return v
}

func (r *reader) appendItems(items []any) {
	if list := popAs[*List](r); list != nil {
		list.Items = append(list.Items, items...)
		r.push(list)
	}
}

func (r *reader) setItems(pairs []any) {
	if len(pairs)%2 != 0 {
		r.fail(errors.New("it has a key with no value"))
	}
	if dict := popAs[*Dict](r); dict != nil {
		dict.Pairs = append(dict.Pairs, pairs...)
		r.push(dict)
	}
}

func (r *reader) remember(index uint32) {
	r.memo[index] = r.pop()
	r.push(r.memo[index])
}

func (r *reader) recall(index uint32) {
	v, ok := r.memo[index]
	if !ok {
		r.fail(fmt.Errorf("it recalls value %d, which it never stored", index))
	}
	r.push(v)
}
