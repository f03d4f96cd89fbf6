package yamlfile

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/safetext"
)

// Text reads any scalar as it was written.
func (n *Node) Text() string {
	if n.kind != scalar {
		n.expected("a name or other text")
	}
	return n.text
}

// Texts reads a list of scalars: none when it is absent.
func (n *Node) Texts() []string {
	var out []string
	for _, item := range n.Items() {
		out = append(out, item.Text())
	}
	return out
}

// Choice reads one of the given words and returns its index, which is 0 when the value is absent.
func (n *Node) Choice(words ...string) int {
	if !n.Present() {
		if len(words) > 0 {
			n.TakenAs(words[0])
		}
		return 0
	}
	i := slices.Index(words, n.Text())
	if i < 0 {
		n.Fail("unknown value %.60q; did you mean %q?\n  known values: %s",
			n.text, safetext.Nearest(n.text, words), strings.Join(words, ", "))
	}
	return max(i, 0)
}

// Bool reads true or false; absent is false.
func (n *Node) Bool() bool {
	if !n.Present() {
		n.TakenAs(false)
		return false
	}
	switch strings.ToLower(n.text) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off":
	default:
		n.expected("true or false")
	}
	return false
}

// Float reads a number, quoted or not, that is finite even as a float32.
func (n *Node) Float() float64 {
	v, err := strconv.ParseFloat(strings.TrimSpace(n.text), 64)
	if err != nil || !(math.Abs(v) <= math.MaxFloat32) {
		what := "a finite number"
		if strings.Contains(n.text, ",") {
			what += " with a decimal point, not a comma"
		}
		n.expected(what)
		return 0
	}
	return v
}

// FloatIn reads a number from lo to hi, or returns fallback when the value is absent.
func (n *Node) FloatIn(lo, hi, fallback float64) float64 {
	if !n.Present() {
		n.TakenAs(float32(fallback)) // most are float32s, whose further digits are noise
		return fallback
	}
	v := n.Float()
	if v < lo || v > hi {
		n.expected(fmt.Sprintf("a number from %g to %g", lo, hi))
		return fallback
	}
	return v
}

// Seconds is FloatIn for a key whose name ends in _s.
func (n *Node) Seconds(lo, hi, fallback time.Duration) time.Duration {
	return time.Duration(math.Round(n.FloatIn(lo.Seconds(), hi.Seconds(), fallback.Seconds()) * 1e9))
}

// Int reads a whole number from lo to hi, in decimal or with a 0x prefix.
func (n *Node) Int(lo, hi int) int {
	var v float64
	if hex, err := strconv.ParseUint(n.text, 0, 32); err == nil && strings.HasPrefix(strings.ToLower(n.text), "0x") {
		v = float64(hex)
	} else {
		v = n.Float()
	}
	if v != math.Trunc(v) || v < float64(lo) || v > float64(hi) {
		n.expected(fmt.Sprintf("a whole number from %d to %d", lo, hi))
		return lo
	}
	return int(v)
}

// IntOr is Int, or fallback when the value is absent.
func (n *Node) IntOr(lo, hi, fallback int) int {
	if !n.Present() {
		n.TakenAs(fallback)
		return fallback
	}
	return n.Int(lo, hi)
}

// Floats reads a list of exactly count numbers. It always returns that many.
func (n *Node) Floats(count int) []float64 {
	out := make([]float64, count)
	if !n.IsList() || len(n.items) != count {
		n.expected(fmt.Sprintf("a list of %d numbers", count))
		return out
	}
	for i, item := range n.items {
		out[i] = item.Float()
	}
	return out
}

// Range reads [low, high].
func (n *Node) Range() (lo, hi float64) {
	v := n.Floats(2)
	if v[0] > v[1] {
		n.Fail("the range [%g, %g] is backwards", v[0], v[1])
	}
	return v[0], v[1]
}

// ByName spreads a mapping of name patterns (* and ?) over names. The first
// pattern that matches a name counts; a name that none matches is not Present.
func (n *Node) ByName(names []string) []*Node {
	out := make([]*Node, len(names))
	for _, e := range n.Entries() {
		used, matched := false, false
		for i, name := range names {
			if ok, _ := path.Match(e.key, name); ok || e.key == name || e.key == "*" {
				matched = true
				if out[i] == nil {
					out[i] = e
					used = true
				}
			}
		}
		switch {
		case !used && matched:
			e.Fail("earlier patterns take all that %.60q matches; the first match counts, so move it up", e.key)
		case !used:
			e.Fail("%.60q matches no name; did you mean %q?", e.key, safetext.Nearest(e.key, names))
		}
	}
	for i, name := range names {
		if out[i] == nil {
			out[i] = &Node{file: n.file, place: n.place.child(name), key: name, at: n.at}
		}
	}
	return out
}

// Each gives one node per name from a single value, a list in the order of names, or name patterns.
func (n *Node) Each(names []string) []*Node {
	switch {
	case n.IsMap():
		return n.ByName(names)
	case n.IsList() && len(n.items) == len(names):
		return n.items
	case n.IsList():
		n.expected(fmt.Sprintf("one value, a list of %d, or name patterns", len(names)))
	}
	return slices.Repeat([]*Node{n}, len(names))
}
