package decode

import (
	"cmp"

	"github.com/trotrt/trot/model/internal/ir"
)

// node is a NodeProto whose names are not yet resolved, since a function's body may be used often.
type node struct {
	name            string
	op              functionKey
	inputs, outputs []string
	attrs           []attribute
}

type attribute struct {
	name, ref string
	encoded   []byte // a value that onnx-go can decode, without its name
	tensor    *ir.Tensor
	branch    *branch
}

type functionKey struct{ domain, name, overload string }

type function struct {
	inputs, outputs []string
	defaults        []attribute
	nodes           []*node
	opset           int
}

// scope is the graph itself, one call of a function, or one branch of an If.
type scope struct {
	outer        *scope // of a branch, which sees the names around it
	branch       *ir.Branch
	ids          map[string]ir.ID
	attrs        map[string]attribute
	prefix       string
	opset, depth int
}

// id finds a name in a scope or in those around it, and declares it if it is new.
func (r *reader) id(s *scope, name string) ir.ID {
	if id, ok := s.ids[name]; ok {
		return id
	}
	if s.outer != nil {
		return r.id(s.outer, name)
	}
	return r.declare(s, name)
}

func (r *reader) declare(s *scope, name string) ir.ID {
	if name == "" {
		return ir.Absent
	}
	s.ids[name] = ir.ID(len(r.g.Names))
	r.g.Names = append(r.g.Names, name)
	return s.ids[name]
}

func (r *reader) operand(f field) string {
	count(&r.names, ir.MaxEdges, "operands and attributes")
	return f.text()
}

func (r *reader) node(data []byte) *node {
	count(&r.parsed, ir.MaxNodes, "nodes")
	n := new(node)
	for f := range fields(data) {
		switch f.num {
		case nodeInput:
			n.inputs = append(n.inputs, r.operand(f))
		case nodeOutput:
			n.outputs = append(n.outputs, r.operand(f))
		case nodeName:
			n.name = ir.Shorten(f.text())
		case nodeOp:
			n.op.name = ir.Shorten(f.text())
		case nodeDomain:
			n.op.domain = ir.Shorten(f.text())
		case nodeOverload:
			n.op.overload = ir.Shorten(f.text())
		case nodeAttribute:
			n.attrs = append(n.attrs, r.attribute(f.data))
		}
	}
	return n
}

// plainKinds are the types of attribute that onnx-go decodes: float, int, string and lists of those.
var plainKinds = map[uint64]bool{1: true, 2: true, 3: true, 6: true, 7: true, 8: true}

func (r *reader) attribute(data []byte) (a attribute) {
	count(&r.names, ir.MaxEdges, "operands and attributes")
	var kind uint64
	var tensor field
	var graph []byte
	for f := range fields(data) {
		switch f.num {
		case attrName:
			a.name = ir.Shorten(f.text())
		case attrRef:
			a.ref = ir.Shorten(f.text())
		case attrTensor, attrSparse:
			tensor = f
		case attrGraph:
			graph = f.data
		case attrType:
			kind = f.value
			fallthrough
		case attrFloat, attrInt, attrString, attrFloats, attrInts, attrStrings:
			checkLists(len(a.encoded) + len(f.whole))
			a.encoded = append(a.encoded, f.whole...)
		}
	}
	if tensor.num != 0 {
		a.tensor = &r.tensor(tensor.data, tensor.num == attrSparse).Tensor
	}
	if graph != nil && (a.name == thenBranch || a.name == elseBranch) {
		a.branch = r.branch(graph)
	}
	if kind == 0 && a.ref == "" {
		refusef("attribute %s has no type; export the model again", ir.Quote(a.name))
	}
	if !plainKinds[kind] { // such as the body of a loop, whose operator is refused by name
		a.encoded = nil
	}
	return a
}

func (r *reader) function(data []byte) {
	var key functionKey
	fn := new(function)
	for f := range fields(data) {
		switch f.num {
		case functionName:
			key.name = ir.Shorten(f.text())
		case functionDomain:
			key.domain = ir.Shorten(f.text())
		case functionOverload:
			key.overload = ir.Shorten(f.text())
		case functionInput:
			fn.inputs = append(fn.inputs, r.operand(f))
		case functionOutput:
			fn.outputs = append(fn.outputs, r.operand(f))
		case functionDefault:
			fn.defaults = append(fn.defaults, r.attribute(f.data))
		case functionNode:
			fn.nodes = append(fn.nodes, r.node(f.data))
		case functionOpset:
			fn.opset = opset(f, fn.opset)
		}
	}
	r.functions[key] = fn
}

// inline emits nodes, with each call of a local function replaced by its body.
func (r *reader) inline(s *scope, nodes []*node) {
	for _, n := range nodes {
		count(&r.flat.visited, ir.MaxNodes, "nodes")
		r.flat.charge(n.inputs, n.outputs, n.attrs)
		out := &ir.Node{Name: n.name, Op: n.op.name, Opset: s.opset, Branch: s.branch}
		if s.prefix != "" {
			out.Name = ir.Shorten(s.prefix + "/" + cmp.Or(n.name, n.op.name))
		}
		if !standard(n.op.domain) {
			out.Op = n.op.domain + "." + n.op.name
		}
		inputs, outputs, attrs := r.ids(s, n.inputs), r.ids(s, n.outputs), s.resolve(n.attrs)
		fn := r.functions[n.op]
		switch {
		case fn != nil:
			r.call(s, out, fn, inputs, outputs, attrs)
		case out.Op == "If":
			r.flat.add(out, r.inlineBranches(s, n, inputs), outputs, attrs)
		default:
			r.flat.add(out, inputs, outputs, attrs)
		}
	}
}

func (r *reader) ids(s *scope, names []string) []ir.ID {
	ids := make([]ir.ID, len(names))
	for i, name := range names {
		ids[i] = r.id(s, name)
	}
	return ids
}

// resolve replaces references to the caller's attributes by their values.
func (s *scope) resolve(attrs []attribute) (resolved []attribute) {
	for _, a := range attrs {
		if a.ref != "" {
			from := s.attrs[a.ref]
			a = attribute{name: a.name, encoded: from.encoded, tensor: from.tensor}
		}
		if a.encoded != nil || a.tensor != nil {
			resolved = append(resolved, a)
		}
	}
	return resolved
}

// call emits the body of a function in place of the node at, which calls it.
func (r *reader) call(outer *scope, at *ir.Node, fn *function, inputs, outputs []ir.ID, attrs []attribute) {
	if outer.depth >= ir.MaxCallDepth {
		refusef("function %s calls itself, or is nested over the limit of %d deep", ir.Quote(at.Op), ir.MaxCallDepth)
	}
	if len(inputs) > len(fn.inputs) || len(outputs) > len(fn.outputs) {
		refusef("function %s has %d inputs and %d outputs, but is called with %d and %d",
			ir.Quote(at.Op), len(fn.inputs), len(fn.outputs), len(inputs), len(outputs))
	}
	r.flat.charge(fn.inputs, fn.outputs, fn.defaults)

	s := &scope{
		branch: outer.branch,
		ids:    map[string]ir.ID{},
		attrs:  map[string]attribute{},
		prefix: cmp.Or(at.Name, at.Op),
		opset:  cmp.Or(fn.opset, outer.opset),
		depth:  outer.depth + 1,
	}
	for _, a := range fn.defaults {
		s.attrs[a.name] = a
	}
	for _, a := range attrs {
		s.attrs[a.name] = a
	}
	for i, name := range fn.inputs {
		s.ids[name] = ir.Absent
		if i < len(inputs) {
			s.ids[name] = inputs[i]
		}
	}
	for i, id := range outputs {
		same, bound := s.ids[fn.outputs[i]]
		switch {
		case id == ir.Absent:
		case bound: // the function returns an input, or one value twice
			identity := &ir.Node{Name: at.Name, Op: "Identity", Opset: s.opset, Branch: s.branch}
			r.flat.add(identity, []ir.ID{same}, []ir.ID{id}, nil)
		default:
			s.ids[fn.outputs[i]] = id
		}
	}
	r.inline(s, fn.nodes)
}
