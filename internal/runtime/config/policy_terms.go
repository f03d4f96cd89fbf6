package config

import (
	"maps"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/yamlfile"
)

// termKeys are the keys that only some terms take.
var termKeys = map[string][]string{
	"command": {"commands"}, "linear_velocity": nil, "angular_velocity": nil, "gravity": nil, "acceleration": nil,
	"joint_position": {"joints", "absolute"}, "joint_velocity": {"joints"}, "last_action": {"joints", "delay"},
	"phase": {"period_s", "start_tick", "zero_below"}, "gait_clock": {"commands", "pacing"}, "quaternion": {"order"},
	"foot_contact": {"feet", "threshold_n"}, "constant": {"values"}, "external": {"name", "size", "max_age_s"},
}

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
		n.Fail("a term has `frames`, so say how they are stacked, as in `history: {layout: by_term, order: oldest_first, fill: first}`")
	}
	return o
}

func readTerm(n *yamlfile.Node, s *policy.Spec) policy.Term {
	names := slices.Sorted(maps.Keys(termKeys))
	name := names[n.Get("term").Required().Choice(names...)]
	n.Keys(append([]string{"term", "scale", "offset", "clip", "clip_first", "frames"}, termKeys[name]...)...)
	t := policy.Term{
		Kind:      policy.Kind(name),
		Of:        slices.Concat(n.Get("joints").Texts(), n.Get("commands").Texts(), n.Get("feet").Texts()),
		Clip:      readClip(n.Get("clip")),
		ClipFirst: n.Get("clip_first").Bool(),
		Frames:    n.Get("frames").IntOr(1, maxFrames, 0),
		Absolute:  n.Get("absolute").Bool(),
		Delay:     n.Get("delay").IntOr(0, maxFrames-1, 0),
		StartTick: n.Get("start_tick").IntOr(0, 1<<20, 0),
		Pacing:    n.Get("pacing").Bool(),
	}
	switch t.Kind {
	case policy.Phase:
		t.Period = n.Get("period_s").Required().Seconds(time.Millisecond, time.Hour, time.Second)
		t.ZeroBelow = float32(n.Get("zero_below").FloatIn(0, 100, 0))
	case policy.GaitClock:
		n.Get("commands").Required()
	case policy.Quaternion:
		t.WLast = n.Get("order").Required().Choice("wxyz", "xyzw") == 1
	case policy.FootContact:
		n.Get("feet").Required()
		t.Threshold = float32(n.Get("threshold_n").FloatIn(0, 1e4, 10))
	case policy.Constant:
		for _, v := range n.Get("values").Required().Items() {
			t.Values = append(t.Values, float32(v.Float()))
		}
	case policy.ExternalTerm:
		t.External = policy.External{
			Name: n.Get("name").Text(), Size: n.Get("size").Int(1, 1<<16),
			MaxAge: n.Get("max_age_s").Seconds(time.Millisecond, time.Hour, 200*time.Millisecond),
		}
	}
	if scale, offset := n.Get("scale"), n.Get("offset"); n.Err() == nil && (scale.Present() || offset.Present()) {
		elements := s.Elements(&t)
		t.Scale, t.Offset = numbers(scale, elements), numbers(offset, elements)
	}
	return t
}
