package torchscript

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/onnxwrite"
	"github.com/trotrt/trot/internal/torchscript/syntax"
)

// run is one call of forward. It changes nothing in the Module: what the code writes is kept here.
type run struct {
	budget
	*Module
	graph     *onnxwrite.Builder // nil in a dry run
	nodes     int
	emitted   map[viewKey]string
	written   map[*storage]*content
	assigned  map[slot]any
	readFirst map[slot]bool       // attributes whose stored value was read
	memories  map[*storage]memory // what recurrent cells took as their state
	notes     []string
	// slicedBatch says that a slice went past an axis of size 1. That is legal, but it is also what code
	// that expects no batch does to a batch of one.
	slicedBatch bool
}

// slot is an attribute of an object.
type slot struct {
	of   *object
	name string
}

func newRun(m *Module, graph *onnxwrite.Builder) *run {
	return &run{
		Module:    m,
		graph:     graph,
		emitted:   map[viewKey]string{},
		written:   map[*storage]*content{},
		assigned:  map[slot]any{},
		readFirst: map[slot]bool{},
		memories:  map[*storage]memory{},
	}
}

// scope is a function's variables.
type scope map[syntax.Name]any

// invoke follows a function. keywords name the last of the arguments.
func (r *run) invoke(f *syntax.Function, args []any, keywords []string) any {
	given := len(args) - len(keywords)
	s := scope{}
	r.spend(len(f.Params) * (1 + len(keywords)))
	for i, param := range f.Params {
		named := slices.Index(keywords, param.Name)
		switch {
		case i < given:
			s[syntax.Name(param.Name)] = args[i]
		case named >= 0:
			s[syntax.Name(param.Name)] = args[given+named]
		case param.Default != nil:
			s[syntax.Name(param.Name)] = r.eval(param.Default, nil)
		default:
			refusef("%.100s gets no value for its argument %.100s", f.Name, param.Name)
		}
	}
	result, _ := r.block(f.Body, s)
	return result
}

func (r *run) block(body []syntax.Stmt, s scope) (result any, returned bool) {
	r.enter()
	defer r.leave()
	for _, statement := range body {
		result, returned = r.statement(statement, s)
		if returned {
			break
		}
	}
	return result, returned
}

func (r *run) statement(statement syntax.Stmt, s scope) (result any, returned bool) {
	r.spend(1)
	switch st := statement.(type) {
	case syntax.Assign:
		if st.Value != nil {
			r.assign(st.Target, r.eval(st.Value, s), s)
		}
	case syntax.Return:
		return r.eval(st.Value, s), true
	case syntax.With:
		return r.block(st.Body, s)
	case syntax.If:
		if as[bool](r.eval(st.Cond, s)) {
			return r.block(st.Then, s)
		}
		return r.block(st.Else, s)
	case syntax.For:
		for _, item := range itemsOf(r.eval(st.Over, s)) {
			r.assign(st.Target, item, s)
			result, returned = r.block(st.Body, s)
			if returned {
				break
			}
		}
	case syntax.While:
		for !returned && as[bool](r.eval(st.Cond, s)) {
			result, returned = r.block(st.Body, s)
		}
	default:
		r.eval(st, s)
	}
	return result, returned
}

func (r *run) assign(target syntax.Expr, v any, s scope) {
	r.spend(1)
	switch t := target.(type) {
	case syntax.Name:
		s[t] = v
	case syntax.Attribute:
		r.assigned[slot{as[*object](r.eval(t.Of, s)), t.Name}] = v
	case syntax.Tuple:
		items := itemsOf(v)
		if len(items) != len(t) {
			mismatchf("%d values are unpacked into %d", len(items), len(t))
		}
		for i := range t {
			r.assign(t[i], items[i], s)
		}
	default:
		refusef("the code has an assignment of a form that Trot does not know")
	}
}

func (r *run) eval(expr syntax.Expr, s scope) any {
	r.enter()
	defer r.leave()
	switch e := expr.(type) {
	case syntax.Literal:
		return e.Value
	case syntax.Name:
		if v, ok := s[e]; ok {
			return v
		}
		if e == "CONSTANTS" {
			return r.constants
		}
		return global(e)
	case syntax.Attribute:
		return r.attribute(r.eval(e.Of, s), e.Name)
	case syntax.Index:
		return r.item(r.eval(e.Of, s), r.eval(e.At, s))
	case syntax.Tuple:
		return tuple{items: r.evalEach(e, s)}
	case syntax.List:
		return &list{items: r.evalEach(e, s)}
	case syntax.Dict:
		d := &dict{}
		for pair := range slices.Chunk(r.evalEach(e, s), 2) {
			r.setItem(d, pair[0], pair[1])
		}
		return d
	}
	return r.evalCall(expr.(syntax.Call), s)
}

func (r *run) evalEach(exprs []syntax.Expr, s scope) []any {
	values := make([]any, len(exprs))
	for i, e := range exprs {
		values[i] = r.eval(e, s)
	}
	return values
}

// attribute is of.name. An object's is what this run assigned, or else what the file stores, or else its class's.
func (r *run) attribute(of any, name string) any {
	switch of := of.(type) {
	case global:
		r.spendValues(len(of) + len(name))
		return of + "." + global(name)
	case tuple:
		r.spendValues(len(of.fields))
		if i := slices.Index(of.fields, name); i >= 0 && i < len(of.items) {
			return of.items[i]
		}
	}

	o := as[*object](of)
	if name == "training" {
		return false // legged_gym and others save without calling eval
	}
	if v, ok := r.assigned[slot{o, name}]; ok {
		return v
	}
	if v, ok := o.attributes[name]; ok {
		r.readFirst[slot{o, name}] = true
		return v
	}

	r.spendValues(len(o.class))
	class := r.class(o.class)
	if f := class.Methods[name]; f != nil {
		return method{o, f}
	}
	if class.Constants[name] == nil {
		refusef("the class %.200s has no %.100s", o.class, name)
	}
	return r.eval(class.Constants[name], nil)
}

func (r *run) evalCall(c syntax.Call, s scope) any {
	switch f := r.eval(c.Func, s).(type) {
	case method:
		return r.invoke(f.Function, append([]any{f.self}, r.evalEach(c.Args, s)...), c.Keywords)
	case global:
		if v, ok := r.evalBuiltin(f, c.Args, s); ok {
			return v
		}
		if strings.HasPrefix(string(f), "__torch__.") {
			return r.callDefined(string(f), r.evalEach(c.Args, s), c.Keywords)
		}
		return r.operate(string(f), r.evalEach(c.Args, s), c.Keywords)
	default:
		refusef("the code calls %s", kindOf(f))
		return nil
	}
}

// evalBuiltin is for getattr, and for the functions that take a type, which is not a value.
func (r *run) evalBuiltin(f global, args []syntax.Expr, s scope) (any, bool) {
	switch {
	case f == "uninitialized":
		return nil, true
	case len(args) != 2:
		return nil, false
	case f == "getattr":
		return r.attribute(r.eval(args[0], s), as[string](r.eval(args[1], s))), true
	case f == "isinstance":
		return r.isInstance(r.eval(args[0], s), args[1]), true
	case f != "annotate" && f != "unchecked_cast":
		return nil, false
	}
	v := r.eval(args[1], s)
	wanted, _ := args[0].(syntax.Name)
	if t, ok := v.(*tensor); ok && (wanted == "int" || wanted == "float" || wanted == "number") {
		return r.number(t), true
	}
	return v, true
}

func (r *run) isInstance(v any, types syntax.Expr) bool {
	r.spend(1)
	switch t := types.(type) {
	case syntax.Tuple:
		return slices.ContainsFunc(t, func(one syntax.Expr) bool { return r.isInstance(v, one) })
	case syntax.Index: // such as List[int]
		return r.isInstance(v, t.Of)
	}
	name, _ := types.(syntax.Name)
	example, known := map[syntax.Name]any{
		"Tensor": &tensor{}, "int": 0, "float": 0.0, "bool": false, "str": "", "NoneType": nil,
		"List": &list{}, "Tuple": tuple{}, "Dict": &dict{},
	}[name]
	if !known {
		refusef("the code asks for a value's type, in a way that Trot does not know")
	}
	return kindOf(v) == kindOf(example)
}

// callDefined calls a function of the file's, or makes an instance of one of its classes.
func (r *run) callDefined(name string, args []any, keywords []string) any {
	if class, ok := strings.CutSuffix(name, ".__new__"); ok {
		return &object{class: class}
	}
	r.spendValues(len(name))
	file, last := r.file(name)
	if class := file.Classes[last]; class != nil && class.Base == "NamedTuple" {
		return tuple{args, class.Fields}
	}
	if file.Functions[last] == nil {
		refusef("the file has no code for %.200s", name)
	}
	return r.invoke(file.Functions[last], args, keywords)
}
