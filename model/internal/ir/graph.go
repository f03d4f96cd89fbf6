// Package ir holds an ONNX graph as the file states it, and the limits on its size.
package ir

import (
	"fmt"
	"slices"
	"strings"
)

// An ID stands for a named value of the graph.
type ID int

// Absent is an optional input or output that was left out.
const Absent ID = 0

// Graph is a model with its local functions and the branches of each If inlined.
type Graph struct {
	Producer  string
	Opset     int
	Metadata  map[string]string
	Files     []string // the external data that was read
	Names     []string // by ID
	Inputs    []Port
	Outputs   []Port
	Constants map[ID]*Tensor
	Nodes     []*Node
	Values    int64 // in all the file's tensors
}

// Port is a declared input or output.
type Port struct {
	ID     ID
	Name   string
	Type   Type
	Dims   []Dim
	Shaped bool // the file gives the rank
}

// Dim is a declared dimension. Size is negative where it is symbolic or unknown.
type Dim struct {
	Size   int64
	Symbol string
}

// Node applies one operator.
type Node struct {
	Name            string
	Op              string // with its domain, unless that is ONNX's own
	Opset           int
	Inputs, Outputs []ID
	Attrs           map[string]any // float32, int64, string, a slice of those, or *Tensor
	Branch          *Branch        // nil unless the node is part of an If
}

// Branch is one side of an If. The If itself has as inputs its condition, then the results of the
// side for true, and then those of the side for false.
type Branch struct {
	Condition ID
	When      bool
	Outer     *Branch // where the If lies in a branch itself
}

// needs lists what must be computed before the node: its inputs, and the conditions that it runs under.
func (n *Node) needs() []ID {
	ids := slices.Clip(n.Inputs)
	for b := n.Branch; b != nil; b = b.Outer {
		ids = append(ids, b.Condition)
	}
	return ids
}

// FromPyTorch reports whether one of PyTorch's exporters wrote the file.
func (g *Graph) FromPyTorch() bool { return strings.HasPrefix(strings.ToLower(g.Producer), "pytorch") }

// Describe names a node for a message. One with no name is known by its output.
func (g *Graph) Describe(n *Node) string {
	if n.Name != "" {
		return fmt.Sprintf("node %s (%s)", Quote(n.Name), Shorten(n.Op))
	}
	for _, id := range n.Outputs {
		if id != Absent {
			return fmt.Sprintf("the %s node that makes %s", Shorten(n.Op), Quote(g.Names[id]))
		}
	}
	return fmt.Sprintf("an unnamed %s node", Shorten(n.Op))
}

// Shorten keeps the end of a name from a file, which is the telling part of an exporter's paths.
func Shorten(name string) string {
	const longest = 200
	if len(name) <= longest {
		return name
	}
	return "..." + strings.ToValidUTF8(name[len(name)-longest:], "")
}

// Quote shows a name from a file.
func Quote(name string) string { return fmt.Sprintf("%q", Shorten(name)) }

// QuoteAll shows the first few of a list of names.
func QuoteAll(names []string) string {
	const most = 24
	if len(names) == 0 {
		return "none"
	}
	var shown []string
	for _, n := range names[:min(len(names), most)] {
		shown = append(shown, Quote(n))
	}
	if len(names) > most {
		shown = append(shown, fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(shown, ", ")
}
