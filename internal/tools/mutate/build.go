package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
)

// chooserVariable holds the number of the mutant to run, counted from 1.
const chooserVariable = "TROT_MUTANT"

// chooserSource is one more file of the package.
const chooserSource = `package %s

import ("os"; "strconv")

var chosenMutant, _ = strconv.Atoi(os.Getenv(%q))
`

// span is where a mutant lies in a woven file.
type span struct {
	mutant     *mutant
	start, end int
}

// weave returns a file in which each function begins with a switch over its mutants, each a whole copy of its body.
func (p *pkg) weave(f *file, mutants []*mutant) (woven []byte, spans []span) {
	copied := 0
	for _, decl := range f.syntax.Decls {
		function, ok := decl.(*ast.FuncDecl)
		if !ok || !slices.ContainsFunc(mutants, func(m *mutant) bool { return m.function == function }) {
			continue
		}
		start, end := p.offset(function.Body.Lbrace)+1, p.offset(function.Body.Rbrace)
		woven = append(woven, f.source[copied:start]...)
		woven = append(woven, "\nswitch chosenMutant {\n"...)
		// A function literal gives each copy a frame of its own, and makes a missing return an error within it.
		literal, after := "func()", "; return"
		if results := function.Type.Results; results != nil {
			literal, after = "return func() "+string(f.source[p.offset(results.Pos()):p.offset(results.End())]), ""
		}
		for i, m := range mutants {
			if m.function == function {
				from := len(woven)
				woven = fmt.Appendf(woven, "case %d: %s {%s%s%s}()%s\n", i+1, literal,
					f.source[start:p.offset(m.piece.Pos())], m.with, f.source[p.offset(m.piece.End()):end], after)
				spans = append(spans, span{m, from, len(woven)})
			}
		}
		woven = append(woven, "}\n"...)
		copied = start
	}
	return append(woven, f.source[copied:]...), spans
}

// sources returns the woven package, by the paths of its files.
func (p *pkg) sources(mutants []*mutant) (sources map[string][]byte, spans map[string][]span) {
	chooser := filepath.Join(p.dir, "chosen_mutant.go")
	sources = map[string][]byte{chooser: fmt.Appendf(nil, chooserSource, p.name, chooserVariable)}
	spans = map[string][]span{}
	for _, f := range p.files {
		sources[f.path], spans[f.path] = p.weave(f, mutants)
	}
	return sources, spans
}

// wellTyped drops the mutants that would not compile, such as one that subtracts strings.
func (p *pkg) wellTyped(mutants []*mutant) ([]*mutant, error) {
	sources, spans := p.sources(mutants)
	var trees []*ast.File
	for path, source := range sources {
		tree, err := p.parse(path, source)
		if err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	var wrong []token.Position
	config := types.Config{Importer: p.imports, Error: func(err error) {
		if e, ok := errors.AsType[types.Error](err); ok {
			wrong = append(wrong, p.positions.Position(e.Pos))
		}
	}}
	_, _ = config.Check(p.name, p.positions, trees, nil) // an error outside every mutant is left to the compiler
	for _, at := range wrong {
		for _, s := range spans[at.Filename] {
			if s.start <= at.Offset && at.Offset < s.end {
				mutants = slices.DeleteFunc(mutants, func(m *mutant) bool { return m == s.mutant })
			}
		}
	}
	return mutants, nil
}

// build compiles the package's tests with every mutant in them. It writes only in the folder work.
func (p *pkg) build(mutants []*mutant, work string) (binary string, err error) {
	sources, _ := p.sources(mutants)
	replace := map[string]string{}
	for path, source := range sources {
		replace[path] = filepath.Join(work, filepath.Base(path))
		if err := os.WriteFile(replace[path], source, 0o600); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(map[string]any{"Replace": replace})
	if err != nil {
		return "", err
	}
	overlay, binary := filepath.Join(work, "overlay.json"), filepath.Join(work, "mutants.test")
	if err := os.WriteFile(overlay, text, 0o600); err != nil {
		return "", err
	}
	// Inlining into so many copies would take longer than it saves.
	_, err = goCommand("test", "-c", "-vet=off", "-gcflags=-l -dwarf=false", "-ldflags=-s -w",
		"-overlay", overlay, "-o", binary, "./"+p.dir)
	return binary, err
}
