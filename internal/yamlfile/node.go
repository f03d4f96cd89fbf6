package yamlfile

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/token"

	"github.com/trotrt/trot/internal/safetext"
)

type kind uint8

const (
	missing kind = iota
	null
	scalar
	list
	mapping
)

type file struct {
	name string
	err  error
}

// Node is a value in a file, or the absence of one. It is never nil.
type Node struct {
	file      *file
	kind      kind
	place     *place
	key, tag  string
	text      string
	at, keyAt token.Position
	items     []*Node

	// For Blanks: what was used in place of a null, and whether Keys was asked of it.
	takenAs string
	section bool
}

// Err is the first mistake found anywhere in the node's file.
func (n *Node) Err() error { return n.file.err }

// Where is "file:line:column".
func (n *Node) Where() string { return fmt.Sprintf("%s:%d:%d", n.file.name, n.at.Line, n.at.Column) }

// Fail records a mistake at this node, unless the file has one already.
func (n *Node) Fail(format string, args ...any) {
	if n.file.err != nil {
		return
	}
	prefix := n.Where() + ": "
	if n.place != nil {
		prefix += n.place.path(shown) + ": "
	}
	n.file.err = fmt.Errorf("%s%w", prefix, safetext.Errorf(format, args...))
}

// Present reports whether there is a value other than null.
func (n *Node) Present() bool { return n.kind > null }

// IsList reports whether the value is a sequence.
func (n *Node) IsList() bool { return n.kind == list }

// IsMap reports whether the value is a mapping.
func (n *Node) IsMap() bool { return n.kind == mapping }

// Key is the key under which the node stands in a mapping.
func (n *Node) Key() string { return n.key }

// Tag is the node's YAML tag, such as "!!python/tuple", or "".
func (n *Node) Tag() string { return n.tag }

// Get follows keys down through mappings. What is not there is not Present,
// and reading it is the mistake.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		child := &Node{file: n.file, place: n.place.child(key), key: key, at: n.at}
		if i := slices.IndexFunc(n.Entries(), func(e *Node) bool { return e.key == key }); i >= 0 {
			child = n.items[i]
		}
		n = child
	}
	return n
}

// Entries lists a mapping's values in file order: none when it is absent.
func (n *Node) Entries() []*Node { return n.children(mapping, "keys and values") }

// Items lists a sequence's values: none when it is absent.
func (n *Node) Items() []*Node { return n.children(list, "a list") }

// Required fails when the value is absent.
func (n *Node) Required() *Node {
	if !n.Present() {
		n.Fail("this is required, and missing")
	}
	return n
}

// Keys fails on any key of a mapping but the known ones.
func (n *Node) Keys(known ...string) *Node {
	n.section = true
	for _, e := range n.Entries() {
		if !slices.Contains(known, e.key) {
			at := Node{file: n.file, place: n.place, at: e.keyAt}
			at.Fail("unknown key %.60q; did you mean %q?\n  known keys: %s",
				e.key, safetext.Nearest(e.key, known), strings.Join(known, ", "))
		}
	}
	return n
}

// Format reads the required "format" key of one of our files, of which newest is the latest version.
func (n *Node) Format(newest int) int {
	f := n.Get("format")
	if !f.Present() {
		n.Fail("there is no format number; start the file with `format: %d`", newest)
	}
	v := f.Int(1, 1<<20)
	if v > newest {
		f.Fail("format %d is newer than this Trot, which reads up to %d; upgrade Trot", v, newest)
	}
	return v
}

func (n *Node) children(want kind, what string) []*Node {
	if n.kind == want {
		return n.items
	}
	if n.Present() {
		n.expected(what)
	}
	return nil
}

func (n *Node) expected(what string) {
	switch n.kind {
	case missing, null:
		n.Fail("this is required, and missing; expected %s", what)
	case scalar:
		n.Fail("found %.60q, expected %s", n.text, what)
	case list:
		n.Fail("found a list of %d, expected %s", len(n.items), what)
	case mapping:
		n.Fail("found keys and values, expected %s", what)
	}
}

// WhereIs is Where for a path such as "networks[0].file", or for as much of it as exists.
func (n *Node) WhereIs(path string) string {
	for _, child := range n.items {
		rest, ok := strings.CutPrefix(path, child.place.path(verbatim))
		if ok && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			return child.WhereIs(path)
		}
	}
	if n.key != "" {
		return (&Node{file: n.file, at: n.keyAt}).Where()
	}
	return n.Where()
}
