package policy

// Infer runs the networks on Observation, and leaves their result in Action.
func (p *Pipeline) Infer() { p.InferWithout(0) }

// InferWithout is Infer, but if bit i of late is set and Spec.Networks[i] is slow, its old outputs stay in force.
// It names a network whose new ones were due and so put off, or returns "".
func (p *Pipeline) InferWithout(late uint32) (putOff string) {
	for i, slow := range p.slow {
		switch {
		case slow == nil:
			p.fillInputs(i)
			p.sessions[i].Run()
		case !slow.due(): // its outputs stay in force
		case late&(1<<i) != 0:
			putOff = p.policy.spec.Networks[i].Name
		default:
			slow.collect()
		}
	}
	copy(p.raw, p.view(p.policy.action.from))
	return putOff
}

func (p *Pipeline) fillInputs(network int) {
	for _, f := range p.policy.networks[network].feeds {
		copy(p.sessions[network].Input(f.input)[f.at:], p.view(f.from))
	}
}

// commitNetworks passes the recurrent state on, and begins the slow networks' runs.
func (p *Pipeline) commitNetworks() {
	for i, s := range p.sessions {
		if p.slow[i] != nil {
			p.commitSlow(p.slow[i])
			continue
		}
		for _, c := range p.policy.networks[i].carries {
			copy(s.Input(c.input), s.Output(c.output))
		}
	}
}

// output is a network's output that is in force, which for a slow network may be some ticks old.
func (p *Pipeline) output(network, output int) []float32 {
	if slow := p.slow[network]; slow != nil {
		return slow.held[output]
	}
	return p.sessions[network].Output(output)
}

func (p *Pipeline) view(s span) []float32 {
	if s.network == observations {
		return p.observation[s.start:][:s.len]
	}
	return p.output(s.network, s.output)[s.start:][:s.len]
}

// Finite reports whether the action, the recurrent state and the observation are all finite.
func (p *Pipeline) Finite() bool {
	for i, n := range p.policy.networks {
		for _, c := range n.carries {
			if !allFinite(p.output(i, c.output)) {
				return false
			}
		}
	}
	// A network can squash an infinity that would then live on in the history.
	for i := range p.policy.groups {
		g := &p.policy.groups[i]
		if !allFinite(p.rings[i][p.head(g)*g.frame:][:g.frame]) {
			return false
		}
	}
	return allFinite(p.raw)
}

// FirstNonFinite names the first node of the last Infer that went non-finite, and its network's file.
// Of a slow network it names no node, since finding that would take longer than a tick has.
func (p *Pipeline) FirstNonFinite() (file, node string) {
	for i, s := range p.sessions {
		if slow := p.slow[i]; slow == nil {
			node = s.FirstNonFinite()
		} else if !slow.finite() {
			node = "an output"
		}
		if node != "" {
			return p.policy.spec.Networks[i].File, node
		}
	}
	return "", ""
}
