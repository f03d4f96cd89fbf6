package importer

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// maxIndex bounds a joint's index in any order. It is far above any robot's, and keeps the searches of lists short.
const maxIndex = 1000

func optionalText(n *yamlfile.Node) string {
	if !n.Present() {
		return ""
	}
	return n.Text()
}

// presentEntries leaves out those that are null, which is how a Python config removes a term.
func presentEntries(n *yamlfile.Node) []*yamlfile.Node {
	return where(n.Entries(), (*yamlfile.Node).Present)
}

func float(n *yamlfile.Node) float32 { return float32(n.Float()) }

// floats reads one number or a list of count, as count numbers; none when the value is absent.
func floats(n *yamlfile.Node, count int) []float32 {
	switch {
	case !n.Present():
		return nil
	case n.IsList() && len(n.Items()) == 1:
		return slices.Repeat([]float32{float(n.Items()[0])}, count)
	case n.IsList():
		return each(n.Floats(count), func(v float64) float32 { return float32(v) })
	}
	return slices.Repeat([]float32{float(n)}, count)
}

// indexes reads a list of different indexes, which is not empty.
func indexes(n *yamlfile.Node) []int {
	var out []int
	for _, item := range n.Required().Items() {
		i := item.Int(0, maxIndex)
		if slices.Contains(out, i) {
			item.Fail("index %d appears twice", i)
		}
		out = append(out, i)
	}
	if len(out) == 0 {
		n.Fail("the list is empty")
	}
	return out
}

// subset picks joints by a `joint_ids`, which is a list, or else null or Python's slice(None) for all.
func subset(ids *yamlfile.Node, joints []string) []string {
	if isAll(ids) {
		return joints
	}
	names := at(joints, indexes(ids))
	if names == nil {
		ids.Fail("an index is past the %d joints", len(joints))
	}
	return names
}

func isAll(ids *yamlfile.Node) bool {
	if !strings.HasSuffix(ids.Tag(), "slice") {
		return !ids.Present()
	}
	if slices.ContainsFunc(ids.Items(), (*yamlfile.Node).Present) {
		ids.Fail("only the slice of all joints is supported; list the indexes")
	}
	return true
}

// infinite reads the spellings of infinity in YAML and in Python.
func infinite(text string) (v float32, ok bool) {
	switch strings.ToLower(strings.Replace(strings.TrimSpace(text), ".", "", 1)) {
	case "inf", "+inf":
		return unlimited, true
	case "-inf":
		return -unlimited, true
	}
	return 0, false
}

// edge reads one end of a clip.
func edge(n *yamlfile.Node) float32 {
	if v, ok := infinite(n.Text()); ok {
		return v
	}
	return float(n)
}

// readPair reads [low, high]. It is nil when absent, or open at both ends.
func readPair(n *yamlfile.Node) *policy.Range {
	if !n.Present() {
		return nil
	}
	if len(n.Items()) != 2 {
		n.Fail("expected [low, high]")
		return nil
	}
	r := policy.Range{edge(n.Items()[0]), edge(n.Items()[1])}
	if r[0] > r[1] {
		n.Fail("the range %g is backwards", r)
	}
	if r == noLimit {
		return nil
	}
	return &r
}

// openPair is readPair, with noLimit in place of nil.
func openPair(n *yamlfile.Node) policy.Range {
	if r := readPair(n); r != nil {
		return *r
	}
	return noLimit
}

// readPairs reads a [low, high] for each of count joints, or one for all.
func readPairs(n *yamlfile.Node, count int) []policy.Range {
	items := n.Items()
	switch {
	case len(items) == 0 || !items[0].IsList():
		return repeat(openPair(n), count)
	case len(items) != count:
		n.Fail("found %d pairs, expected one for each of %d joints", len(items), count)
	}
	return each(items, openPair)
}

// clipped is nil where no range limits anything.
func clipped(ranges []policy.Range) []policy.Range {
	if all(ranges, noLimit) {
		return nil
	}
	return ranges
}

// readLimit reads L, meaning ±L.
func readLimit(n *yamlfile.Node) *policy.Range {
	if !n.Present() || edge(n) == unlimited {
		return nil
	}
	if edge(n) <= 0 {
		n.Fail("a clip of %g leaves nothing", edge(n))
	}
	return limit(edge(n))
}

func readSeconds(n *yamlfile.Node) float64 { return n.Required().FloatIn(1e-6, 1, 0) }

func readDecimation(n *yamlfile.Node) float64 { return float64(n.Int(1, 10_000)) }

// phase is the sine-cosine clock, with the period at n unless a flag gives it.
func (d *draft) phase(n *yamlfile.Node) time.Duration {
	if d.PhasePeriod > 0 {
		return d.flagPeriod()
	}
	if !n.Present() {
		n.Fail("the phase has no period here; give it with --phase-period")
	}
	return n.Seconds(time.Millisecond, maxPeriod, time.Second)
}

func (d *draft) flagPeriod() time.Duration { return time.Duration(d.PhasePeriod*1e9 + 0.5) }

// unknownTerm words the refusal of a term.
func unknownTerm(name string, known map[string]policy.Term) safetext.Prose {
	return safetext.Prose("unknown observation term " + strconv.Quote(name) + ": Trot cannot know what it computes" +
		"\n  known here: " + list(slices.Sorted(maps.Keys(known))) +
		"\n  write policy.yaml with the term that matches it, or with an `external` one (docs/policies.md)")
}

// readScale reads a term's scale, which has one number or one for each value.
func (d *draft) readScale(t *policy.Term, n *yamlfile.Node) {
	if t.Kind == policy.ExternalTerm && t.External.Size == 0 && n.IsList() && len(n.Items()) > 1 {
		t.External.Size = len(n.Items())
	}
	t.Scale = floats(n, max(1, len(d.elements(t))))
}

// elements names a term's values. Unlike the spec's own method, it works before the commands are known.
func (d *draft) elements(t *policy.Term) []string {
	s := d.spec
	s.Commands = policy.VelocityCommands()
	return s.Elements(t)
}
