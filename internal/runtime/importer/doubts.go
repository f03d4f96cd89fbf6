package importer

import (
	"slices"
	"strings"
	"unicode"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
)

// doubtf warns that the policy may not compute what training did, and keeps the warning in the folder.
// What only tells the user what the import did goes to warnf, and is printed once.
func (d *draft) doubtf(format string, args ...any) { d.guessf("", format, args...) }

// guessf marks the value under a key of policy.yaml as one that no file stated, and says why it was chosen.
func (d *draft) guessf(key, format string, args ...any) {
	doubt := policy.Doubt{Guessed: key, Message: safetext.Sprintf(format, args...)}
	if slices.Contains(d.spec.Doubts, doubt) {
		return
	}
	d.spec.Doubts = append(d.spec.Doubts, doubt)
	d.warnings = append(d.warnings, doubt.String())
}

// doubts writes one to a line, so that deleting the line settles it.
func (w *writer) doubts() {
	if len(w.spec.Doubts) == 0 {
		return
	}
	w.line("doubts:", "`trot check` and runs on hardware repeat each of these, until you delete its line")
	for _, doubt := range w.spec.Doubts {
		if doubt.Guessed == "" {
			w.line("  - "+quoteProse(doubt.Message), "")
			continue
		}
		f := fields{"guessed: " + quote(doubt.Guessed)}
		f.add(doubt.Message != "", "message", quoteProse(doubt.Message))
		w.line("  - "+braces(f), "")
	}
}

// quoteProse is quote for a sentence that people will read, where that can do without escapes.
func quoteProse(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return quote(text)
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}
