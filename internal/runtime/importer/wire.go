package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

// network is a source model, with its recurrent state told apart from its other ports.
type network struct {
	path            string
	model           *model.Model
	inputs, outputs []model.Port
	state           map[string]string
	converted       *conversion // nil where path is an ONNX file
}

// openNetwork falls back on the action's output alone, if it is named, since the others may use any operator.
func openNetwork(path, action string) (*network, error) {
	m, err := model.Load(path)
	if output, _, _ := strings.Cut(action, "["); err != nil && output != "" {
		m, err = model.Load(path, model.WithOutputs(output))
	}
	if err != nil {
		return nil, err
	}
	n := newNetwork(path, m)
	n.dropUnread(func(outputs ...string) (*model.Model, error) {
		return model.Load(path, model.WithOutputs(outputs...))
	})
	return n, nil
}

func newNetwork(path string, m *model.Model) *network {
	n := &network{
		path: path, model: m, state: map[string]string{},
		inputs: slices.Clone(m.Inputs()), outputs: slices.Clone(m.Outputs()),
	}
	n.pairState(func(in, out model.Port) bool {
		return in.Len() == out.Len() && stateName(in.Name) != "" && stateName(in.Name) == stateName(out.Name)
	})
	// State has a layer axis, which tells it from a second observation that happens to be as wide as an output.
	n.pairState(func(in, out model.Port) bool { return len(in.Shape) > 2 && slices.Equal(in.Shape, out.Shape) })
	return n
}

// dropUnread leaves out the inputs that neither the action nor the state depends on, such as one for a critic.
// load gives the model with only some of its outputs.
func (n *network) dropUnread(load func(outputs ...string) (*model.Model, error)) {
	m := n.model
	named := where(n.outputs, namedLikeAction)
	if len(n.inputs) > 1 && len(n.outputs) > 1 && len(named) == 1 {
		if pruned, err := load(append(slices.Collect(maps.Values(n.state)), named[0].Name)...); err == nil {
			m = pruned
		}
	}
	read := where(n.inputs, func(in model.Port) bool {
		return m.Reads(slices.IndexFunc(m.Inputs(), func(p model.Port) bool { return p.Name == in.Name }))
	})
	if len(read) > 0 {
		n.inputs = read
	}
}

var (
	nonWord    = regexp.MustCompile(`[^a-z0-9]+`)
	directions = []string{"in", "out", "input", "output", "next", "new", "prev", "old", "init", "initial", "final"}
)

// stateName is what h_in and h_out, or h0 and hn, have in common.
func stateName(name string) string {
	words := nonWord.Split(strings.ToLower(name), -1)
	words = slices.DeleteFunc(words, func(w string) bool { return slices.Contains(directions, w) })
	name = strings.Join(words, "")
	if len(name) == 2 && strings.Contains("hc", name[:1]) && strings.Contains("01n", name[1:]) {
		return name[:1]
	}
	return name
}

// pairState takes the inputs and outputs that fit each other and nothing else. It leaves at least one of each.
func (n *network) pairState(fits func(in, out model.Port) bool) {
	for _, in := range slices.Clone(n.inputs) {
		outs := where(n.outputs, func(out model.Port) bool { return fits(in, out) })
		if len(outs) != 1 || len(n.inputs) == 1 || len(n.outputs) == 1 ||
			len(where(n.inputs, func(other model.Port) bool { return fits(other, outs[0]) })) != 1 {
			continue
		}
		n.state[in.Name] = outs[0].Name
		n.inputs = where(n.inputs, func(p model.Port) bool { return p.Name != in.Name })
		n.outputs = where(n.outputs, func(p model.Port) bool { return p.Name != outs[0].Name })
	}
}

func (n *network) width() (total int) {
	for _, in := range n.inputs {
		total += in.Len()
	}
	return total
}

func describe(ports []model.Port) string {
	var out []string
	for _, p := range ports {
		out = append(out, safetext.Sprintf("%s %v", p.Name, p.Shape))
	}
	return list(out)
}

// wire connects the observations, the networks and the action.
func (d *draft) wire() error {
	// A body takes all that its adaptation module does, and more.
	slices.SortStableFunc(d.networks, func(a, b *network) int { return cmp.Compare(a.width(), b.width()) })
	d.sizeExternal()
	d.fitScripts(d.observedWidth())
	d.nameScans()
	var sources []policy.Source
	for _, o := range d.spec.Observations {
		sources = append(sources, policy.Source(o.Name))
	}
	for i, n := range d.networks {
		spec := policy.Network{Name: "actor", Inputs: map[string][]policy.Source{}, State: n.state}
		switch {
		case d.inputs != nil:
			for j, input := range d.inputs {
				spec.Inputs[input] = sources[j : j+1]
			}
		case len(n.inputs) == 1:
			spec.Inputs[n.inputs[0].Name] = slices.Clone(sources)
		default:
			return fmt.Errorf("%s describes one input, but %s has %d that are not recurrent state: %s\n"+
				"  export state as NAME_in and NAME_out, "+
				"or wire the inputs in a policy.yaml of your own (docs/policies.md)",
				d.source, n.path, len(n.inputs), describe(n.inputs))
		}
		if i < len(d.networks)-1 {
			if len(n.outputs) != 1 {
				return fmt.Errorf("%s has %d outputs, expected the latent alone: %s",
					n.path, len(n.outputs), describe(n.outputs))
			}
			spec.Name = "adaptation"
			sources = append(sources, policy.Source(spec.Name+"."+n.outputs[0].Name))
		}
		d.spec.Networks = append(d.spec.Networks, spec)
	}
	return d.wireAction()
}

// sizeExternal gives an external term of unknown size what the input has left, and warns of every external term.
func (d *draft) sizeExternal() {
	left := d.networks[0].width()
	var open *policy.Term
	frames := 1
	for _, o := range d.spec.Observations {
		for i := range o.Terms {
			t := &o.Terms[i]
			n := framesOf(&o, t)
			left -= n * len(d.spec.Elements(t))
			if t.Kind != policy.ExternalTerm || t.External.Name == unknownTerms {
				continue
			}
			d.warnf("the policy observes %s, whose points Trot does not know: a program must supply it, "+
				"even in simulation, unless you make it a `height_scan` term (docs/perception.md)", t.External.Name)
			if t.External.Size == 0 {
				open, frames = t, n
			}
		}
	}
	if open != nil {
		open.External.Size = max(1, left/frames)
	}
}

var actionNames = []string{"actions", "action", "continuous_actions", "mu", "mean"}

func namedLikeAction(p model.Port) bool { return slices.Contains(actionNames, strings.ToLower(p.Name)) }

func (d *draft) wireAction() error {
	n, want := d.networks[len(d.networks)-1], len(d.spec.ActionJoints())
	fit := where(n.outputs, func(p model.Port) bool { return p.Len() == want })
	if named := where(fit, namedLikeAction); len(named) == 1 {
		fit = named
	}
	switch {
	case d.Action != "":
		d.spec.Action.From = policy.Source("actor." + d.Action)
		d.from["action.from"] = "--action"
	case d.namedAction != "":
		d.spec.Action.From = policy.Source("actor." + d.namedAction)
	case len(fit) == 1:
		d.spec.Action.From = policy.Source("actor." + fit[0].Name)
	case len(fit) == 0 && d.skipped != nil:
		return safetext.Errorf("%s: unknown action term %s; "+
			"the network gives %s, and the known terms take only %d values\n"+
			"  write policy.yaml with its `action` (docs/policies.md)",
			d.source, list(d.skipped), describe(n.outputs), want)
	default:
		return fmt.Errorf("%s drives %d joints, but %d outputs of %s have that many values: %s\n"+
			"  if one holds the action, name it with --action OUTPUT, or a part of it with --action 'OUTPUT[0:%d]'",
			d.source, want, len(fit), filepath.Base(n.path), describe(n.outputs), want)
	}
	for _, name := range d.skipped {
		d.warnf("skipped the unknown action term %s, which takes none of the network's output; "+
			"its joints hold their default pose", name)
	}
	return nil
}

func (n *network) normalises() bool {
	for i := range n.model.Inputs() {
		if _, _, ok := n.model.Normalizer(i); ok {
			return true
		}
	}
	return false
}
