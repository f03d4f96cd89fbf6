package keyboard

import (
	"cmp"
	"io"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/spawn"
)

// pollInterval bounds the time from `fg` until the stop key works. A shell need not signal a job that is running.
const pollInterval = 50 * time.Millisecond

// device is a terminal, as a Listener needs it. None of its methods waits for output.
type device interface {
	// claim takes the keys if the process may have them, and otherwise gives them up.
	// anew reports that they were not ours until now.
	claim() (held, anew bool)
	// read waits that long at most, and gives nothing unless the keys are held.
	read(p []byte, wait time.Duration) int
	send(text []byte)
	// lend gives the keys up while f runs.
	lend(f func())
	close()
}

// Listener presses Keys from the process's terminal, whenever the process is in the foreground of that.
type Listener struct {
	keys          *Keys
	device        device
	heard, closed atomic.Bool

	decoder decoder
	buffer  [256]byte
	looked  time.Duration
	old     bool // what there is to read was not typed just now
	greeted bool
}

// NewListener takes keys for its own, and sets their AskCursor. It returns nil if stdin is no terminal.
func NewListener(stdin io.Reader, keys *Keys) *Listener {
	t := openTerminal(stdin)
	if t == nil {
		return nil
	}
	return newListener(t, keys)
}

// Start listens until Close.
func (l *Listener) Start() {
	spawn.Go(func() {
		for !l.closed.Load() {
			l.step()
		}
	})
}

var cursorQuery = []byte("\x1b[6n")

func newListener(d device, keys *Keys) *Listener {
	keys.AskCursor = func() { d.send(cursorQuery) }
	return &Listener{keys: keys, device: d, looked: keys.Now()}
}

// Heard reports whether a key would be heard now.
func (l *Listener) Heard() bool { return l.heard.Load() }

// Lend leaves the terminal as it was found while f runs.
func (l *Listener) Lend(f func()) { l.device.lend(f) }

// Close leaves the terminal as it was found.
func (l *Listener) Close() {
	l.closed.Store(true)
	l.device.close()
}

// step looks at the terminal once, and takes what it has sent.
func (l *Listener) step() {
	held, anew := l.device.claim()
	l.heard.Store(held)
	if !held {
		l.keys.lose("velocity zeroed: the keys are no longer heard")
	}

	// What was typed ahead was meant for the shell.
	l.old = l.old || anew
	wait := pollInterval
	if l.old && held {
		wait = 0
	}
	n := l.device.read(l.buffer[:], wait)

	now := l.keys.Now()
	if now-l.looked > operator.MaxPause {
		l.old = true
	} else if n == 0 {
		l.old = false
	}
	l.looked = now
	for _, b := range l.buffer[:n] {
		l.take(l.decoder.feed(b, now))
	}
	if held && !l.old && !l.greeted {
		l.greeted = true
		l.keys.Note(cmp.Or(l.keys.Help, Help))
	}
	l.keys.Watch()
}

func (l *Listener) take(key rune) {
	switch {
	case key == nothing:
	case key == cursorReply:
		l.keys.Answered()
	case !l.old || key == ' ' || key == ctrlC:
		l.keys.Press(key)
	default:
		l.keys.Refuse("keys that were typed while this run was not listening are ignored")
	}
}
