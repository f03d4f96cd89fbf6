package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/trotrt/trot/internal/testenv"
)

// eventually waits for a condition, for far longer than any should take.
func eventually(condition func() bool) bool {
	for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if condition() {
			return true
		}
	}
	return false
}

// userTerminal is the user's end of a pty.
type userTerminal struct {
	t       *testing.T
	pty     *os.File
	stalled atomic.Bool // it answers no question

	mu     sync.Mutex
	screen string
	seen   int // how much of the screen has been awaited
}

// onTerminal starts a program on a terminal of its own, and waits for its end when the test is over.
func onTerminal(t *testing.T, cmd *exec.Cmd) *userTerminal {
	t.Helper()
	master, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 80})
	if err != nil {
		t.Fatal(err)
	}
	u := &userTerminal{t: t, pty: master}
	t.Cleanup(func() {
		master.Close()
		_ = cmd.Wait()
	})
	go func() {
		text := make([]byte, 4096)
		for {
			n, err := master.Read(text)
			if err != nil {
				return
			}
			u.mu.Lock()
			u.screen += string(text[:n])
			u.mu.Unlock()
			if bytes.Contains(text[:n], []byte("\x1b[6n")) && !u.stalled.Load() {
				u.keyIn("\x1b[12;31R")
			}
		}
	}()
	return u
}

// newShell is an interactive bash with job control, in which $TROT is trot.
func newShell(t *testing.T) *userTerminal {
	t.Helper()
	self := trotProcess(t)
	bash := exec.CommandContext(t.Context(), testenv.Tool(t, "bash"), "--norc", "-i")
	bash.Dir = t.TempDir()
	bash.Env = append(self.Env, "TROT="+self.Path, "PS1=prompt>", "TERM=xterm", "HISTFILE=", "LC_ALL=C")
	u := onTerminal(t, bash)
	u.sees("prompt>")
	return u
}

func (u *userTerminal) keyIn(keys string) { _, _ = u.pty.WriteString(keys) }

// sees waits for a phrase, and returns all that came up to it since the last one.
func (u *userTerminal) sees(phrase string) (before string) {
	u.t.Helper()
	var screen string
	found := eventually(func() (found bool) {
		u.mu.Lock()
		defer u.mu.Unlock()
		screen = u.screen
		before, _, found = strings.Cut(screen[u.seen:], phrase)
		return found
	})
	if !found {
		u.t.Fatalf("no %q after byte %d of:\n%s", phrase, u.seen, strings.ReplaceAll(screen, "\r\x1b[K", "\n"))
	}
	u.seen += len(before) + len(phrase)
	return before
}
