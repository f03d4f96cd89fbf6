package torchscript

import "slices"

// kept is an attribute in which forward keeps tensors from one call to the next.
type kept struct {
	slot
	saved    []*tensor // the one that it holds, or those of its tuple or list
	memories []string  // for each, what a cell calls it, or ""
	ports    []string
	starts   []*tensor // for each, its value at a reset, or nil for zeros
}

// keptState lists the attributes that the dry run both read and changed, in the file's order.
func (t *trial) keptState() (state []*kept) {
	t.budget = budget{}
	owners := map[*storage]bool{}
	visited := map[*object]bool{}
	tensors := 0
	var visit func(o *object)
	visit = func(o *object) {
		visited[o] = true
		for _, name := range o.names {
			if child, ok := o.attributes[name].(*object); ok && !visited[child] {
				visit(child)
			}
			if k := t.keptIn(slot{o, name}, owners); k != nil {
				state = append(state, k)
				tensors += len(k.saved)
			}
		}
	}
	visit(t.root)
	visit(t.constants) // where a trace puts a tensor that is not a buffer
	if tensors > maxStates {
		overLimit(maxStates, "tensors of state")
	}
	for s := range t.assigned {
		if t.readFirst[s] && !visited[s.of] {
			refusef("forward keeps state in an object that lies in a list or a dict")
		}
	}
	return state
}

// keptIn is nil for an attribute that is no state. owners are the storages of the state so far.
func (t *trial) keptIn(s slot, owners map[*storage]bool) *kept {
	if !t.readFirst[s] {
		return nil
	}
	before := s.of.attributes[s.name]
	after, assigned := t.assigned[s]
	written := slices.ContainsFunc(t.flatten(before, ""), func(o output) bool { return t.written[o.storage] != nil })
	if !written && (!assigned || t.equal(before, after)) {
		return nil
	}
	k := &kept{slot: s, saved: heldTensors(s, before)}
	for _, saved := range k.saved {
		if owners[saved.storage] && t.written[saved.storage] != nil {
			refusef("forward changes %.100s, which shares its memory with other state", s.name)
		}
		owners[saved.storage] = true
		k.memories = append(k.memories, t.memories[saved.storage].name)
	}
	return k
}

func heldTensors(s slot, v any) (tensors []*tensor) {
	items, several := sequence(v)
	if !several {
		items = []any{v}
	}
	for _, item := range items {
		t, ok := item.(*tensor)
		if !ok || count(t.shape) == 0 {
			refusef("forward keeps state in %.100s, which must hold a tensor from the start, and not %s",
				s.name, kindOf(item))
		}
		tensors = append(tensors, t)
	}
	return tensors
}

// open puts inputs in the attribute's place. Trot's state starts at zeros. So does a cell's in training, whatever
// the file caught it at. Any other state that starts elsewhere is carried as its difference from that start.
func (k *kept) open(r *run, names portNames) {
	var items []any
	for i, saved := range k.saved {
		port := names.state(k.memories[i])
		value := r.input(port+"_in", saved.shape)
		var start *tensor
		switch {
		case !slices.ContainsFunc(r.values(saved), func(x float32) bool { return x != 0 }):
		case k.memories[i] != "":
			r.note("its memory starts from zeros, not from the saved values")
		default:
			start = r.clone(saved)
			value = r.binary("add", value, start)
		}
		k.ports = append(k.ports, port)
		k.starts = append(k.starts, start)
		items = append(items, value.of(saved.kind))
	}
	switch stored := k.of.attributes[k.name].(type) {
	case tuple:
		r.assigned[k.slot] = tuple{items, stored.fields}
	case *list:
		r.assigned[k.slot] = &list{items: items}
	default:
		r.assigned[k.slot] = items[0]
	}
}

// close makes outputs of what the attribute holds in the end.
func (k *kept) close(r *run) {
	final := heldTensors(k.slot, r.assigned[k.slot])
	if !slices.EqualFunc(final, k.saved, func(a, b *tensor) bool { return slices.Equal(a.shape, b.shape) }) {
		refusef("forward changes the shape of its state %.100s", k.name)
	}
	for i, t := range final {
		if k.starts[i] != nil {
			t = r.binary("sub", t, k.starts[i])
		}
		r.output(k.ports[i]+"_out", t)
	}
}
