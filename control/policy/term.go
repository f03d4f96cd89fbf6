package policy

import "slices"

// term is a Term with its names turned into indexes.
type term struct {
	*Term
	row           *row
	name          string // in messages
	elements      []string
	index         []int     // into what it reads
	place         int       // which gait clock or external vector
	at, len       int       // in the frame
	origin        []float32 // what the values are measured from, if not from 0
	scale, offset []float32
	fill          []float32 // nil leaves the past to the history's own rule
}

func (p *Policy) compileTerm(field string, spec *Term) (t term, err error) {
	t = term{Term: spec, row: rowOf(spec.Kind), name: string(spec.Kind), elements: p.spec.Elements(spec)}
	if t.row == nil {
		return t, errorAt(field, "unknown term %q", spec.Kind)
	}
	t.len = len(t.elements)
	if t.len == 0 {
		return t, errorAt(field, "the %s term has no values", spec.Kind)
	}
	if t.row.bind != nil {
		if err := t.row.bind(p, field, &t); err != nil {
			return t, err
		}
	}
	if t.scale, err = spread(field+".scale", spec.Scale, t.len, 1); err != nil {
		return t, err
	}
	if t.offset, err = spread(field+".offset", spec.Offset, t.len, 0); err != nil {
		return t, err
	}
	if len(spec.Fill) > 0 {
		if t.fill, err = spread(field+".fill", spec.Fill, t.len, 0); err != nil {
			return t, err
		}
	}
	t.offset = slices.Clone(t.offset)
	for i, origin := range t.origin {
		t.offset[i] -= origin
	}
	return t, spec.Clip.validate(field + ".clip")
}

func gather(out, from []float32, index []int) {
	for i, j := range index {
		out[i] = from[j]
	}
}

// shape offsets, scales and clips a term's values in place. The observation's own clip, if any, comes last.
func (t *term) shape(values []float32, groupClip *Range) {
	for i, v := range values {
		v += t.offset[i]
		if t.Clip != nil && t.ClipFirst {
			v = t.Clip.clamp(v)
		}
		v = float32(v * t.scale[i])
		if t.Clip != nil && !t.ClipFirst {
			v = t.Clip.clamp(v)
		}
		if groupClip != nil {
			v = groupClip.clamp(v)
		}
		values[i] = v
	}
}
