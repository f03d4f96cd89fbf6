package torchscript

import (
	"fmt"
	"strings"

	"github.com/trotrt/trot/internal/torchscript/syntax"
)

// A value in the code is nil, a bool, an int, a float64, a string, a *tensor, or one of these.
type (
	tuple struct {
		items  []any
		fields []string // of a named tuple
	}
	list struct {
		items  []any
		stored bool // in the file, and so shared by all runs
	}
	dict struct {
		keys, values []any
		stored       bool
	}
	// object is a module, or an instance of a plain class.
	object struct {
		class      string
		names      []string // of the attributes, in the file's order
		attributes map[string]any
	}
	// global is a dotted name such as torch.add, which means something only when it is called.
	global string
	method struct {
		self *object
		*syntax.Function
	}
	// foreign is a stored value of a kind that is not read. It does no harm unless forward uses it.
	foreign string
)

func tupleOf(items ...any) tuple { return tuple{items: items} }

func listOf[T any](values []T) *list {
	l := &list{}
	for _, v := range values {
		l.items = append(l.items, v)
	}
	return l
}

// sequence gives the items of a list or a tuple.
func sequence(v any) ([]any, bool) {
	switch v := v.(type) {
	case *list:
		return v.items, true
	case tuple:
		return v.items, true
	}
	return nil, false
}

// as is a type assertion that refuses the file when it fails.
func as[T any](v any) T {
	t, ok := v.(T)
	if !ok {
		refusef("the code has %s where Trot expects %s", kindOf(v), kindOf(t))
	}
	return t
}

func itemsOf(v any) []any {
	items, ok := sequence(v)
	if !ok {
		refusef("the code has %s where Trot expects a list", kindOf(v))
	}
	return items
}

func kindOf(v any) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case *tensor:
		return "a tensor"
	case foreign:
		return fmt.Sprintf("a stored %.100s", v)
	case global:
		return fmt.Sprintf("the name %.100s", v)
	}
	name := fmt.Sprintf("%T", v)
	return "a value of type " + name[strings.LastIndex(name, ".")+1:]
}

// position turns an index that may count from the end into one that does not.
func position(index, length int) int {
	if index < -length || index >= length {
		mismatchf("the index %d is out of range for a length of %d", index, length)
	}
	if index < 0 {
		return index + length
	}
	return index
}
