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

// span is part of a network's output, or of the observations.
type span struct{ network, output, start, len int }

// observations is the network of a span that lies in the observations.
const observations = -1

// feed copies a span to a place in one of a network's inputs.
type feed struct {
	from      span
	input, at int
}

// carry is recurrent state: an output that becomes an input of the next run.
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
		names = append(names, g.Name)
		spans = append(spans, span{network: observations, start: g.start, len: g.len})
	}
	for i, n := range p.networks {
		for j, port := range n.model.Outputs() {
			names = append(names, p.spec.Networks[i].Name+"."+port.Name)
			spans = append(spans, span{network: i, output: j, len: port.Len()})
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
		return nil, errorAt(field, "nothing reads network %q; "+
			"name an output as %s.OUTPUT in `action.from` or in a later network's inputs", spec.Name, spec.Name)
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

// wire gives each of a network's inputs its sources, or the output that it carries over.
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
				return errorAt(field+".state."+in.Name,
					"output %q has shape %v, which does not fit input %q of shape %v",
					name, outputs[out].Shape, in.Name, in.Shape)
			}
			n.carries = append(n.carries, carry{i, out})
		} else if err := p.feed(field, spec, n, i); err != nil {
			return err
		}
	}
	return nil
}

// feed wires one input to its sources, which together must fill it.
func (p *Policy) feed(field string, spec *Network, n *network, input int) error {
	in := n.model.Inputs()[input]
	sources := spec.Inputs[in.Name]
	if len(sources) == 0 && !n.model.Reads(input) {
		return nil
	}
	if len(sources) == 0 {
		return errorAt(field, "nothing feeds input %q %v of %s\n"+
			"  add it to `inputs`, or to `state` if it is recurrent state", in.Name, in.Shape, spec.File)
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

	i := slices.IndexFunc(p.groups, func(g group) bool { return g.Name == string(sources[0]) })
	if i >= 0 && len(sources) == 1 {
		g := &p.groups[i]
		return errorAt("observations."+g.Name, "observation %q has %d values, but input %q of %s takes %d\n  %s",
			g.Name, at, in.Name, spec.File, in.Len(), p.widthHint(g, in.Len()))
	}
	return errorAt(field, "%v give %d values, but input %q of %s takes %d", sources, at, in.Name, spec.File, in.Len())
}
