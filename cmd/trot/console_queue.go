package main

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/trotrt/trot/internal/runtime/operator/outbox"
	"github.com/trotrt/trot/internal/spawn"
)

func isTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// queueOutput readies the console for a command that drives a robot: from now on no note waits for
// output, and no output stops the process. Call it before any other goroutine has the console.
func (c *console) queueOutput() {
	ignoreTerminalStops()
	if isTerminal(c.stderr) {
		c.terminal = c.stderr.(*os.File)
	}
	c.notes = outbox.New(c.stderr, c.terminal != nil)
	hurried := make(chan struct{})
	c.hurry = sync.OnceFunc(func() { close(hurried) })
	c.stdout = &resultWriter{out: c.stdout, notes: c.notes, hurried: hurried}
	c.stderr = c.notes
}

// close gives queued notes a moment to get out.
func (c *console) close() {
	if c.notes != nil {
		c.notes.Close()
	}
}

// resultWriter is standard output. A result may wait for a slow reader, such as a pager, but not once
// the process has been told to end.
type resultWriter struct {
	out     io.Writer
	notes   *outbox.Outbox
	hurried <-chan struct{}
	stuck   bool
}

func (w *resultWriter) Write(p []byte) (int, error) {
	if w.stuck {
		return len(p), nil
	}
	w.notes.Flush() // they came first, and may share the screen

	var n int
	var err error
	text := bytes.Clone(p) // the write may outlast this call
	done := spawn.Go(func() { n, err = w.out.Write(text) })

	// Wait for as long as it takes, and once hurried only a little longer.
	select {
	case <-done:
	case <-w.hurried:
	}
	select {
	case <-done:
		return n, err
	case <-time.After(outbox.FlushTimeout):
		w.stuck = true
		return len(p), nil
	}
}
