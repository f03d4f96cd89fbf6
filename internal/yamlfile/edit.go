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
	codec := encoding.Nop
	for mark, e := range markedEncodings {
		if bytes.HasPrefix(data, []byte(mark)) {
			codec = e
		}
	}
	text, err := codec.NewDecoder().String(string(data))
	if err != nil {
		return nil, err
	}
	e := &editor{text: text, starts: []int{0}, newline: "\n", values: values}
	for _, at := range lineEnd.FindAllStringIndex(text, -1) {
		e.starts, e.newline = append(e.starts, at[1]), text[at[0]:at[1]]
	}
	parsed, err := parser.Parse(lexer.Tokenize(normalised.Replace(text)), 0)
	if err == nil && slices.ContainsFunc(parsed.Docs, func(doc *ast.DocumentNode) bool { return e.set(doc.Body, path) }) {
		if text, err = codec.NewEncoder().String(e.text); err == nil && holds(name, []byte(text), path, values) {
			return []byte(text), nil
		}
	}
	return nil, fmt.Errorf("%s: cannot set %s where it stands; write it out with plain keys and values, with no alias or merge above it", name, strings.Join(path, "."))
}

// holds reads an edit back.
func holds(name string, data []byte, path, values []string) bool {
	root, err := Parse(name, data)
	if err != nil {
		return false
	}
	got := []*Node{root.Get(path...)}
	if len(values) > 1 {
		got = got[0].Items()
	}
	return slices.EqualFunc(got, values, func(n *Node, v string) bool { return n.Text() == strings.Trim(v, `"`) }) && root.Err() == nil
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

type editor struct {
	text    string
	starts  []int // of the lines
	newline string
	values  []string
}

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
		switch _, isNull := value.(*ast.NullNode); {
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
		if inner, isMap := bare(pair.Value).(*ast.MappingNode); isMap && inner.IsFlowStyle && inner.End != nil && inner.End.Position.Line <= len(e.starts) {
			end, ok = e.starts[inner.End.Position.Line-1], true
		}
		if ok {
			end += strings.IndexAny(e.text[end:]+"\n", "\r\n")
			return e.splice(end, end, e.newline+indent+entry)
		}
	}
	return e.splice(first, first, entry+e.newline+indent)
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

// find looks for any of the spellings at a node's place. The parser's columns are off by a little after tabs and before comments.
func (e *editor) find(n ast.Node, spellings ...string) (from, to int, ok bool) {
	at := n.GetToken().Position
	if at.Line < 1 || at.Line > len(e.starts) {
		return 0, 0, false
	}
	start, column := e.starts[at.Line-1], 0
	line := e.text[start:]
	line = line[:strings.IndexAny(line+"\n", "\r\n")]
	nearest := len(line) + at.Column
	for i, c := range line {
		if c == '#' && endsIn(line[:i], blanks) && column >= at.Column {
			break
		}
		column++
		for _, s := range spellings {
			if off := max(column-at.Column, at.Column-column); off < nearest && s != "" && isWordAt(line, i, s) {
				from, to, ok, nearest = start+i, start+i+len(s), true, off
			}
		}
	}
	return from, to, ok
}

// isWordAt does not take the 1 of "id: 12" for the value 1.
func isWordAt(line string, i int, s string) bool {
	rest, there := strings.CutPrefix(line[i:], s)
	return there && (s == ":" || s == "{" || endsIn(line[:i], blanks+"[{,:") && (rest == "" || strings.IndexAny(rest, blanks+"]},:") == 0))
}

const blanks = " \t\u00a0"

// endsIn is true for the start of a line.
func endsIn(s, set string) bool { return s == "" || strings.TrimRight(s, set) != s }
