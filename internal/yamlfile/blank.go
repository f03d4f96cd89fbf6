package yamlfile

import (
	"fmt"
	"slices"

	"github.com/trotrt/trot/internal/safetext"
)

// TakenAs notes what is used in place of the value, should that be blank.
func (n *Node) TakenAs(value any) {
	if n.kind == null {
		n.takenAs = safetext.Line(fmt.Sprint(value))
	}
}

// Blanks gives a warning for each key at or below the node that is written with no value, or with null. Such a key
// counts as absent, which hides a limit that someone meant to fill in. Call it once the file has been read.
// A blank section is left out: that is what remains when all its keys are made comments.
func (n *Node) Blanks() []string {
	return n.appendBlanks(nil)
}

// maxWarnings keeps a file of nothing but blanks from filling the screen.
const maxWarnings = 50

func (n *Node) appendBlanks(warnings []string) []string {
	for _, item := range n.items {
		warnings = item.appendBlanks(warnings)
	}
	if n.kind != null || n.key == "" || n.section || len(warnings) == maxWarnings {
		return warnings
	}
	outcome := "it is taken as left out"
	if n.takenAs != "" {
		outcome = n.takenAs + " is used"
	}
	key := Node{file: n.file, at: n.keyAt}
	warning := fmt.Sprintf("%s: %s has no value, so %s; give it one, or delete the key",
		key.Where(), n.place.path(shown), outcome)
	if slices.Contains(warnings, warning) { // by a merge
		return warnings
	}
	return append(warnings, warning)
}
