package keyboard

import (
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

// Help lists the keys in two lines of under 80 columns.
const Help = "1 stand  2 walk  3 sit  SPACE stop  c clear fault  n next policy  Ctrl-C quit\n" +
	"w/s forward/back  a/d left/right  q/e turn  x zero"

const step = 0.1 // m/s or rad/s for each press

var requests = map[rune]control.Request{
	'1': control.RequestStand, '2': control.RequestWalk, '3': control.RequestSit,
	' ': control.RequestStop, 'c': control.RequestClear,
}

var nudges = map[rune]struct {
	axis int
	sign float64
}{
	'w': {axis: 0, sign: 1}, 's': {axis: 0, sign: -1},
	'a': {axis: 1, sign: 1}, 'd': {axis: 1, sign: -1},
	'q': {axis: 2, sign: 1}, 'e': {axis: 2, sign: -1},
}

const (
	ctrlC = 'C' - '@'
	ctrlD = 'D' - '@'
	ctrlZ = 'Z' - '@'
)

// Keys holds the velocity level that keys set, and says what to do with each command. It is for one goroutine.
type Keys struct {
	Level [3]float32

	Range       func() [3]policy.Range
	Walking     func() bool
	Request     func(control.Request)
	SetVelocity func([3]float32)
	NextPolicy  func()
	Quit        func()
	Note        func(string)

	Now func() time.Duration
	// AskCursor asks the terminal where its cursor is, without waiting. The reply goes to Answered.
	AskCursor func()
	// Abandon takes the level back from the robot, because the terminal has gone silent.
	Abandon func()

	// The rest may be nil.

	// Renew hears of each sign of life while there is a level.
	Renew func()
	// Obeyed reports whether the robot still follows the level.
	Obeyed func() bool
	// Base is the velocity from which the first press counts, in place of zero.
	Base func() [3]float32
	// Suspend is for Ctrl-Z.
	Suspend func()
	// Take sees each key first, and reports that it has dealt with it. Help then lists the keys.
	Take func(key rune) bool
	Help string

	life        liveness
	nextRefusal time.Duration
}

// Press acts on one key.
func (k *Keys) Press(key rune) {
	if key >= 'A' && key <= 'Z' {
		key += 'a' - 'A'
	}
	k.hear()
	if k.Take != nil && k.Take(key) {
		return
	}
	request, isRequest := requests[key]
	nudge, isNudge := nudges[key]
	// A level from before a change of mode must not send the robot off when it next walks.
	if key == 'x' || k.holding() && (isRequest || key == 'n') {
		k.Zero()
	}
	switch {
	case isRequest:
		k.Request(request)
	case isNudge:
		k.nudge(nudge.axis, nudge.sign)
	case key == 'n':
		k.NextPolicy()
	case key == ctrlC || key == ctrlD:
		k.Quit()
	case key == ctrlZ && k.Suspend != nil:
		k.Suspend()
	}
}

// Zero commands no velocity.
func (k *Keys) Zero() {
	k.Level = [3]float32{}
	k.SetVelocity(k.Level)
}

func (k *Keys) holding() bool { return k.Level != [3]float32{} }

func (k *Keys) nudge(axis int, sign float64) {
	switch {
	case !k.Walking():
		k.Refuse("speed keys work only while the robot walks: 1 stands it up, and then 2 walks")
		return
	case k.life.behind:
		k.Refuse("speed keys are ignored until this terminal answers again")
		k.ask()
		return
	case !k.holding() && k.Base != nil:
		k.Level = k.Base()
	}
	level := math.Round(float64(k.Level[axis])/step+sign) * step
	// Kept in range, so that the first press the other way is felt.
	r := k.Range()[axis]
	k.Level[axis] = min(max(float32(level), r[0]), r[1])
	k.SetVelocity(k.Level)
}

// refusalInterval keeps a key that is held down from filling the screen.
const refusalInterval = 2 * time.Second

// Refuse says why a key was ignored.
func (k *Keys) Refuse(note string) {
	if now := k.Now(); now >= k.nextRefusal {
		k.nextRefusal = now + refusalInterval
		k.Note(note)
	}
}
