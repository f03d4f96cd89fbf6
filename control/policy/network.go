package policy

import (
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/model"
)

// network is a Network with its inputs wired.
type network struct {
	model   *model.Model
	feeds   []feed
	carries []carry

	prepares bool // part of its work can be done before the state arrives
	old      []oldPart
}

// span is part of the observations (network -1) or of a network's output.
type span struct{ network, output, start, len int }

type feed struct {
	from      span
	input, at int
}

type carry struct{ input, output int }

var slicePattern = regexp.MustCompile(`^(.*)\[(\d{0,9}):(\d{0,9})\]$`)

// split cuts a source into its owner, its output and its bounds; hi is -1 for "to the end".
func (s Source) split() (owner, output string, lo, hi int) {
	name := string(s)
	hi = -1
	if m := slicePattern.FindStringSubmatch(name); m != nil {
		name = m[1]
		lo, _ = strconv.Atoi(m[2]) // an empty bound is 0
		if m[3] != "" {
			hi, _ = strconv.Atoi(m[3])
		}
	}
	owner, output, _ = strings.Cut(name, ".")
	return owner, output, lo, hi
}

func portNames(ports []model.Port) []string {
	names := make([]string, len(ports))
	for i, port := range ports {
		names[i] = port.Name
	}
	return names
}

// resolve finds a source among the observations and the networks loaded so far.
func (p *Policy) resolve(field string, source Source) (span, error) {
	owner, output, lo, hi := source.split()
	name := strings.TrimSuffix(owner+"."+output, ".")
	var names []string
	var spans []span
	for _, g := range p.groups {
		names, spans = append(names, g.Name), append(spans, span{-1, 0, g.start, g.len})
	}
	for i, n := range p.networks {
		for j, port := range n.model.Outputs() {
			names, spans = append(names, p.spec.Networks[i].Name+"."+port.Name), append(spans, span{i, j, 0, port.Len()})
		}
	}
	found, err := indexes(field, "observation or output of an earlier network called", []string{name}, names)
	if err != nil {
		return span{}, err
	}
	s := spans[found[0]]
	if hi < 0 {
		hi = s.len
	}
	if lo >= hi || hi > s.len {
		return s, errorAt(field, "%s is empty or reaches past the %d values of %s", source, s.len, name)
	}
	s.start, s.len = s.start+lo, hi-lo
	return s, nil
}

// wanted lists the outputs of a network that anything reads; the model prunes the rest.
func (s *Spec) wanted(n *Network) []string {
	names := slices.Collect(maps.Values(n.State))
	sources := []Source{s.Action.From}
	for _, other := range s.Networks {
		for _, from := range other.Inputs {
			sources = append(sources, from...)
		}
	}
	for _, source := range sources {
		if owner, output, _, _ := source.split(); owner == n.Name && output != "" {
			names = append(names, output)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *Policy) compileNetworks() error {
	var names []string
	for i := range p.spec.Networks {
		names = append(names, p.spec.Networks[i].Name)
	}
	if err := distinct("networks", names); err != nil {
		return err
	}
	for i := range p.spec.Networks {
		field, spec := fmt.Sprintf("networks[%d]", i), &p.spec.Networks[i]
		if err := p.spec.validatePace(field, spec); err != nil {
			return err
		}
		m, err := p.load(field, spec)
		if err != nil {
			return err
		}
		n := network{model: m}
		if err := p.wire(field, spec, &n); err != nil {
			return err
		}
		p.networks = append(p.networks, n)
	}
	return p.bindAction()
}

func (p *Policy) load(field string, spec *Network) (*model.Model, error) {
	if strings.ContainsAny(spec.Name, ".[") {
		return nil, errorAt(field, "a network's name cannot hold a dot or a bracket")
	}
	if !fs.ValidPath(spec.File) || spec.Golden != "" && !fs.ValidPath(spec.Golden) {
		return nil, errorAt(field+".file", "a policy's files must lie inside its folder; copy them there")
	}
	outputs := p.spec.wanted(spec)
	if len(outputs) == len(spec.State) && !p.spec.reads(spec.Name) {
		return nil, errorAt(field, "nothing reads network %q; name an output as %s.OUTPUT in `action.from` or in a later network's inputs",
			spec.Name, spec.Name)
	}
	options := []model.Option{model.WithOutputs(outputs...)}
	for name, size := range spec.Dims {
		options = append(options, model.WithDim(name, size))
	}
	m, err := model.LoadFS(p.fsys, spec.File, options...)
	if err != nil {
		return nil, &Error{field + ".file", err}
	}
	return m, nil
}

// reads reports whether the action or any network takes an output of the named network.
func (s *Spec) reads(name string) bool { return len(s.wanted(&Network{Name: name})) > 0 }

func (p *Policy) wire(field string, spec *Network, n *network) error {
	inputs, outputs := n.model.Inputs(), n.model.Outputs()
	named := append(slices.Sorted(maps.Keys(spec.Inputs)), slices.Sorted(maps.Keys(spec.State))...)
	if _, err := indexes(field+".inputs", "input of "+spec.File+" called", named, portNames(inputs)); err != nil {
		return err
	}
	if err := distinct(field+".state", named); err != nil {
		return err
	}
	for i, in := range inputs {
		if name, ok := spec.State[in.Name]; ok {
			out := slices.Index(portNames(outputs), name)
			if outputs[out].Len() != in.Len() {
				return errorAt(field+".state."+in.Name, "output %q has shape %v, which does not fit input %q of shape %v",
					name, outputs[out].Shape, in.Name, in.Shape)
			}
			n.carries = append(n.carries, carry{i, out})
		} else if err := p.feed(field, spec, n, i); err != nil {
			return err
		}
	}
	return nil
}

func (p *Policy) feed(field string, spec *Network, n *network, input int) error {
	in := n.model.Inputs()[input]
	sources := spec.Inputs[in.Name]
	if len(sources) == 0 && !n.model.Reads(input) {
		return nil
	}
	if len(sources) == 0 {
		return errorAt(field, "nothing feeds input %q %v of %s\n  add it to `inputs`, or to `state` if it is recurrent state",
			in.Name, in.Shape, spec.File)
	}
	field += ".inputs." + in.Name
	at := 0
	for _, source := range sources {
		from, err := p.resolve(field, source)
		if err != nil {
			return err
		}
		n.feeds = append(n.feeds, feed{from, input, at})
		at += from.len
	}
	if at == in.Len() {
		return nil
	}
	if i := slices.IndexFunc(p.groups, func(g group) bool { return g.Name == string(sources[0]) }); i >= 0 && len(sources) == 1 {
		g := &p.groups[i]
		return errorAt("observations."+g.Name, "observation %q has %d values, but input %q of %s takes %d\n  %s",
			g.Name, at, in.Name, spec.File, in.Len(), p.widthHint(g, in.Len()))
	}
	return errorAt(field, "%v give %d values, but input %q of %s takes %d", sources, at, in.Name, spec.File, in.Len())
}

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
		case !slow.due():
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

// output is the one in force.
func (p *Pipeline) output(network, output int) []float32 {
	if slow := p.slow[network]; slow != nil {
		return slow.held[output]
	}
	return p.sessions[network].Output(output)
}

func (p *Pipeline) view(s span) []float32 {
	if s.network < 0 {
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
		if !allFinite(p.rings[i][int(p.commits%int64(g.depth))*g.frame:][:g.frame]) {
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
