// Package safetext keeps text from users' files harmless and helpful in messages.
package safetext

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Terminal spells out the characters that a terminal would obey, except newline and tab.
func Terminal(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r == '\n' || r == '\t' || !unicode.IsControl(r) && !unicode.Is(unicode.Bidi_Control, r) {
			b.WriteRune(r)
			continue
		}
		b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
	}
	return b.String()
}

var spellBreaks = strings.NewReplacer("\n", `\n`, "\t", `\t`)

// Line is Terminal for a name within a message. It spells out newline and tab too, with which a name could
// forge a line or a column of the output.
func Line(s string) string { return spellBreaks.Replace(Terminal(s)) }

// Nearest returns the choice that word most resembles, or "" when there are none.
func Nearest(word string, choices []string) string {
	const longest = 64 // bounds the quadratic comparison
	word = strings.ToLower(word[:min(len(word), longest)])
	best, bestDistance := "", 0
	for _, c := range choices {
		d := levenshtein.ComputeDistance(word, strings.ToLower(c[:min(len(c), longest)]))
		if best == "" || d < bestDistance {
			best, bestDistance = c, d
		}
	}
	return best
}
