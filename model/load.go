package model

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/trotrt/trot/model/internal/decode"
	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/ops"
	"github.com/trotrt/trot/model/internal/plan"
)

// Load reads an ONNX file. Its external data must lie inside its folder, even after links are followed.
func Load(path string, opts ...Option) (*Model, error) {
	g, err := decode.File(anyFile{}, path, folder(filepath.Dir(path)))
	return compile(g, err, path, filepath.Base(path), opts)
}

// LoadFS is [Load] from a file system, such as an embedded one.
func LoadFS(fsys fs.FS, name string, opts ...Option) (*Model, error) {
	var g *ir.Graph
	dir, err := fs.Sub(fsys, path.Dir(name))
	if err == nil {
		g, err = decode.File(fsys, name, dir)
	}
	return compile(g, err, name, path.Base(name), opts)
}

// anyFile opens the paths that a user may type, which os.DirFS does not.
type anyFile struct{}

func (anyFile) Open(name string) (fs.File, error)     { return os.Open(name) }
func (anyFile) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// folder is a directory that no link can lead out of. It is opened only if a model has external data.
type folder string

func (f folder) Open(name string) (fs.File, error) { return os.OpenInRoot(string(f), name) }

func (f folder) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

func compile(g *ir.Graph, err error, path, base string, opts []Option) (*Model, error) {
	m := new(Model)
	if err == nil {
		o := options{dims: map[string]int{}}
		for _, set := range opts {
			set(&o)
		}
		m.files = append([]string{base}, g.Files...)
		err = m.build(g, &o)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

func (m *Model) build(g *ir.Graph, o *options) error {
	outputs, err := o.selectOutputs(g)
	if err != nil {
		return err
	}
	shapes, err := o.inputShapes(g)
	if err != nil {
		return err
	}
	nodes, err := g.Needed(outputs)
	if err != nil {
		return err
	}
	lowered, err := ops.Lower(g, nodes, shapes, outputs)
	if err != nil {
		return err
	}
	program := lowered.Program
	if m.plain, err = plan.ForTracing(program); err != nil {
		return err
	}
	if !o.plain {
		program = plan.Optimise(program)
	}
	if m.fast, err = plan.ForRunning(program); err != nil {
		return err
	}
	m.plain.Weights() // packs even those that the fast plan has no use for, so that sessions only read
	m.weights = m.fast.Weights()
	m.metadata, m.warnings = g.Metadata, lowered.Warnings
	for i, p := range g.Inputs {
		m.inputs = append(m.inputs, Port{p.Name, shapes[i]})
	}
	for i, p := range outputs {
		shape := program.Outputs[i].Shape
		m.outputs = append(m.outputs, Port{p.Name, shape})
		if !declares(p, shape) {
			m.warnings = append(m.warnings, fmt.Sprintf("output %s comes out as %v, which is not the shape that the file declares", ir.Quote(p.Name), shape))
		}
	}
	m.summarise(g, lowered.Nodes)
	return nil
}

func declares(p ir.Port, shape ir.Shape) bool {
	return !p.Shaped || slices.EqualFunc(p.Dims, shape, func(d ir.Dim, size int) bool { return d.Size <= 0 || d.Size == int64(size) })
}
