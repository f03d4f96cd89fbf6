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
	m, err := load(anyFile{}, path, folder(filepath.Dir(path)), filepath.Base(path), opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// LoadFS is [Load] from a file system, such as an embedded one.
func LoadFS(fsys fs.FS, name string, opts ...Option) (*Model, error) {
	dir, err := fs.Sub(fsys, path.Dir(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	m, err := load(fsys, name, dir, path.Base(name), opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return m, nil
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

// load reads the model called name in fsys. It lies in dir, where it is called base, beside any external data.
func load(fsys fs.FS, name string, dir fs.FS, base string, opts []Option) (*Model, error) {
	g, err := decode.File(fsys, name, dir)
	if err != nil {
		return nil, err
	}
	o := options{dims: map[string]int{}}
	for _, set := range opts {
		set(&o)
	}
	m := &Model{files: append([]string{base}, g.Files...)}
	if err := m.build(g, &o); err != nil {
		return nil, err
	}
	return m, nil
}

// build lowers the graph to primitives, and lays them out as the model's two plans.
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

	m.metadata = g.Metadata
	m.warnings = lowered.Warnings
	for i, p := range g.Inputs {
		m.inputs = append(m.inputs, Port{p.Name, shapes[i]})
	}
	for i, p := range outputs {
		shape := program.Outputs[i].Shape
		m.outputs = append(m.outputs, Port{p.Name, shape})
		if !declares(p, shape) {
			m.warnings = append(m.warnings, fmt.Sprintf(
				"output %s comes out as %v, which is not the shape that the file declares", ir.Quote(p.Name), shape))
		}
	}
	m.summarise(g, lowered.Nodes)
	return nil
}

// declares reports whether a shape agrees with all that the file says of a port's.
func declares(p ir.Port, shape ir.Shape) bool {
	agrees := func(d ir.Dim, size int) bool { return d.Size <= 0 || d.Size == int64(size) }
	return !p.Shaped || slices.EqualFunc(p.Dims, shape, agrees)
}
