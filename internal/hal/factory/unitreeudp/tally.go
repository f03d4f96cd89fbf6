package unitreeudp

import "time"

// answerPatience is how long an answer may take before it counts as lost. It is far more than any that is of use.
const answerPatience = 100 * time.Millisecond

// tally finds how many commands got no answer. Nothing in a state says which command it answers.
type tally struct {
	owed  uint32 // commands, less answers
	least uint32 // the fewest that were owed at any look in this span
	until time.Duration
}

func (t *tally) asked() { t.owed++ }

// received reports whether an answer was owed.
func (t *tally) received() bool {
	if t.owed == 0 {
		return false
	}
	t.owed--
	return true
}

// lost writes off the answers that have been owed for a whole span, and says how many that is.
func (t *tally) lost(now time.Duration) uint32 {
	t.least = min(t.least, t.owed)
	if now < t.until {
		return 0
	}
	lost := t.least
	t.owed -= lost
	t.least, t.until = t.owed, now+answerPatience
	return lost
}
