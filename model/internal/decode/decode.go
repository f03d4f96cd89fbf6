package decode

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/trotrt/trot/model/internal/ir"
)

// File reads the model called name in fsys. Its external data comes from folder.
func File(fsys fs.FS, name string, folder fs.FS) (*ir.Graph, error) {
	data, err := readModel(fsys, name)
	if err != nil {
		return nil, err
	}
	r := newReader(folder)
	if err := r.read(data); err != nil {
		return nil, err
	}
	return r.g, nil
}

func readModel(fsys fs.FS, name string) ([]byte, error) {
	data, err := readFile(fsys, name)
	if err != nil {
		return nil, err
	}
	return data, otherFormat(data)
}

func readFile(fsys fs.FS, name string) ([]byte, error) {
	f, size, err := openRegular(fsys, name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if size > ir.MaxFileBytes {
		return nil, fmt.Errorf("a file of %d MiB is over the size limit of %d MiB of weights",
			size>>20, ir.MaxWeightBytes>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(f, data); err != nil {
		return nil, err
	}
	return data, nil
}

// openRegular looks before it opens, since opening a pipe would block.
func openRegular(fsys fs.FS, name string) (f fs.File, size int64, err error) {
	info, err := fs.Stat(fsys, name)
	switch {
	case err != nil:
	case info.IsDir():
		err = errors.New("is a folder, where a file was expected")
	case !info.Mode().IsRegular():
		err = errors.New("is not a regular file")
	default:
		size = info.Size()
		f, err = fsys.Open(name)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // the caller names the file
	}
	return f, size, err
}

// reader makes the pass over one file. Its methods refuse a bad one by a panic, which read recovers.
type reader struct {
	g         *ir.Graph
	folder    fs.FS
	seen      map[string]bool // files of external data
	functions map[functionKey]*function
	tensors   []*stored
	weights   int64 // bytes
	parsed    int   // nodes read from the file
	names     int   // operands and attributes read from the file
	nesting   int   // of the branch that is being read
	flat      flattened
}

func newReader(folder fs.FS) *reader {
	g := &ir.Graph{Metadata: map[string]string{}, Names: []string{ir.Absent: ""}, Constants: map[ir.ID]*ir.Tensor{}}
	return &reader{g: g, folder: folder, seen: map[string]bool{}, functions: map[functionKey]*function{}}
}

// recoverRefusal is deferred, and turns a refusal into an error.
func recoverRefusal(err *error) {
	switch r := recover().(type) {
	case nil:
	case refusal:
		*err = r.error
	default:
		panic(r)
	}
}

func (r *reader) read(data []byte) (err error) {
	defer recoverRefusal(&err)
	r.graph(r.model(data))
	if err := r.flat.decode(r.g); err != nil {
		return err
	}
	for _, t := range r.tensors {
		r.load(t)
		r.g.Values += int64(len(t.Data))
	}
	return nil
}

// model reads all of a ModelProto but its graph, which it returns.
func (r *reader) model(data []byte) (graph []byte) {
	var producer [2]string
	entries := 0
	for f := range fields(data) {
		count(&entries, ir.MaxEntries, "functions and metadata entries")
		switch f.num {
		case modelProducer, modelProducerVersion:
			producer[f.num-modelProducer] = f.text()
		case modelGraph:
			graph = f.data
		case modelOpset:
			r.g.Opset = opset(f, r.g.Opset)
		case modelMetadata:
			key, value := f.pair()
			r.g.Metadata[key] = value
		case modelFunction:
			r.function(f.data)
		}
	}
	r.g.Producer = strings.TrimSpace(producer[0] + " " + producer[1])
	if len(graph) == 0 {
		refusef("the file holds no graph: it is truncated, or is not an ONNX model")
	}
	if r.g.Opset == 0 {
		refusef("the file names no ONNX opset: it is truncated, or was not written by an exporter")
	}
	return graph
}

// opset is the version that f imports of ONNX's own operators, or otherwise for another domain.
func opset(f field, otherwise int) int {
	var domain string
	var version uint64
	for e := range fields(f.data) {
		switch e.num {
		case opsetDomain:
			domain = e.text()
		case opsetVersion:
			version = e.value
		}
	}
	if !standard(domain) {
		return otherwise
	}
	if version < 1 || version > ir.MaxOpset {
		refusef("opset %d is not supported; export with an opset from 9 to %d", int64(version), ir.MaxOpset)
	}
	return int(version)
}

func standard(domain string) bool { return domain == "" || domain == "ai.onnx" }

// count adds one to n, and refuses the model if that passes the limit.
func count(n *int, limit int, what string) {
	*n++
	if *n > limit {
		refusef("the model is over the limit of %d %s", limit, what)
	}
}

// graph reads the model's GraphProto.
func (r *reader) graph(data []byte) {
	top := &scope{ids: map[string]ir.ID{}, opset: r.g.Opset}
	var nodes []*node
	var inputs []ir.Port
	var ports, tensors int
	for f := range fields(data) {
		switch f.num {
		case graphNode:
			nodes = append(nodes, r.node(f.data))
		case graphInitializer, graphSparse:
			count(&tensors, ir.MaxEntries, "tensors")
			t := r.tensor(f.data, f.num == graphSparse)
			id := r.id(top, t.name)
			if id == ir.Absent || r.g.Constants[id] != nil {
				refusef("the name of tensor %s is empty or used twice", ir.Quote(t.name))
			}
			r.g.Constants[id] = &t.Tensor
		case graphInput:
			count(&ports, ir.MaxEntries, "inputs and outputs")
			inputs = append(inputs, r.port(top, f.data))
		case graphOutput:
			count(&ports, ir.MaxEntries, "inputs and outputs")
			r.g.Outputs = append(r.g.Outputs, r.port(top, f.data))
		}
	}
	for _, p := range inputs {
		if r.g.Constants[p.ID] == nil { // old exporters list the weights as inputs too
			r.g.Inputs = append(r.g.Inputs, p)
		}
	}
	if len(r.g.Outputs) == 0 {
		refusef("the graph has no outputs")
	}
	r.inline(top, nodes)
}

// port reads a ValueInfoProto.
func (r *reader) port(s *scope, data []byte) ir.Port {
	p := ir.Port{Name: string(last(data, valueName))}
	p.ID = r.id(s, p.Name)
	if p.ID == ir.Absent {
		refusef("an input or output has no name")
	}
	for f := range fields(last(last(data, valueType), typeTensor)) {
		switch f.num {
		case typeElement:
			p.Type = ir.Type(f.value)
		case typeShape:
			p.Shaped, p.Dims = true, dims(f.data)
		}
	}
	return p
}

func dims(shape []byte) (all []ir.Dim) {
	rank := 0
	for f := range fields(shape) {
		if f.num != shapeDim {
			continue
		}
		count(&rank, ir.MaxRank, "axes in a tensor")
		d := ir.Dim{Size: -1}
		for e := range fields(f.data) {
			switch e.num {
			case dimValue:
				d.Size = int64(e.value)
			case dimParam:
				d.Symbol = e.text()
			}
		}
		all = append(all, d)
	}
	return all
}

// last is the content of a field that is not repeated.
func last(message []byte, num protowire.Number) (data []byte) {
	for f := range fields(message) {
		if f.num == num {
			data = f.data
		}
	}
	return data
}
