package config

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/control/terms"
	"github.com/trotrt/trot/internal/yamlfile"
)

// maxFrames is 20 s at the usual rate, far more than any policy stacks. It bounds the memory of a history.
const maxFrames = 1000

func readObservation(n *yamlfile.Node, s *policy.Spec) policy.Observation {
	n.Keys("terms", "clip", "history")
	o := policy.Observation{Name: n.Key(), Clip: readClip(n.Get("clip"))}
	stacked := false
	for _, item := range n.Get("terms").Required().Items() {
		t := readTerm(item, s)
		o.Terms = append(o.Terms, t)
		stacked = stacked || t.Frames > 1
	}
	h := n.Get("history").Keys("frames", "ages", "layout", "order", "fill")
	o.History = policy.History{
		Frames:      h.Get("frames").IntOr(1, maxFrames, 0),
		ByTerm:      h.Get("layout").Choice("by_frame", "by_term") == 1,
		NewestFirst: h.Get("order").Choice("oldest_first", "newest_first") == 1,
		FillFirst:   h.Get("fill").Choice("zeros", "first") == 1,
	}
	for _, age := range h.Get("ages").Items() {
		o.History.Ages = append(o.History.Ages, age.Int(0, maxFrames-1))
	}
	if o.History.Ages != nil && h.Get("order").Present() {
		h.Get("order").Fail("`ages` gives the order already")
	}
	if stacked && !h.Present() {
		n.Fail("a term has `frames`, so say how they are stacked, " +
			"as in `history: {layout: by_term, order: oldest_first, fill: first}`")
	}
	return o
}

func readTerm(n *yamlfile.Node, s *policy.Spec) policy.Term {
	var names []string
	for _, row := range terms.All() {
		names = append(names, row.Name)
	}
	slices.Sort(names)
	chosen := n.Get("term").Required().Choice(names...)
	row := terms.Find(names[chosen])
	n.Keys(termKeys(row)...)
	t := policy.Term{
		Kind:      policy.Kind(row.Name),
		Clip:      readClip(n.Get("clip")),
		ClipFirst: n.Get("clip_first").Bool(),
		Frames:    n.Get("frames").IntOr(1, maxFrames, 0),
	}
	if row.OfRequired {
		n.Get(row.Of).Required()
	}
	if row.Of != "" {
		t.Of = n.Get(row.Of).Texts()
	}
	for _, key := range row.Keys {
		readSetting(n.Get(key.Name), key, TermField(&t, key))
	}
	scale := n.Get("scale")
	offset := n.Get("offset")
	fill := n.Get("fill")
	if n.Err() == nil && (scale.Present() || offset.Present() || fill.Present()) {
		elements := s.Elements(&t)
		t.Scale = numbers(scale, elements)
		t.Offset = numbers(offset, elements)
		t.Fill = numbers(fill, elements)
	}
	return t
}

func termKeys(row terms.Row) []string {
	keys := []string{"term", "scale", "offset", "clip", "clip_first", "frames", "fill"}
	if row.Of != "" {
		keys = append(keys, row.Of)
	}
	for _, key := range row.Keys {
		keys = append(keys, key.Name)
	}
	return keys
}

func readSetting(n *yamlfile.Node, key terms.Key, field reflect.Value) {
	if key.Required {
		n.Required()
	}
	switch into := field.Addr().Interface().(type) {
	case *bool:
		if key.Words != nil {
			*into = n.Choice(key.Words...) == 1
		} else {
			*into = n.Bool()
		}
	case *int:
		*into = n.IntOr(int(key.Min), int(key.Max), int(key.Default))
	case *float32:
		*into = float32(n.FloatIn(key.Min, key.Max, key.Default))
	case *float64:
		*into = n.FloatIn(key.Min, key.Max, key.Default)
	case *time.Duration:
		*into = time.Duration(math.Round(n.FloatIn(key.Min, key.Max, key.Default) * 1e9))
	case *string:
		if n.Present() {
			*into = n.Text()
		}
	case *[]float32:
		for _, item := range n.Items() {
			*into = append(*into, float32(item.Float()))
		}
	default:
		n.Fail("Trot cannot read a setting of type %s", field.Type())
	}
}

// TermField is the field of t that a key of its row stands for.
func TermField(t *policy.Term, key terms.Key) reflect.Value {
	field := reflect.ValueOf(t).Elem()
	for name := range strings.SplitSeq(key.Field, ".") {
		field = field.FieldByName(name)
	}
	return field
}

// TermInputs is what a term is computed from, with the settings that it has.
func TermInputs(t *policy.Term) terms.Inputs {
	row := terms.Find(t.Kind)
	inputs := row.Reads
	for _, key := range row.Keys {
		if !TermField(t, key).IsZero() {
			inputs |= key.Reads
		}
	}
	return inputs
}
