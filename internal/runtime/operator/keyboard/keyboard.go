// Package keyboard turns key presses into an operator's commands.
package keyboard

import (
	"bufio"
	"io"
	"math"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

// Help lists the keys in two lines of under 80 columns.
const Help = "1 stand  2 walk  3 sit  SPACE stop  c clear fault  n next policy  Ctrl-C quit\n" +
	"w/s forward/back  a/d left/right  q/e turn  x zero"

const step = 0.1 // m/s or rad/s for each press

var requests = map[rune]control.Request{
	'1': control.RequestStand, '2': control.RequestWalk, '3': control.RequestSit, ' ': control.RequestStop, 'c': control.RequestClear,
}

var nudges = map[rune]struct {
	axis int
	sign float64
}{'w': {0, 1}, 's': {0, -1}, 'a': {1, 1}, 'd': {1, -1}, 'q': {2, 1}, 'e': {2, -1}}

// Keys holds the velocity level that keys set, and says what to do with each command.
type Keys struct {
	Level       [3]float32
	Range       func() [3]policy.Range
	Request     func(control.Request)
	SetVelocity func([3]float32)
	NextPolicy  func()
	Quit        func()
	// Lapsed, if set, reports that the level has been zeroed by other means since the keys last set it.
	Lapsed func() bool

	nudged bool
}

// Press acts on one key.
func (k *Keys) Press(key rune) {
	if key >= 'A' && key <= 'Z' {
		key += 'a' - 'A'
	}
	if k.nudged && k.Lapsed != nil && k.Lapsed() {
		k.Level, k.nudged = [3]float32{}, false
	}
	request, isRequest := requests[key]
	nudge, isNudge := nudges[key]
	// A level from before a change of mode must not send the robot off when it next walks.
	if key == 'x' || k.nudged && (isRequest || key == 'n') {
		k.Level, k.nudged = [3]float32{}, false
		k.SetVelocity(k.Level)
	}
	switch {
	case isRequest:
		k.Request(request)
	case isNudge:
		// Kept in range, so that the first press the other way is felt.
		r, level := k.Range()[nudge.axis], math.Round(float64(k.Level[nudge.axis])/step+nudge.sign)*step
		k.Level[nudge.axis], k.nudged = min(max(float32(level), r[0]), r[1]), true
		k.SetVelocity(k.Level)
	case key == 'n':
		k.NextPolicy()
	case key == 'C'-'@' || key == 'D'-'@':
		k.Quit()
	}
}

// Listen presses the keys from a raw terminal until that ends. Arrows drive and
// turn; other escape sequences, whose digits would change the mode, are dropped.
func (k *Keys) Listen(terminal io.Reader) {
	const (
		plain = iota
		escaped
		sequence
	)
	state := plain
	for r := bufio.NewReader(terminal); ; {
		key, _, err := r.ReadRune()
		switch {
		case err != nil:
			return
		case key == 0x1b:
			state = escaped
		case state == escaped && (key == '[' || key == 'O'):
			state = sequence
		case state == sequence && key > ' ' && key < '@':
		case state == sequence && key > ' ':
			state = plain
			k.Press(map[rune]rune{'A': 'w', 'B': 's', 'C': 'e', 'D': 'q'}[key])
		default: // stop and quit get through whatever came before
			state = plain
			k.Press(key)
		}
	}
}
