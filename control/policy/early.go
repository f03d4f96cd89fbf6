package policy

import "slices"

// oldPart is a stretch of a network's input that comes from an earlier frame of an observation.
type oldPart struct {
	group, age, from int // from is within the frame
	input, at, len   int
}

// findEarly tells each network of the tick which of its inputs are known before the tick's state is.
func (p *Policy) findEarly() {
	for i := range p.networks {
		n := &p.networks[i]
		old := p.oldParts(n)
		if p.spec.Networks[i].Slow() || len(old)+len(n.carries) == 0 {
			continue
		}
		var known [][]bool
		for _, port := range n.model.Inputs() {
			known = append(known, make([]bool, port.Len()))
		}
		for _, part := range old {
			copy(known[part.input][part.at:], slices.Repeat([]bool{true}, part.len))
		}
		for _, c := range n.carries {
			known[c.input] = slices.Repeat([]bool{true}, len(known[c.input]))
		}
		n.model, n.prepares = n.model.Knowing(known)
		n.old = old
	}
}

// oldParts lists what a network reads of the observations' history.
func (p *Policy) oldParts(n *network) (parts []oldPart) {
	for _, f := range n.feeds {
		if f.from.network != observations {
			continue
		}
		for g := range p.groups {
			for _, m := range p.groups[g].moves {
				start, end := max(m.to, f.from.start), min(m.to+m.len, f.from.start+f.from.len)
				if m.age > 0 && start < end {
					parts = append(parts, oldPart{
						group: g, age: m.age, from: m.from + start - m.to,
						input: f.input, at: f.at + start - f.from.start, len: end - start,
					})
				}
			}
		}
	}
	return parts
}

// Prepare does the part of the next Infer that depends only on the past, and reports whether there is any.
// Call it between ticks, or never: it changes no result.
func (p *Pipeline) Prepare() (worked bool) {
	for i := range p.policy.networks {
		n := &p.policy.networks[i]
		if !n.prepares {
			continue
		}
		for _, part := range n.old {
			g := &p.policy.groups[part.group]
			row := (p.head(g) - part.age + g.depth) % g.depth
			values := p.rings[part.group][row*g.frame+part.from:][:part.len]
			copy(p.sessions[i].Input(part.input)[part.at:], values)
		}
		p.sessions[i].Prepare()
		worked = true
	}
	return worked
}
