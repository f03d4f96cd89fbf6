package policy

import (
	"cmp"
	"slices"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/model"
)

// maxEvery is 5 s at the usual rate: longer than an output could stay true of a robot that walks.
const maxEvery = 250

// Slow reports whether the network runs beside the tick.
func (n *Network) Slow() bool { return n.Every > 0 }

// Lag is the number of ticks from a slow network's inputs to the first use of its outputs, and 0 for any other.
func (n *Network) Lag() int { return cmp.Or(n.Delay, n.Every) }

func (s *Spec) validatePace(field string, n *Network) error {
	owner, _, _, _ := s.Action.From.split()
	switch {
	case n.Every < 0 || n.Every > maxEvery:
		return errorAt(field+".every_ticks", "found %d, expected 1 to %d", n.Every, maxEvery)
	case n.Delay != 0 && !n.Slow():
		return errorAt(field+".delay_ticks", "only a network with `every_ticks` has a delay")
	case n.Delay < 0 || n.Delay > n.Every:
		return errorAt(field+".delay_ticks", "found %d, expected 1 to %d: a run must end before the next begins",
			n.Delay, n.Every)
	case n.Slow() && owner == n.Name:
		return errorAt(field+".every_ticks", "network %q gives the action, so it must run within each tick\n"+
			"  to run the whole policy less often, lower `rate_hz`", n.Name)
	}
	return nil
}

// SlowNetwork is a pipeline's network that has Network.Every. A run begins at a Commit, and an Infer some
// ticks later takes its outputs in. That Infer does the work itself, unless someone has done it meanwhile,
// between a Take and a Give. The bits are the same either way.
//
// Its methods belong to the pipeline's goroutine, between ticks. Only the session travels.
type SlowNetwork struct {
	*network
	index        int
	every, delay int
	// session holds the inputs of the latest run, and its outputs once they are computed.
	session         *model.Session
	inputs, outputs [][]float32 // the session's

	held    [][]float32 // the outputs in force
	age     int         // committed ticks since the latest run began, up to every
	running bool        // its outputs are not in force yet

	// These say only who does the work, so a snapshot leaves them out.
	taken, given bool
}

func (p *Pipeline) newSlowNetwork(index int) *SlowNetwork {
	spec := &p.policy.spec.Networks[index]
	s := &SlowNetwork{
		network: &p.policy.networks[index], index: index, every: spec.Every, delay: spec.Lag(),
		session: p.sessions[index],
	}
	for i := range s.model.Inputs() {
		s.inputs = append(s.inputs, s.session.Input(i))
	}
	for i, port := range s.model.Outputs() {
		s.outputs = append(s.outputs, s.session.Output(i))
		s.held = append(s.held, make([]float32, port.Len()))
	}
	return s
}

// SlowNetworks lists those networks that run beside the tick.
func (p *Pipeline) SlowNetworks() []*SlowNetwork {
	return slices.DeleteFunc(slices.Clone(p.slow), func(s *SlowNetwork) bool { return s == nil })
}

// NewSession allocates a session for Take and Give.
func (s *SlowNetwork) NewSession() *model.Session { return s.model.NewSession() }

// Take reports whether a run waits for someone to do it, and if so fills the session's inputs.
// Run the session anywhere, and Give it back before the next Take.
func (s *SlowNetwork) Take(session *model.Session) bool {
	if !s.running || s.taken {
		return false
	}
	for i, values := range s.inputs {
		copy(session.Input(i), values)
	}
	s.taken = true
	return true
}

// Give hands in the outputs of the run that was taken last. They are dropped if the pipeline has moved on.
func (s *SlowNetwork) Give(session *model.Session) {
	if !s.taken {
		return
	}
	for i, values := range s.outputs {
		copy(values, session.Output(i))
	}
	s.given = true
}

// Late is the network's bit for InferWithout if the next tick wants outputs that have not been given, and else 0.
func (s *SlowNetwork) Late() uint32 {
	if s.due() && !s.given {
		return 1 << s.index
	}
	return 0
}

func (s *SlowNetwork) due() bool { return s.running && s.age >= s.delay }

func (s *SlowNetwork) finite() bool {
	return !slices.ContainsFunc(s.held, func(values []float32) bool { return !allFinite(values) })
}

// collect puts the latest run's outputs in force.
func (s *SlowNetwork) collect() {
	if !s.given {
		s.session.Run()
	}
	for i, values := range s.outputs {
		copy(s.held[i], values)
	}
	for _, c := range s.carries {
		copy(s.inputs[c.input], s.held[c.output])
	}
	s.running, s.taken, s.given = false, false, false
}

// commitSlow begins a run when it is time, which a late one puts off.
func (p *Pipeline) commitSlow(s *SlowNetwork) {
	if !s.running && s.age == s.every {
		p.fillInputs(s.index)
		s.running, s.age = true, 0
	}
	s.age = min(s.age+1, s.every)
}

func (s *SlowNetwork) reset() {
	for _, values := range s.held {
		clear(values)
	}
	s.age, s.running, s.taken, s.given = s.every, false, false, false
}

// visit keeps a run's inputs, from which a restored pipeline computes its outputs afresh.
func (s *SlowNetwork) visit(c *snapshot.Codec) {
	snapshot.Below(c, &s.age, s.every+1)
	c.Bool(&s.running)
	c.Floats(s.inputs...)
	c.Floats(s.held...)
	if c.Restoring {
		s.taken, s.given = false, false
	}
}
