package torchscript

import "github.com/trotrt/trot/internal/torchscript/syntax"

func (m *Module) forward() *syntax.Function {
	class := m.class(m.root.class)
	f := class.Methods["forward"]
	switch {
	case f == nil || len(f.Params) < 2:
		refusef("the module has no method forward that takes an observation")
	case class.Constants["__forward_hooks__"] != nil || class.Constants["__forward_pre_hooks__"] != nil:
		refusef("the module has hooks around forward")
	}
	if tensorsIn(f.Params[1].Type) != 1 {
		refusef("forward's argument %.100s is not one tensor", f.Params[1].Name)
	}
	return f
}

// fill makes a value of a type that holds only tensors, with each tensor from next.
func fill(of syntax.Expr, next func() any) (v any, ok bool) {
	generic, _ := of.(syntax.Index)
	name, _ := of.(syntax.Name)
	outer, _ := generic.Of.(syntax.Name)
	switch {
	case of == nil || name == "Tensor":
		return next(), true
	case outer == "Optional":
		return fill(generic.At, next)
	case outer != "Tuple":
		return nil, false
	}
	members, several := generic.At.(syntax.Tuple)
	if !several {
		members = syntax.Tuple{generic.At}
	}
	items := make([]any, len(members))
	for i, member := range members {
		items[i], ok = fill(member, next)
		if !ok {
			return nil, false
		}
	}
	return tuple{items: items}, true
}

// tensorsIn counts those of a type that holds only tensors.
func tensorsIn(of syntax.Expr) (n int) {
	_, ok := fill(of, func() any {
		n++
		return nil
	})
	if !ok {
		return 0
	}
	return n
}

// callForward passes the observation, and the state in the later arguments that hold tensors.
func (r *run) callForward(obs *tensor, state []*tensor) []output {
	f := r.forward()
	next := func() any {
		t := state[0]
		state = state[1:]
		return t
	}
	observation, _ := fill(f.Params[1].Type, func() any { return obs })
	args := []any{r.root, observation}
	var keywords []string
	for _, param := range f.Params[2:] {
		if len(state) > 0 && tensorsIn(param.Type) > 0 {
			v, _ := fill(param.Type, next)
			args = append(args, v)
			keywords = append(keywords, param.Name)
		}
	}
	return r.flatten(r.invoke(f, args, keywords), "")
}

// output is a tensor among forward's results, with its key or field if it has one.
type output struct {
	*tensor
	key string
}

// flatten lists the tensors in a value, however they are nested.
func (r *run) flatten(v any, key string) (outputs []output) {
	r.enter()
	defer r.leave()
	switch v := v.(type) {
	case *tensor:
		return []output{{v, key}}
	case *dict:
		for i, item := range v.values {
			outputs = append(outputs, r.flatten(item, r.text(v.keys[i]))...)
		}
	case *list, tuple:
		named, _ := v.(tuple)
		for i, item := range itemsOf(v) {
			field := ""
			if i < len(named.fields) {
				field = named.fields[i]
			}
			outputs = append(outputs, r.flatten(item, field)...)
		}
	}
	return outputs
}
