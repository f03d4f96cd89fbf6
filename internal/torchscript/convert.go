package torchscript

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/trotrt/trot/internal/onnxwrite"
)

// Options say what the file does not.
type Options struct {
	// Width is the number of values in the observation. If it is 0, the first width that fits is taken.
	Width int
	// Output names forward's first result, "actions" by default.
	Output string
}

// Model is a converted module. Its input is "obs", and its recurrent state is NAME_in and NAME_out, from zeros.
type Model struct {
	ONNX  []byte
	Width int
	// Notes say where the model differs from the file as it was saved.
	Notes []string
}

// Convert writes forward as an ONNX model.
func (m *Module) Convert(o Options) (*Model, error) {
	var model *Model
	failed := catch(func() {
		dry := m.search(o.Width)
		g := onnxwrite.New()
		g.Opset = 20 // the first with Gelu
		g.Producer = "trot, from TorchScript"
		r := newRun(m, g)
		r.writeGraph(dry, o.Output)
		model = &Model{ONNX: g.Bytes(), Width: count(dry.obs), Notes: r.notes}
	})
	if failed != nil {
		return nil, failed.error
	}
	return model, nil
}

func (r *run) input(name string, shape []int) *tensor {
	if r.graph != nil {
		r.graph.Input(name, shape...)
	}
	return newTensor(floats, &content{name: name, shape: shape})
}

// writeGraph calls forward as the dry run did, with the state that it found as inputs and outputs.
func (r *run) writeGraph(dry *trial, first string) {
	obs := r.input("obs", dry.obs)
	names := portNames{"obs": true}
	var arguments []*tensor
	var ports []string
	for _, t := range dry.arguments {
		port := names.state(dry.memories[t.storage].name)
		ports = append(ports, port)
		arguments = append(arguments, r.input(port+"_in", t.shape))
	}
	kept := dry.keptState()
	for _, k := range kept {
		k.open(r, names)
	}

	results := r.callForward(obs, arguments)
	if len(results) != dry.results {
		refusef("what forward returns depends on its state")
	}

	r.writeResults(results, dry.returnedAs, names, first)
	for i, port := range ports {
		r.output(port+"_out", results[dry.returnedAs[i]].tensor)
	}
	for _, k := range kept {
		k.close(r)
	}
}

// writeResults leaves out the state, and any but the first result if it is random or empty.
func (r *run) writeResults(results []output, state []int, names portNames, first string) {
	if first == "" {
		first = "actions"
	}
	written := 0
	for i, out := range results {
		if slices.Contains(state, i) {
			continue
		}
		useless := r.content(out.tensor).random != "" || count(out.shape) == 0
		if written > 0 && useless {
			continue
		}
		written++
		name := fmt.Sprint("output", written)
		if plainKey.MatchString(out.key) {
			name = out.key
		} else if written == 1 {
			name = first
		}
		r.output(names.unique(name), out.tensor)
	}
}

// plainKey is a key that can name an output: it is like no node's name, and no state's.
var plainKey = regexp.MustCompile(`^[a-z]{2,30}(_[a-z]{4,30}){0,3}$`)

func (r *run) output(name string, t *tensor) {
	if op := r.content(t).random; op != "" {
		panic(failure{error: fmt.Errorf("forward draws random numbers with %s, so no run of it could be replayed\n"+
			"  export the policy's mean in place of a sample, as TorchScript or with examples/export/export.py", op)})
	}
	r.computed(floats, t.shape)
	r.graph.Output(name, r.valueName(t), t.shape...)
}

// portNames are those that are taken.
type portNames map[string]bool

func (taken portNames) unique(stem string) string {
	name := stem
	for i := 2; taken[name]; i++ {
		name = fmt.Sprint(stem, i)
	}
	taken[name] = true
	return name
}

// state takes the name that a cell gives its state, or "" for any other.
func (taken portNames) state(usual string) string {
	if usual == "" {
		usual = "state"
	}
	return taken.unique(usual)
}
