package keyboard

import (
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/trotrt/trot/internal/runtime/operator/outbox"
)

// With these the terminal marks what is pasted, or ceases to.
var markPastes, plainPastes = []byte("\x1b[?2004h"), []byte("\x1b[?2004l")

// terminal is the device behind standard input, which it shares with a shell.
type terminal struct {
	tty
	out *outbox.Outbox

	mu     sync.Mutex
	before *term.State // set while the keys are held
	closed bool
}

func openTerminal(stdin io.Reader) *terminal {
	f, ok := stdin.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return nil
	}
	// Questions go to the terminal that has the keys, wherever standard error leads.
	return &terminal{tty: newTTY(f), out: outbox.New(writerTo(f), false)}
}

func (t *terminal) claim() (held, anew bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed || !t.foreground() {
		t.release()
		return false, false
	}
	// A shell puts its own modes back when a job stops, and leaves them so at `fg`.
	if t.before != nil && t.raw() {
		return true, false
	}
	before, err := term.MakeRaw(t.fd)
	t.before = before
	if err != nil {
		return false, false
	}
	t.send(markPastes)
	return true, true
}

func (t *terminal) release() {
	if t.before == nil {
		return
	}
	// In the background the modes are the shell's, unless it has left ours in place.
	inFront := t.foreground()
	if inFront || t.raw() {
		_ = term.Restore(t.fd, t.before) // the terminal may be gone
	}
	if inFront {
		t.send(plainPastes)
	}
	t.before = nil
}

func (t *terminal) read(p []byte, wait time.Duration) int {
	t.mu.Lock()
	held := t.before != nil
	t.mu.Unlock()
	if held {
		n, err := t.readWithin(p, wait)
		if err == nil {
			return n
		}
	}
	time.Sleep(wait)
	return 0
}

func (t *terminal) send(text []byte) { _, _ = t.out.Write(text) }

func (t *terminal) lend(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.release()
	t.out.Flush()
	f()
}

func (t *terminal) close() {
	t.lend(func() { t.closed = true })
	t.out.Close()
}
