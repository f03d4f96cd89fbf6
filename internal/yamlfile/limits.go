package yamlfile

import (
	"fmt"

	"github.com/goccy/go-yaml/token"
)

// Limits of one file.
const (
	MaxBytes = 1 << 20
	MaxDepth = 64
	maxNodes = 200_000 // with aliases expanded
	// The parser's time grows with the square of a mapping's keys.
	maxKeys = 1000
	// It gives each value a copy of all the keys above it, so this bounds their bytes together.
	maxPath = 512
	// It moves all the tokens that follow a value that is left blank.
	maxBlanks = 2000
)

// level is an open mapping, or a list in brackets.
type level struct {
	column int // of the keys; 0 within brackets
	keys   int
	path   int // the bytes of the latest key, and of those above it
}

// gauge measures a file from its tokens, which is quick whatever they hold.
type gauge struct {
	levels   []level
	brackets int
	// line is that of the latest token, and start the column at which its key or list item began.
	line, start int
	marks       int // the dashes, question marks and colons of that line, each of which nests
	values      int
	blanks      int
}

// checkLimits runs before the parser, which would take minutes or gigabytes on some small files.
func checkLimits(name string, all token.Tokens) error {
	var tokens token.Tokens
	for _, t := range all {
		if t.Type != token.CommentType {
			tokens = append(tokens, t)
		}
	}
	g := gauge{levels: []level{{}}}
	for i, t := range tokens {
		before, after := tokens[max(i-1, 0)], tokens[min(i+1, len(tokens)-1)]
		g.take(before, t, after)
		if excess := g.excess(); excess != "" {
			return fmt.Errorf("%s:%d:%d: %s", name, t.Position.Line, g.start, excess)
		}
	}
	return nil
}

func (g *gauge) top() *level { return &g.levels[len(g.levels)-1] }

func (g *gauge) take(before, t, after *token.Token) {
	firstOnLine := t.Position.Line != g.line
	if firstOnLine {
		g.line, g.marks = t.Position.Line, 0
	}
	if firstOnLine || before.Type == token.SequenceEntryType {
		g.start = t.Position.Column
	}
	switch t.Type {
	case token.SequenceStartType, token.MappingStartType:
		g.brackets++
		g.levels = append(g.levels, level{path: g.top().path})
	case token.SequenceEndType, token.MappingEndType:
		if g.brackets > 0 {
			g.brackets--
			g.levels = g.levels[:len(g.levels)-1]
		}
	case token.CollectEntryType:
		g.values++
	case token.SequenceEntryType:
		g.mark(t, after)
	case token.MappingKeyType:
		g.mark(t, after)
		g.key("")
	case token.MappingValueType:
		g.mark(t, after)
		g.key(before.Value)
		if firstOnLine {
			g.top().keys-- // its question mark has counted
		}
	}
}

// mark takes the sign before a value.
func (g *gauge) mark(t, after *token.Token) {
	if g.brackets > 0 {
		if after.Type == token.CollectEntryType || after.Type == token.MappingEndType {
			g.blanks++
		}
		return
	}
	g.marks++
	g.values++
	for g.top().column > g.start {
		g.levels = g.levels[:len(g.levels)-1]
	}
	// A key's list may stand as far left as the key.
	ownList := t.Type == token.MappingValueType && after.Type == token.SequenceEntryType &&
		after.Position.Column == g.start
	if after.Position.Line > g.line && after.Position.Column <= g.start && !ownList {
		g.blanks++
	}
}

func (g *gauge) key(text string) {
	if g.brackets == 0 && g.top().column < g.start {
		g.levels = append(g.levels, level{column: g.start})
	}
	above := g.levels[max(len(g.levels)-2, 0)]
	g.top().keys++
	g.top().path = above.path + len(text)
}

func (g *gauge) excess() string {
	switch {
	case len(g.levels)-1 > MaxDepth || g.marks > MaxDepth:
		return fmt.Sprintf("nested more than %d levels deep", MaxDepth)
	case g.top().keys > maxKeys:
		return fmt.Sprintf("this mapping is over the limit of %d keys", maxKeys)
	case g.top().path > maxPath:
		return fmt.Sprintf("this key, with those above it, is over the limit of %d bytes", maxPath)
	case g.values > maxNodes:
		return fmt.Sprintf("over the limit of %d values", maxNodes)
	case g.blanks > maxBlanks:
		return fmt.Sprintf("over the limit of %d values that are left blank", maxBlanks)
	}
	return ""
}
