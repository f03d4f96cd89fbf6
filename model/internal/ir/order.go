package ir

import (
	"fmt"
	"slices"
	"strings"
)

// Needed returns the nodes that the outputs depend on, each after those that feed it.
// A file that is already in such an order keeps it.
func (g *Graph) Needed(outputs []Port) ([]*Node, error) {
	o := orderer{g: g, maker: make([]int, len(g.Names)), state: make([]visit, len(g.Nodes))}
	if err := o.findMakers(); err != nil {
		return nil, err
	}
	for _, p := range outputs {
		if o.maker[p.ID] == nobody {
			return nil, fmt.Errorf("no node makes the output %s; export the model again", Quote(p.Name))
		}
		if err := o.visit(o.maker[p.ID]); err != nil {
			return nil, err
		}
	}
	// The first walk found what is needed. The second takes those in the file's order.
	needed := slices.Sorted(slices.Values(o.order))
	clear(o.state)
	o.order = nil
	for _, i := range needed {
		if err := o.visit(i); err != nil {
			return nil, err
		}
	}
	nodes := make([]*Node, len(o.order))
	for k, i := range o.order {
		nodes[k] = g.Nodes[i]
	}
	return nodes, nil
}

// visit is how far a depth-first walk has got with a node. Meeting one that is open means a cycle.
type visit uint8

const (
	open visit = iota + 1
	done
)

// Makers of a value other than a node.
const (
	nobody = -1
	given  = -2
)

type orderer struct {
	g           *Graph
	maker       []int // by ID
	state       []visit
	path, order []int
}

func (o *orderer) findMakers() error {
	for id := range o.maker {
		o.maker[id] = nobody
	}
	o.maker[Absent] = given
	for id := range o.g.Constants {
		o.maker[id] = given
	}
	for _, p := range o.g.Inputs {
		if o.maker[p.ID] != nobody {
			return fmt.Errorf("two inputs are named %s", Quote(p.Name))
		}
		o.maker[p.ID] = given
	}
	for i, n := range o.g.Nodes {
		for _, id := range n.Outputs {
			if id == Absent {
				continue
			}
			if o.maker[id] != nobody {
				return fmt.Errorf("%s makes %s, which already exists", o.g.Describe(n), Quote(o.g.Names[id]))
			}
			o.maker[id] = i
		}
	}
	return nil
}

func (o *orderer) visit(i int) error {
	if i == given || o.state[i] == done {
		return nil
	}
	if o.state[i] == open {
		return o.cycle(i)
	}
	o.state[i] = open
	o.path = append(o.path, i)
	n := o.g.Nodes[i]
	for _, id := range n.needs() {
		if o.maker[id] == nobody {
			return fmt.Errorf("%s reads %s, which nothing makes; export the model again",
				o.g.Describe(n), Quote(o.g.Names[id]))
		}
		if err := o.visit(o.maker[id]); err != nil {
			return err
		}
	}
	o.path = o.path[:len(o.path)-1]
	o.state[i] = done
	o.order = append(o.order, i)
	return nil
}

func (o *orderer) cycle(start int) error {
	const most = 6
	loop := o.path[slices.Index(o.path, start):]
	var names []string
	for _, i := range loop[:min(len(loop), most)] {
		names = append(names, o.g.Describe(o.g.Nodes[i]))
	}
	if len(loop) > most {
		names = append(names, "...")
	}
	return fmt.Errorf("the graph has a cycle: %s needs %s\n"+
		"  recurrent state must leave as an output and come back as an input", strings.Join(names, " needs "), names[0])
}
