package parity

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/safetext"
)

// mostSources bounds the search for an input's order: each of the 120 orders of five loads the networks again.
const mostSources = 5

const missingTanh = "training's action is the tanh of this network's output"

// explainAction tries the networks' own causes first, since they have no free numbers.
func (c *checker) explainAction(b *block) []finding {
	for _, try := range []func() []finding{
		c.explainNetworks,
		func() []finding { return c.explain(b) },
		func() []finding { return c.squashedOtherwise(b) },
	} {
		if findings := try(); findings != nil {
			return findings
		}
	}
	return nil
}

// explainNetworks runs the networks as training may have, to find a way that gives the trace's actions.
func (c *checker) explainNetworks() []finding {
	if c.wouldMatch(c.policy, fmath.Tanh) {
		const advice = ", as with SAC when only its mean is exported; export it with the tanh"
		return []finding{{kindNetwork, missingTanh + advice}}
	}
	for i, n := range c.spec.Networks {
		for _, input := range slices.Sorted(maps.Keys(n.Inputs)) {
			if order := c.matchingOrder(i, input); order != nil {
				text := safetext.Sprintf("training fed input %q of network %q with [%s], policy.yaml has [%s]; "+
					"reorder them in `inputs`", input, n.Name, list(order), list(n.Inputs[input]))
				return []finding{{kindOrder, text}}
			}
		}
	}
	return nil
}

// matchingOrder is another order of an input's sources with which the trace matches, or nil.
func (c *checker) matchingOrder(network int, input string) []policy.Source {
	sources := c.spec.Networks[network].Inputs[input]
	if len(sources) > mostSources {
		c.note("input %q has over %d sources, so no other order of them was tried", input, mostSources)
		return nil
	}
	files, _ := c.policy.Files()
	for order := range permutations(sources) {
		if slices.Equal(order, sources) {
			continue
		}
		spec := c.spec
		spec.Networks = slices.Clone(spec.Networks)
		spec.Networks[network].Inputs = maps.Clone(spec.Networks[network].Inputs)
		spec.Networks[network].Inputs[input] = order
		if p, err := policy.New(spec, files); err == nil && c.wouldMatch(p, nil) {
			return order
		}
	}
	return nil
}

func permutations[T any](items []T) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		if len(items) == 0 {
			yield(nil)
		}
		for i, last := range items {
			for start := range permutations(slices.Concat(items[:i], items[i+1:])) {
				if !yield(append(start, last)) {
					return
				}
			}
		}
	}
}

func list(sources []policy.Source) string {
	var names []string
	for _, s := range sources {
		names = append(names, string(s))
	}
	return strings.Join(names, ", ")
}

// wouldMatch reports whether p, with its action squashed, gives the trace's actions, or its targets if it has none.
func (c *checker) wouldMatch(p *policy.Policy, squash func(float32) float32) bool {
	const glance = 4 // ticks, which rule out nearly every wrong guess
	for _, ticks := range []int{min(glance, c.Ticks), c.Ticks} {
		trial := *c
		trial.policy = p
		trial.squash = squash
		trial.Ticks = ticks
		trial.ours.target = nil
		trial.run()
		ours, theirs := trial.ours.action, c.theirs.action
		if theirs == nil {
			ours, theirs = trial.ours.target, c.theirs.target
		}
		if !slices.EqualFunc(ours, theirs, func(a, b []float32) bool { return c.equal(a, b[:ticks]) }) {
			return false
		}
	}
	return true
}

func (c *checker) infer(pipe *policy.Pipeline) {
	pipe.Infer()
	if c.squash == nil {
		return
	}
	for i, a := range pipe.Action() {
		pipe.Action()[i] = c.squash(a)
	}
}

// squashedOtherwise finds a tanh that only Trot's side has, or one that training stretched to the action's bounds.
func (c *checker) squashedOtherwise(b *block) []finding {
	if slices.EqualFunc(b.ours, b.theirs, func(ours, theirs []float32) bool { return c.equal(ours, tanh(theirs)) }) {
		return []finding{{kindNetwork, "this network's output is the tanh of the trace's action; " +
			"record the action after the tanh, or export without one if training had none"}}
	}
	if slices.EqualFunc(b.ours, b.theirs, func(ours, theirs []float32) bool {
		return c.varies(theirs) && fit(tanh(ours), theirs, 0, scaled|shifted).worst <= float64(c.tolerance)
	}) {
		return []finding{{kindNetwork, missingTanh + ", stretched to other bounds than ±1; export it with both steps"}}
	}
	return nil
}

func tanh(column []float32) []float32 {
	result := make([]float32, len(column))
	for i, v := range column {
		result[i] = fmath.Tanh(v)
	}
	return result
}
