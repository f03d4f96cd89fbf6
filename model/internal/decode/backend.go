package decode

import (
	"fmt"
	"maps"
	"slices"
	"strconv"

	onnx "github.com/owulveryck/onnx-go"
	"gonum.org/v1/gonum/graph"
	"gonum.org/v1/gonum/graph/simple"

	"github.com/trotrt/trot/model/internal/ir"
)

// flattened is the graph as onnx-go gets it: no functions, no tensors, and each value named by its ID.
type flattened struct {
	encoded []byte     // a GraphProto
	nodes   []*ir.Node // what onnx-go does not pass on about each node

	// These count against the limits.
	visited, edges, names, lists int
}

func checkLists(bytes int) {
	if bytes > ir.MaxListBytes {
		refusef("the attributes are over the limit of %d MiB; store large constants as tensors", ir.MaxListBytes>>20)
	}
}

// charge counts a node or a call against the limits. onnx-go joins every input to every output.
func (f *flattened) charge(inputs, outputs []string, attrs []attribute) {
	f.edges += ir.Size(int64(max(1, len(inputs)))*int64(max(1, len(outputs)))) + len(attrs)
	if f.edges > ir.MaxEdges {
		refusef("the model is over the limit of %d operands and attributes", ir.MaxEdges)
	}
	for _, name := range slices.Concat(inputs, outputs) {
		f.names += len(name)
		if f.names > ir.MaxGraphBytes {
			refusef("the names of values are over the limit of %d MiB", ir.MaxGraphBytes>>20)
		}
	}
}

// add encodes a node for onnx-go, and keeps the tensors among its attributes.
func (f *flattened) add(n *ir.Node, inputs, outputs []ir.ID, attrs []attribute) {
	if len(outputs) == 0 {
		return
	}
	encoded := appendField(nil, nodeOp, []byte(n.Op))
	for _, id := range inputs {
		encoded = appendField(encoded, nodeInput, []byte(strconv.Itoa(int(id))))
	}
	for _, id := range outputs {
		encoded = appendField(encoded, nodeOutput, []byte(strconv.Itoa(int(id))))
	}
	n.Attrs = map[string]any{}
	for _, a := range attrs {
		if a.tensor != nil {
			n.Attrs[a.name] = a.tensor
			continue
		}
		f.lists += len(a.name) + len(a.encoded)
		checkLists(f.lists)
		named := append(appendField(nil, attrName, []byte(a.name)), a.encoded...)
		encoded = appendField(encoded, nodeAttribute, named)
	}
	f.encoded = appendField(f.encoded, graphNode, encoded)
	f.nodes = append(f.nodes, n)
}

// decode has onnx-go fill in the nodes.
func (f *flattened) decode(g *ir.Graph) error {
	g.Nodes = f.nodes
	if len(f.nodes) == 0 {
		return nil // onnx-go refuses a graph that only passes values through
	}
	for _, p := range g.Outputs {
		f.encoded = appendField(f.encoded, graphOutput, appendField(nil, valueName, []byte(strconv.Itoa(int(p.ID)))))
	}
	b := &backend{WeightedDirectedGraph: simple.NewWeightedDirectedGraph(0, 0), nodes: f.nodes}
	if err := onnx.NewModel(b).UnmarshalBinary(appendField(nil, modelGraph, f.encoded)); err != nil {
		return fmt.Errorf("%w (%w)", errDamaged, err)
	}
	return nil
}

// backend receives the graph from onnx-go. It notes edges in a list and not in the embedded
// graph, whose set of edges would lose the second operand of Mul(x, x).
type backend struct {
	*simple.WeightedDirectedGraph
	nodes  []*ir.Node // those still to come
	values int64
	inputs []ir.ID // of the node under way
}

// value is onnx-go's idea of a node: a named value.
type value struct {
	serial int64
	name   string
}

func (v *value) ID() int64           { return v.serial }
func (v *value) SetName(name string) { v.name = name }
func (v *value) GetName() string     { return v.name }

func (b *backend) NewNode() graph.Node {
	b.values++
	return &value{serial: b.values}
}

func (b *backend) AddNode(graph.Node) {}

// SetWeightedEdge is called for each output of a node with each input, whose position is the weight.
func (b *backend) SetWeightedEdge(e graph.WeightedEdge) {
	// A node with no inputs is given a made-up one, whose name is no number.
	if id, err := strconv.Atoi(e.To().(*value).name); err == nil && int(e.Weight()) == len(b.inputs) {
		b.inputs = append(b.inputs, ir.ID(id))
	}
}

// ApplyOperation is called for each node in turn, after its edges.
func (b *backend) ApplyOperation(op onnx.Operation, outputs ...graph.Node) error {
	n := b.nodes[0]
	n.Op, n.Inputs = op.Name, b.inputs
	b.nodes = b.nodes[1:]
	b.inputs = nil
	for _, out := range outputs {
		id, err := strconv.Atoi(out.(*value).name)
		if err != nil {
			return err
		}
		n.Outputs = append(n.Outputs, ir.ID(id))
	}
	maps.Copy(n.Attrs, op.Attributes)
	return nil
}
