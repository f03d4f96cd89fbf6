package keyboard

import "time"

// A broken SSH link can look open for hours. So while keys hold a velocity, the terminal is
// asked for its cursor, and must answer or send a key.
const (
	// MaxSilence is the silence that zeroes the velocity. It is longer than the delay before a held key repeats.
	MaxSilence = time.Second
	// askEvery lets a few replies be late.
	askEvery = 200 * time.Millisecond
)

// liveness is what is known of the terminal's signs of life.
type liveness struct {
	heard, nextAsk time.Duration
	answers        bool // it has, at some time
	// behind is set from a silence until the next reply. Keys that come before
	// that were typed at a frozen screen, and have waited in the link.
	behind bool
}

// Answered takes the terminal's reply to AskCursor.
func (k *Keys) Answered() {
	k.hear()
	k.life.answers = true
	k.life.behind = false
}

// Watch ends a level whose terminal has gone silent, and otherwise asks for a sign of life.
// Call it ten times a second, or more.
func (k *Keys) Watch() {
	k.expire()
	if k.holding() {
		k.ask()
	}
}

func (k *Keys) ask() {
	if now := k.Now(); now >= k.life.nextAsk {
		k.life.nextAsk = now + askEvery
		k.AskCursor()
	}
}

// hear takes a sign of life. One that comes too late does not save the level.
func (k *Keys) hear() {
	k.expire()
	k.life.heard = k.Now()
	if k.holding() && k.Renew != nil {
		k.Renew()
	}
}

// expire forgets a level that has ended.
func (k *Keys) expire() {
	switch {
	case !k.holding():
	case k.Now()-k.life.heard >= MaxSilence:
		k.life.behind = k.life.answers
		if k.life.answers {
			k.lose("velocity zeroed: this terminal did not answer for 1 s")
		} else {
			k.lose("velocity zeroed: this terminal did not answer for 1 s; if it never does, keep a key held down")
		}
	case k.Obeyed != nil && !k.Obeyed():
		k.Level = [3]float32{}
	}
}

// lose gives up the level, if there is one, and says why.
func (k *Keys) lose(note string) {
	if k.holding() {
		k.Level = [3]float32{}
		k.Abandon()
		k.Note(note)
	}
}
