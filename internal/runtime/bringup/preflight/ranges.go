package preflight

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/model"
)

// Ranges bounds the inputs of a policy's network by what its terms can be, once they are scaled and clipped.
func Ranges(p *policy.Policy, network int) model.Ranges {
	spec := p.Spec()
	sources := map[string][]policy.Range{}
	for _, slot := range p.Layout() {
		o := &spec.Observations[slot.Observation]
		t := &o.Terms[slot.Term]
		for i, r := range termRanges(&spec, o, t) {
			if slot.Age > 0 && (!o.History.FillFirst || len(t.Fill) > 0) {
				fill := element(t.Fill, i, 0)
				r = policy.Range{min(r[0], fill), max(r[1], fill)}
			}
			sources[o.Name] = append(sources[o.Name], r)
		}
	}
	for i, n := range spec.Networks[:network] {
		for _, out := range p.Model(i).Outputs() {
			sources[n.Name+"."+out.Name] = slices.Repeat([]policy.Range{{-terms.Wide, terms.Wide}}, out.Len())
		}
	}
	ranges := model.Ranges{}
	for input, from := range spec.Networks[network].Inputs {
		var all model.Range
		for _, source := range from {
			for _, r := range lookUp(sources, string(source)) {
				all.Min, all.Max = append(all.Min, r[0]), append(all.Max, r[1])
			}
		}
		ranges[input] = all
	}
	return ranges
}

// sliced matches a source such as obs[3:6].
var sliced = regexp.MustCompile(`^(.*)\[(\d*):(\d*)\]$`)

// lookUp takes a source that the policy has checked already.
func lookUp(sources map[string][]policy.Range, source string) []policy.Range {
	m := sliced.FindStringSubmatch(source)
	if m == nil {
		return sources[source]
	}
	whole := sources[m[1]]
	if end, err := strconv.Atoi(m[3]); err == nil {
		whole = whole[:end]
	}
	start, _ := strconv.Atoi(m[2]) // an empty bound is 0
	return whole[start:]
}

// termRanges bounds each of a term's values, after its offset, scale and clips.
func termRanges(spec *policy.Spec, o *policy.Observation, t *policy.Term) []policy.Range {
	out := spec.Bounds(t)
	for i, r := range out {
		for end := range r {
			v := r[end] + element(t.Offset, i, 0)
			if t.ClipFirst {
				v = clamp(v, t.Clip) * element(t.Scale, i, 1)
			} else {
				v = clamp(v*element(t.Scale, i, 1), t.Clip)
			}
			r[end] = clamp(v, o.Clip)
		}
		out[i] = policy.Range{min(r[0], r[1]), max(r[0], r[1])}
	}
	return out
}

// element is value i of a list that repeats, and that may be empty.
func element(values []float32, i int, fallback float32) float32 {
	if len(values) == 0 {
		return fallback
	}
	return values[i%len(values)]
}

func clamp(v float32, r *policy.Range) float32 {
	if r == nil {
		return v
	}
	return min(max(v, r[0]), r[1])
}
