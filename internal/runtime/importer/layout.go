package importer

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
)

// Span is where one frame of one term lies in its observation.
type Span struct {
	Observation string      `json:"observation"`
	Term        policy.Kind `json:"term"`
	Age         int         `json:"age"`
	Start       int         `json:"start"`
	End         int         `json:"end"` // one past the last
	term        int
}

func layout(p *policy.Policy) []Span {
	var spans []Span
	last, origin := -1, 0
	for _, s := range p.Layout() {
		if s.Observation != last {
			last, origin = s.Observation, s.Start
		}
		o := p.Spec().Observations[s.Observation]
		start := s.Start - origin
		spans = append(spans, Span{
			Observation: o.Name, Term: o.Terms[s.Term].Kind, Age: s.Age, Start: start, End: start + s.Len, term: s.Term,
		})
	}
	return spans
}

// Summary is the result for a person: the values taken, and the index map of each observation.
func (r *Result) Summary() string {
	const keyWidth = 18
	var b strings.Builder
	for _, v := range r.Values {
		indent := strings.Repeat(" ", 2+keyWidth+1) // a wrapped value lines up with its first line
		value := strings.TrimLeft(wrap(safetext.Line(v.Value), indent), " ")
		if strings.HasSuffix(v.Key, ".file") {
			value += ", " + safetext.Line(v.From)
		}
		fmt.Fprintf(&b, "  %-*s %s\n", keyWidth, safetext.Line(v.Key), value)
	}
	spec := r.Policy.Spec()
	for _, o := range spec.Observations {
		spans := where(r.Layout, func(s Span) bool { return s.Observation == o.Name })
		fmt.Fprintf(&b, "\nObservation %s, %d values", safetext.Line(o.Name), spans[len(spans)-1].End)
		if len(spans) > len(o.Terms) {
			fmt.Fprintf(&b, "; history %s", braces(historyFields(&o.History)))
		}
		b.WriteString("\n")
		table := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
		for i := range o.Terms {
			t := o.Terms[i]
			settings := termFields(&spec, &t)[1:]
			fmt.Fprintf(table, "  %s\t%s\t%s\n",
				places(where(spans, func(s Span) bool { return s.term == i })), t.Kind, safetext.Line(list(settings)))
		}
		table.Flush()
	}
	lines := strings.Split(b.String(), "\n")
	return strings.Join(each(lines, func(line string) string { return strings.TrimRight(line, " ") }), "\n")
}

// places spells where a term's frames lie: the first and the last, with their ages.
func places(frames []Span) string {
	first, last := frames[0], frames[len(frames)-1]
	if len(frames) == 1 && first.Age == 0 {
		return fmt.Sprintf("%d:%d", first.Start, first.End)
	}
	spell := func(s Span) string {
		if s.Age == 0 {
			return fmt.Sprintf("%d:%d (now)", s.Start, s.End)
		}
		return fmt.Sprintf("%d:%d (t-%d)", s.Start, s.End, s.Age)
	}
	return spell(first) + " ... " + spell(last)
}
