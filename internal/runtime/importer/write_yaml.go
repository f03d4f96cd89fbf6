package importer

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/trotrt/trot/control/policy"
)

// lineWidth is where policy.yaml's lists are wrapped.
const lineWidth = 110

var (
	plainWord = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_./-]*$`)
	keywords  = []string{"null", "true", "false", "yes", "no", "on", "off", "y", "n"}
)

// quote spells any text as one YAML scalar. A comma is escaped too, so that wrap may break at any that it sees.
func quote(s string) string {
	if plainWord.MatchString(s) && !slices.Contains(keywords, strings.ToLower(s)) {
		return s
	}
	var b strings.Builder
	for _, r := range s {
		switch {
		case r > 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\U%08x`, r)
		case !unicode.IsPrint(r) || strings.ContainsRune(`"\,`, r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// comment keeps text on one line, whatever a YAML reader takes for a line's end.
func comment(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return '?'
		}
		return r
	}, s)
}

func number(v float32) string {
	if v == 0 {
		return "0" // never -0
	}
	return strconv.FormatFloat(float64(v), 'g', -1, 32)
}

// bound spells the largest float32 so that it is not rounded up past itself.
func bound(v float32) string {
	if v == unlimited || v == -unlimited {
		return strconv.FormatFloat(float64(v), 'g', 2, 32)
	}
	return number(v)
}

func pair(r policy.Range) string { return flow(each(r[:], bound)) }

func clip(r policy.Range) string {
	if r[1] > 0 && r[0] == -r[1] {
		return bound(r[1])
	}
	return pair(r)
}

func clips(ranges []policy.Range, joints []string) string {
	if all(ranges, ranges[0]) {
		return clip(ranges[0])
	}
	return perName(each(ranges, pair), joints)
}

// limitsPerName leaves out the joints that have no limits, since no number spells that exactly.
func limitsPerName(ranges []policy.Range, joints []string) string {
	if !slices.Contains(ranges, noLimit) {
		return clips(ranges, joints)
	}
	var entries fields
	for i, r := range ranges {
		entries.add(r != noLimit, quote(joints[i]), pair(r))
	}
	return braces(entries)
}

func flow(items []string) string   { return "[" + list(items) + "]" }
func braces(items []string) string { return "{" + list(items) + "}" }

// wrap indents a flow collection, and breaks it after commas.
func wrap(text, indent string) string {
	lines := []string{indent}
	for _, part := range strings.SplitAfter(text, ", ") {
		if last := &lines[len(lines)-1]; len(*last+part) > lineWidth && *last != indent {
			*last = strings.TrimRight(*last, " ")
			lines = append(lines, indent+" ")
		}
		lines[len(lines)-1] += part
	}
	return strings.Join(lines, "\n")
}

// perName spells one value per name: as a single value, as name patterns where few do, or as a list.
func perName(values, names []string) string {
	if len(values) > 0 && all(values, values[0]) {
		return values[0]
	}
	needsQuotes := func(name string) bool { return !plainWord.MatchString(name) }
	if len(names) != len(values) || len(names) == 0 || slices.ContainsFunc(names, needsQuotes) {
		return flow(values)
	}
	var entries []string
	covered := make([]bool, len(names))
	for i, name := range names {
		if covered[i] {
			continue
		}
		best, most := name, []int{i}
		for _, pattern := range patterns(name) {
			var matched []int
			for j, other := range names {
				if ok, _ := path.Match(pattern, other); ok {
					matched = append(matched, j)
				}
			}
			fits := slices.Contains(matched, i) && all(at(values, matched), values[i])
			if fits && len(matched) > len(most) && all(at(covered, matched), false) {
				best, most = pattern, matched
			}
		}
		for _, j := range most {
			covered[j] = true
		}
		entries = append(entries, quote(best)+": "+values[i])
	}
	// Patterns that save less than a third of the entries are harder to read than the list.
	if len(entries) > max(len(names)*2/3, 1) {
		return flow(values)
	}
	return braces(entries)
}

// patterns lists globs that match name and cut it at an underscore or a letter from one, the most readable first.
func patterns(name string) []string {
	const searched = 64 // bytes of the name, since the number of patterns grows with the square of its underscores
	heads, tails := []string{"", name[:1]}, []string{""}
	for i := 1; i < min(len(name), searched); i++ {
		if name[i] == '_' {
			heads = append(heads, name[:i+1])
			tails = append(tails, name[i:], name[i-1:])
		}
	}
	var out []string
	for _, head := range heads {
		for _, tail := range tails {
			out = append(out, head+"*"+tail)
		}
	}
	return out[1:] // not a bare "*", which takes every name
}
