package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/trotrt/trot/internal/runtime/operator/outbox"
	"github.com/trotrt/trot/internal/safetext"
)

// console is where a subcommand talks to the user. It defuses control characters from users' files.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json, reported bool
	mu             sync.Mutex // notes come from any goroutine

	// These are set by queueOutput.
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

// note is notef for a finished text.
func (c *console) note(text string) { c.notef("%s", text) }

// warnf prints a warning on standard error.
func (c *console) warnf(format string, args ...any) { c.notef("warning: "+format, args...) }

// warn is warnf for a finished text.
func (c *console) warn(text string) { c.warnf("%s", text) }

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

// conclude reports the result of a check, and returns errFailed unless it passed.
func (c *console) conclude(result any, passed bool) error {
	if err := c.report(result); err != nil {
		return err
	}
	if !passed {
		return errFailed
	}
	return nil
}

// fail prints the error that ends a command. With --json, that is also the result, unless there is one already.
func (c *console) fail(err error) {
	fmt.Fprintln(c.stderr, "trot:", safetext.Terminal(err.Error()))
	if c.json && !c.reported {
		_ = c.report(map[string]string{"error": err.Error()}) // standard error has it too
	}
}

// progressInterval is how often long work says how far it is. Work that ends sooner prints no progress at all.
const progressInterval = 3 * time.Second

// progressNotes returns a notef that prints once in each progressInterval, and drops the other notes.
func (c *console) progressNotes() (notef func(format string, args ...any)) {
	ticks := time.Tick(progressInterval)
	return func(format string, args ...any) {
		select {
		case <-ticks:
			c.notef(format, args...)
		default:
		}
	}
}
