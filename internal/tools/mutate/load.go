package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
)

// pkg is a package, parsed and with its types known.
type pkg struct {
	dir, only string // only, unless "", is the one file to mutate
	name      string
	files     []*file
	positions *token.FileSet
	imports   types.Importer
	info      types.Info
}

type file struct {
	path   string
	source []byte
	syntax *ast.File
}

// load takes a package's folder, or one of its files.
func load(path string) (*pkg, error) {
	p := &pkg{dir: filepath.Clean(path), positions: token.NewFileSet()}
	if filepath.Ext(path) == ".go" {
		p.only = p.dir
		p.dir = filepath.Dir(p.only)
	}
	listing, err := goCommand("list", "-deps", "-export", "-json=Name,ImportPath,Export,GoFiles", "./"+p.dir)
	if err != nil {
		return nil, err
	}
	// The package itself comes last, after all that it imports.
	var listed struct {
		Name, ImportPath, Export string
		GoFiles                  []string
	}
	compiled := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(listing)); decoder.More(); {
		if err := decoder.Decode(&listed); err != nil {
			return nil, err
		}
		compiled[listed.ImportPath] = listed.Export
	}
	p.name = listed.Name
	p.imports = importer.ForCompiler(p.positions, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(compiled[path])
	})

	var trees []*ast.File
	found := false
	for _, name := range listed.GoFiles {
		f := &file{path: filepath.Join(p.dir, name)}
		if f.source, err = os.ReadFile(f.path); err != nil {
			return nil, err
		}
		if f.syntax, err = p.parse(f.path, f.source); err != nil {
			return nil, err
		}
		p.files = append(p.files, f)
		trees = append(trees, f.syntax)
		found = found || p.covers(f.path)
	}
	if !found {
		return nil, fmt.Errorf("%s is not among the files of package %s, tests apart", path, p.name)
	}
	p.info.Types = map[ast.Expr]types.TypeAndValue{}
	_, err = (&types.Config{Importer: p.imports}).Check(p.name, p.positions, trees, &p.info)
	return p, err
}

// covers reports whether a file is among those to mutate.
func (p *pkg) covers(path string) bool {
	return path == p.only || p.only == "" && filepath.Dir(path) == p.dir
}

func (p *pkg) parse(path string, source []byte) (*ast.File, error) {
	return parser.ParseFile(p.positions, path, source, parser.SkipObjectResolution)
}

func (p *pkg) offset(pos token.Pos) int { return p.positions.Position(pos).Offset }

func goCommand(args ...string) ([]byte, error) {
	var complaint bytes.Buffer
	cmd := exec.Command("go", args...)
	cmd.Stderr = &complaint
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w\n%s", args[0], err, &complaint)
	}
	return out, nil
}
