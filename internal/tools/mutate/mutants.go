package main

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
)

// mutant is a function with one piece of its text replaced.
type mutant struct {
	// name holds no line number, so that the list of equivalent mutants outlasts other edits.
	name     string
	line     int
	function *ast.FuncDecl
	piece    ast.Node
	with     string
	fate     fate
}

var (
	opposites = map[token.Token]token.Token{
		token.LAND: token.LOR, token.LOR: token.LAND,
		token.EQL: token.NEQ, token.NEQ: token.EQL,
		token.LSS: token.GEQ, token.GEQ: token.LSS, token.GTR: token.LEQ, token.LEQ: token.GTR,
		token.ADD: token.SUB, token.SUB: token.ADD, token.MUL: token.QUO, token.QUO: token.MUL, token.REM: token.MUL,
		token.AND: token.OR, token.OR: token.AND, token.XOR: token.AND, token.AND_NOT: token.AND,
		token.SHL: token.SHR, token.SHR: token.SHL,
		token.ADD_ASSIGN: token.SUB_ASSIGN, token.SUB_ASSIGN: token.ADD_ASSIGN,
		token.MUL_ASSIGN: token.QUO_ASSIGN, token.QUO_ASSIGN: token.MUL_ASSIGN,
		token.AND_ASSIGN: token.OR_ASSIGN, token.OR_ASSIGN: token.AND_ASSIGN,
		token.SHL_ASSIGN: token.SHR_ASSIGN, token.SHR_ASSIGN: token.SHL_ASSIGN,
		token.INC: token.DEC, token.DEC: token.INC,
		token.BREAK: token.CONTINUE, token.CONTINUE: token.BREAK,
	}
	boundaries = map[token.Token]token.Token{
		token.LSS: token.LEQ, token.LEQ: token.LSS, token.GTR: token.GEQ, token.GEQ: token.GTR,
	}
	oppositeCalls = map[string]string{"min": "max", "max": "min", "slices.Min": "slices.Max",
		"slices.Max": "slices.Min"}
)

// mutants lists those of every function, in the order of the source.
func (p *pkg) mutants() (all []*mutant) {
	for _, f := range p.files {
		m := mutator{pkg: p, file: f, named: map[string]int{}}
		for _, decl := range f.syntax.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && function.Body != nil && p.covers(f.path) {
				m.function = function
				ast.Inspect(function.Body, m.visit)
			}
		}
		all = append(all, m.made...)
	}
	return all
}

// mutator makes the mutants of one file.
type mutator struct {
	*pkg
	file     *file
	function *ast.FuncDecl
	named    map[string]int
	made     []*mutant
}

func (m *mutator) visit(node ast.Node) bool {
	switch n := node.(type) {
	case *ast.BinaryExpr:
		m.binary(n)
	case *ast.UnaryExpr:
		if n.Op == token.SUB || n.Op == token.NOT {
			m.replace(n, m.text(n.X))
		}
	case *ast.CallExpr:
		if other, ok := oppositeCalls[m.text(n.Fun)]; ok {
			m.replace(n, other+strings.TrimPrefix(m.text(n), m.text(n.Fun)))
		}
	case *ast.AssignStmt:
		if other, ok := opposites[n.Tok]; ok {
			m.replace(n, m.swapped(n, n.TokPos, n.Tok, other))
		}
	case *ast.IncDecStmt:
		m.replace(n, m.swapped(n, n.TokPos, n.Tok, opposites[n.Tok]))
	case *ast.BranchStmt:
		if other, ok := opposites[n.Tok]; ok {
			m.replace(n, m.swapped(n, n.TokPos, n.Tok, other))
		}
	case *ast.IfStmt:
		m.negate(n.Cond)
		m.deleteHeader(n.Init)
	case *ast.ForStmt:
		m.negate(n.Cond)
	case *ast.CaseClause:
		for _, condition := range n.List {
			m.negate(condition)
		}
		m.deleteEach(n.Body)
	case *ast.BlockStmt:
		m.deleteEach(n.List)
	}
	return true
}

func (m *mutator) binary(n *ast.BinaryExpr) {
	// A constant such as 3 * time.Second is a threshold, not logic.
	if m.info.Types[n].Value != nil {
		return
	}
	change := func(to token.Token) {
		// The brackets keep the operands together, whatever the new operator's precedence.
		m.add(n, fmt.Sprintf("((%s) %s (%s))", m.text(n.X), to, m.text(n.Y)), m.swapped(n, n.OpPos, n.Op, to))
	}
	change(opposites[n.Op])
	// A float is hardly ever just at a boundary, so moving that changes nothing that matters.
	if other, ok := boundaries[n.Op]; ok && m.is(n.X, types.IsInteger) {
		change(other)
	}
}

// negate leaves out the conditions whose own operator's mutant is their negation.
func (m *mutator) negate(condition ast.Expr) {
	switch c := condition.(type) {
	case nil, *ast.UnaryExpr:
		return
	case *ast.BinaryExpr:
		if c.Op != token.LAND && c.Op != token.LOR {
			return
		}
	}
	if m.is(condition, types.IsBoolean) {
		m.replace(condition, "!("+m.text(condition)+")")
	}
}

// deleteEach keeps a deleted statement in dead code, so that its variables still count as used.
func (m *mutator) deleteEach(statements []ast.Stmt) {
	for _, s := range statements {
		if deletable(s) {
			m.add(s, "if false { "+m.text(s)+" }", "nothing")
		}
	}
}

func (m *mutator) deleteHeader(s ast.Stmt) {
	if deletable(s) {
		m.add(s, "_ = func() { "+m.text(s)+" }", "nothing")
	}
}

func deletable(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return s.Tok != token.DEFINE
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.ReturnStmt, *ast.BranchStmt, *ast.DeferStmt:
		return true
	}
	return false
}

func (m *mutator) replace(piece ast.Node, with string) { m.add(piece, with, with) }

func (m *mutator) add(piece ast.Node, with, shown string) {
	name := fmt.Sprintf("%s %s: %s => %s", m.file.path, m.function.Name, m.text(piece), shown)
	name = strings.Join(strings.Fields(name), " ")
	m.named[name]++
	if n := m.named[name]; n > 1 {
		name += fmt.Sprintf(" (%d)", n)
	}
	line := m.positions.Position(piece.Pos()).Line
	m.made = append(m.made, &mutant{name: name, line: line, function: m.function, piece: piece, with: with})
}

func (m *mutator) is(e ast.Expr, kind types.BasicInfo) bool {
	basic, ok := m.info.TypeOf(e).Underlying().(*types.Basic)
	return ok && basic.Info()&kind != 0
}

func (m *mutator) text(n ast.Node) string {
	return string(m.file.source[m.offset(n.Pos()):m.offset(n.End())])
}

// swapped is n's text with another operator or keyword.
func (m *mutator) swapped(n ast.Node, at token.Pos, from, to token.Token) string {
	text, i := m.text(n), int(at-n.Pos())
	return text[:i] + to.String() + text[i+len(from.String()):]
}
