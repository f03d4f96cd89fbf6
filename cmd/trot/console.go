package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/trotrt/trot/internal/runtime/operator/outbox"
	"github.com/trotrt/trot/internal/safetext"
)

// console is where a subcommand talks to the user. It defuses control characters from users' files.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json, reported bool
	mu             sync.Mutex // notes come from any goroutine

	// These are set by queue.
	notes    *outbox.Outbox // stderr
	terminal *os.File       // where the notes go, if that is a terminal
	hurry    func()         // bounds the wait for standard output
}

// printf prints results for a person. With --json it prints nothing.
func (c *console) printf(format string, args ...any) {
	if !c.json {
		fmt.Fprint(c.stdout, safetext.Terminal(fmt.Sprintf(format, args...)))
	}
}

// notef prints a line of progress on standard error.
func (c *console) notef(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fmt.Fprintln(c.stderr, safetext.Terminal(fmt.Sprintf(format, args...)))
}

// warnf prints a warning on standard error.
func (c *console) warnf(format string, args ...any) { c.notef("warning: "+format, args...) }

// report prints the result as one JSON object. Without --json it prints nothing.
func (c *console) report(result any) error {
	if !c.json {
		return nil
	}
	text, err := json.MarshalIndent(result, "", "  ")
	if err != nil {
		return err
	}
	c.reported = true
	_, err = fmt.Fprintf(c.stdout, "%s\n", text)
	return err
}
