package yamlfile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// Set gives the key at a path one value, or a list of several, and adds the keys that are missing.
// All other bytes stay: comments, styles, line ends and a byte order mark. Each value is YAML as it stands.
func Set(name string, data []byte, path []string, values ...string) ([]byte, error) {
	if _, err := Parse(name, data); err != nil {
		return nil, err
	}
	codec := encodingOf(data)
	text, err := codec.NewDecoder().String(string(data))
	if err != nil {
		return nil, err
	}

	e := newEditor(text, values)
	if e.setInAnyDocument(path) {
		edited, err := codec.NewEncoder().Bytes([]byte(e.text))
		if err == nil && holds(name, edited, path, values) {
			return edited, nil
		}
	}
	return nil, fmt.Errorf("%s: cannot set %s where it stands; "+
		"write it out with plain keys and values, with no alias or merge above it", name, strings.Join(path, "."))
}

// encodingOf goes by the byte order mark. With none, the bytes are left as they are.
func encodingOf(data []byte) encoding.Encoding {
	for mark, marked := range markedEncodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			return marked
		}
	}
	return encoding.Nop
}

// holds reads an edit back, and reports whether the key now has the values.
func holds(name string, data []byte, path, values []string) bool {
	root, err := Parse(name, data)
	if err != nil {
		return false
	}
	got := []*Node{root.Get(path...)}
	if len(values) > 1 {
		got = got[0].Items()
	}
	same := func(n *Node, value string) bool { return n.Text() == strings.Trim(value, `"`) }
	return slices.EqualFunc(got, values, same) && root.Err() == nil
}

var (
	markedEncodings = map[string]encoding.Encoding{
		"\xEF\xBB\xBF": unicode.UTF8BOM,
		"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
	lineEnd   = regexp.MustCompile(`\r\n|\r|\n`)
	plainWord = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)
)

// Quote makes a name fit to be a key or a value.
func Quote(name string) string {
	if plainWord.MatchString(name) && !strings.EqualFold(name, "null") {
		return name
	}
	return strconv.Quote(name)
}

// editor changes a file's text in one place. Its methods report whether they found that place.
type editor struct {
	text    string
	starts  []int // of the lines
	newline string
	values  []string
}

func newEditor(text string, values []string) *editor {
	e := &editor{text: text, starts: []int{0}, newline: "\n", values: values}
	for _, at := range lineEnd.FindAllStringIndex(text, -1) {
		e.starts = append(e.starts, at[1])
		e.newline = text[at[0]:at[1]]
	}
	return e
}

func (e *editor) setInAnyDocument(path []string) bool {
	parsed, err := parser.Parse(lexer.Tokenize(normalised.Replace(e.text)), 0)
	if err != nil {
		return false
	}
	for _, doc := range parsed.Docs {
		if e.set(doc.Body, path) {
			return true
		}
	}
	return false
}

// bare is a node without its anchor and its tag.
func bare(n ast.Node) ast.Node {
	switch v := n.(type) {
	case *ast.AnchorNode:
		return bare(v.Value)
	case *ast.TagNode:
		return bare(v.Value)
	}
	return n
}

func (e *editor) set(n ast.Node, path []string) bool {
	m, ok := bare(n).(*ast.MappingNode)
	if !ok {
		return false
	}
	for _, pair := range m.Values {
		if pair.Key.GetToken().Value != path[0] {
			continue
		}
		value := bare(pair.Value)
		list, isList := value.(*ast.SequenceNode)
		_, isNull := value.(*ast.NullNode)
		switch {
		case isNull:
			if e.replace(value, e.flow(path[1:])) {
				return true
			}
			_, colon, ok := e.find(pair, ":")
			return ok && e.splice(colon, colon, " "+e.flow(path[1:]))
		case len(path) > 1:
			return e.set(value, path[1:])
		case isList && len(list.Values) == len(e.values):
			for i, item := range slices.Backward(list.Values) {
				ok = ok && e.replace(bare(item), e.values[i])
			}
			return ok
		}
		return e.replace(value, e.flow(nil))
	}
	return e.add(m, path)
}

// add puts a key after the last one whose end is plain to see, or else first.
func (e *editor) add(m *ast.MappingNode, path []string) bool {
	entry := Quote(path[0]) + ": " + e.flow(path[1:])
	if m.IsFlowStyle {
		for _, pair := range slices.Backward(m.Values) {
			if _, end, ok := e.span(bare(pair.Value)); ok {
				return e.splice(end, end, ", "+entry)
			}
		}
		if len(m.Values) > 0 {
			entry += ", "
		}
		_, brace, ok := e.find(m, "{")
		return ok && e.splice(brace, brace, entry)
	}
	first, _, ok := e.span(m.Values[0].Key)
	if !ok {
		return false
	}
	indent := e.text[e.starts[m.Values[0].Key.GetToken().Position.Line-1]:first]
	entry = e.block(path, indent)
	for _, pair := range slices.Backward(m.Values) {
		_, end, ok := e.span(bare(pair.Value))
		if line, found := e.closingLine(bare(pair.Value)); found {
			end, ok = e.starts[line-1], true
		}
		if ok {
			end += strings.IndexAny(e.text[end:]+"\n", "\r\n")
			return e.splice(end, end, e.newline+indent+entry)
		}
	}
	return e.splice(first, first, entry+e.newline+indent)
}

// closingLine is the line of the closing brace, for a mapping that is written in braces.
func (e *editor) closingLine(n ast.Node) (line int, found bool) {
	m, isMap := n.(*ast.MappingNode)
	if !isMap || !m.IsFlowStyle || m.End == nil {
		return 0, false
	}
	return m.End.Position.Line, m.End.Position.Line <= len(e.starts)
}

// flow is the values under a path of new keys, on one line.
func (e *editor) flow(path []string) string {
	switch {
	case len(path) > 0:
		return "{" + Quote(path[0]) + ": " + e.flow(path[1:]) + "}"
	case len(e.values) > 1:
		return "[" + strings.Join(e.values, ", ") + "]"
	}
	return e.values[0]
}

// block gives each new key a line, but for the last.
func (e *editor) block(path []string, indent string) string {
	if len(path) <= 2 {
		return Quote(path[0]) + ": " + e.flow(path[1:])
	}
	return Quote(path[0]) + ":" + e.newline + indent + "  " + e.block(path[1:], indent+"  ")
}

func (e *editor) replace(n ast.Node, with string) bool {
	from, to, ok := e.span(n)
	return ok && e.splice(from, to, with)
}

func (e *editor) splice(from, to int, with string) bool {
	e.text = e.text[:from] + with + e.text[to:]
	return true
}

// span finds an alias, or a scalar that stands on one line with no escapes.
func (e *editor) span(n ast.Node) (from, to int, ok bool) {
	switch v := n.(type) {
	case *ast.AliasNode:
		return e.find(n, "*"+v.Value.GetToken().Value)
	case *ast.LiteralNode:
	case ast.ScalarNode:
		word := n.GetToken().Value
		return e.find(n, `"`+word+`"`, "'"+word+"'", word)
	}
	return 0, 0, false
}

// find looks for any of the spellings at a node's place. It takes the nearest on that line,
// since the parser's columns are off by a little after tabs and before comments.
func (e *editor) find(n ast.Node, spellings ...string) (from, to int, ok bool) {
	at := n.GetToken().Position
	if at.Line < 1 || at.Line > len(e.starts) {
		return 0, 0, false
	}
	start := e.starts[at.Line-1]
	line := e.text[start:]
	line = line[:strings.IndexAny(line+"\n", "\r\n")]
	nearest := len(line) + at.Column
	column := 0
	for i, c := range line {
		if c == '#' && endsIn(line[:i], blanks) && column >= at.Column {
			break
		}
		column++
		off := max(column-at.Column, at.Column-column)
		for _, s := range spellings {
			if off < nearest && s != "" && isWordAt(line, i, s) {
				from, to, ok = start+i, start+i+len(s), true
				nearest = off
			}
		}
	}
	return from, to, ok
}

// isWordAt does not take the 1 of "id: 12" for the value 1.
func isWordAt(line string, i int, s string) bool {
	rest, there := strings.CutPrefix(line[i:], s)
	if !there {
		return false
	}
	if s == ":" || s == "{" {
		return true
	}
	begins := endsIn(line[:i], blanks+"[{,:")
	ends := rest == "" || strings.IndexAny(rest, blanks+"]},:") == 0
	return begins && ends
}

const blanks = " \t\u00a0"

// endsIn reports whether s ends in one of the set's characters. It is also true of "", the start of a line.
func endsIn(s, set string) bool { return s == "" || strings.TrimRight(s, set) != s }
