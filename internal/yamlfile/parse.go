package yamlfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trotrt/trot/internal/safetext"
)

// normalised keeps every line and column where it is.
var normalised = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Load reads and parses the file at path.
func Load(path string) (*Node, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses one document; name is the file's name in messages.
func Parse(name string, data []byte) (root *Node, err error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s: the file is over the limit of %d MiB", name, MaxBytes>>20)
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil || bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s: this is not a text file; save it as UTF-8", name)
	}
	defer func() {
		if recover() != nil { // the library panics on some malformed input
			root, err = nil, fmt.Errorf("%s: this is not valid YAML", name)
		}
	}()

	// No-break spaces and code fences come with text that was pasted from a web page.
	text := normalised.Replace(string(data))
	if at := strings.Index("\n"+text, "\n```"); at >= 0 {
		line := 1 + strings.Count(text[:at], "\n")
		return nil, fmt.Errorf("%s:%d:1: this line is a Markdown code fence; delete it", name, line)
	}
	tokens := lexer.Tokenize(text)
	if err := checkLimits(name, tokens); err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(tokens, 0)
	if err != nil {
		var at yaml.Error
		if errors.As(err, &at) && at.GetToken() != nil {
			p := at.GetToken().Position
			return nil, fmt.Errorf("%s:%d:%d: %.200s", name, p.Line, p.Column, safetext.Line(at.GetMessage()))
		}
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return buildFile(name, parsed)
}

// buildFile makes the tree of a file's one document.
func buildFile(name string, parsed *ast.File) (*Node, error) {
	var root *Node
	b := builder{file: &file{name: name}, anchors: map[string]ast.Node{}}
	for _, doc := range parsed.Docs {
		_, directive := doc.Body.(*ast.DirectiveNode)
		if doc.Body == nil || directive {
			continue
		}
		if root != nil {
			return nil, fmt.Errorf("%s: holds more than one YAML document", name)
		}
		root = b.build(doc.Body, nil, 0)
	}
	if root == nil {
		return nil, fmt.Errorf("%s: the file is empty", name)
	}
	return root, b.file.err
}

// builder turns the parser's tree into Nodes, with aliases and merges written out.
type builder struct {
	file    *file
	anchors map[string]ast.Node
	nodes   int
}

func (b *builder) build(from ast.Node, where *place, depth int) *Node {
	n := &Node{file: b.file, place: where, kind: null}
	if from == nil {
		return n
	}
	n.at = *from.GetToken().Position
	b.nodes++
	if b.nodes > maxNodes || depth > MaxDepth {
		n.Fail("over the limit of %d values or %d levels", maxNodes, MaxDepth)
	}
	if b.file.err != nil {
		return n
	}
	switch v := from.(type) {
	case *ast.NullNode:
	case *ast.TagNode:
		n = b.build(v.Value, where, depth+1)
		n.tag = v.Start.Value
	case *ast.AnchorNode:
		n = b.build(v.Value, where, depth+1)
		b.anchors[v.Name.GetToken().Value] = v.Value
	case *ast.AliasNode:
		target, ok := b.anchors[v.Value.GetToken().Value]
		if !ok {
			n.Fail("*%.60s refers to no anchor; put a name pattern in quotes", v.Value.GetToken().Value)
		}
		return b.build(target, where, depth+1)
	case *ast.SequenceNode:
		n.kind = list
		for i, item := range v.Values {
			n.items = append(n.items, b.build(item, &place{within: where, index: i}, depth+1))
		}
	case *ast.MappingNode:
		b.mapping(n, v.Values, depth)
	case *ast.MappingValueNode:
		b.mapping(n, []*ast.MappingValueNode{v}, depth)
	case *ast.MappingKeyNode:
		return b.build(v.Value, where, depth+1)
	case *ast.LiteralNode:
		n.kind, n.text = scalar, v.Value.Value
	case *ast.StringNode:
		n.kind, n.text = scalar, v.Value
	default:
		n.kind, n.text = scalar, v.GetToken().Value
	}
	return n
}

// mapping fills in n from its pairs. Its own keys go before those that it merges in.
func (b *builder) mapping(n *Node, pairs []*ast.MappingValueNode, depth int) {
	n.kind = mapping
	var merged []*Node
	seen := map[string]bool{}
	for i, pair := range pairs {
		key := b.build(pair.Key, n.place, depth+1)
		if i == 0 {
			n.at = key.at
		}
		if len(key.text) > maxPath { // by an alias, which checkLimits does not follow
			key.Fail("this key is over the limit of %d bytes", maxPath)
		}
		value := b.build(pair.Value, n.place.child(key.text), depth+1)
		value.key, value.keyAt = key.text, key.at
		switch {
		case !pair.Key.IsMergeKey():
			if seen[key.text] {
				key.Fail("key %.60q appears twice", key.text)
			}
			seen[key.text] = true
			n.items = append(n.items, value)
		case value.IsList():
			for _, item := range value.items {
				merged = append(merged, item.Entries()...)
			}
		default:
			merged = append(merged, value.Entries()...)
		}
	}
	for _, m := range merged {
		if !seen[m.key] {
			seen[m.key] = true
			n.items = append(n.items, m)
		}
	}
}
