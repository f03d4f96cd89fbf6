package torchscript

import (
	"io"
	"strings"

	"github.com/trotrt/trot/internal/torchscript/archive"
	"github.com/trotrt/trot/internal/torchscript/syntax"
)

// Module is a TorchScript file that has been read. It belongs to one goroutine at a time.
type Module struct {
	root      *object
	constants *object   // what the code calls CONSTANTS
	tensors   []*tensor // all that the file stores
	sources   map[string]string
	parsed    map[string]*syntax.File
}

// Read reads a whole file. Its error names the kind of a file that is not TorchScript.
func Read(r io.ReaderAt, size int64) (*Module, error) {
	a, err := archive.Open(r, size)
	if err != nil {
		return nil, err
	}
	m := &Module{sources: map[string]string{}, parsed: map[string]*syntax.File{}}
	if failed := catch(func() { newLoader(a, m).load() }); failed != nil {
		return nil, failed.error
	}
	return m, nil
}

// file is the source that defines a dotted name, and that name's last part. Class a.b.C is in a/b.py.
func (m *Module) file(name string) (*syntax.File, string) {
	dot := strings.LastIndex(name, ".")
	path := "code/" + strings.ReplaceAll(name[:max(0, dot)], ".", "/") + ".py"
	if m.parsed[path] == nil {
		f, err := syntax.Parse(m.sources[path])
		if err != nil {
			refusef("cannot read the code in %.200s: %v", path, err)
		}
		m.parsed[path] = f
	}
	return m.parsed[path], name[dot+1:]
}

func (m *Module) class(name string) *syntax.Class {
	f, last := m.file(name)
	if f.Classes[last] == nil {
		refusef("the file has no code for the class %.200s", name)
	}
	return f.Classes[last]
}
