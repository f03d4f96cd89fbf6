// Package outbox writes to a terminal or a pipe without ever making its caller wait. Whoever
// reads the output may stall for ever, and the caller may be carrying a stop.
package outbox

import (
	"bytes"
	"io"
	"strconv"
	"sync"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

const (
	// capacity is as much again as a pipe holds, or about a thousand notes.
	capacity = 64 << 10
	// FlushTimeout is how long the end of a run waits for its output.
	FlushTimeout = time.Second

	eraseLine = "\r\x1b[K"
)

// Outbox queues messages for one writer, and can keep a status line below them. Any goroutine may use it.
type Outbox struct {
	out     io.Writer
	newline string
	wake    chan struct{}

	mu      sync.Mutex // never held during a write
	queue   []byte
	dropped int64
	status  []byte
	shown   bool // a status line is on the screen
	// changes counts all that was asked for, and written how much of that is out.
	changes, written int64
	stuck            bool // a Flush gave up on the write that is under way
	closed           bool
}

// New starts the writer. For a terminal, which may be raw, lines end in a carriage return too.
func New(out io.Writer, terminal bool) *Outbox {
	o := &Outbox{out: out, newline: "\n", wake: make(chan struct{}, 1)}
	if terminal {
		o.newline = "\r\n"
	}
	spawn.Go(o.deliver)
	return o
}

// Write queues a message. If there is no room it drops it whole, and the output later says how many were.
func (o *Outbox) Write(message []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	full := len(o.queue) > 0 && len(o.queue)+len(message) > capacity
	if full || o.dropped > 0 { // once one is dropped, so are all until that has been said
		o.dropped++
	} else {
		o.queue = append(o.queue, message...)
	}
	o.changed()
	return len(message), nil
}

// SetStatus replaces the status line, and an empty one removes it. Only the newest is ever written.
func (o *Outbox) SetStatus(line []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(line) > 0 || len(o.status) > 0 {
		o.status = append(o.status[:0], line...)
		o.changed()
	}
}

func (o *Outbox) changed() {
	if o.closed {
		return
	}
	o.changes++
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// Flush waits until all so far is written, but for FlushTimeout at most, and only once for the same stall.
func (o *Outbox) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	goal := o.changes
	deadline := time.Now().Add(FlushTimeout)
	for o.written < goal && !o.stuck {
		o.mu.Unlock()
		time.Sleep(time.Millisecond)
		o.mu.Lock()
		o.stuck = o.stuck || o.written < goal && time.Now().After(deadline)
	}
}

// Close flushes, and ends the writer. Later messages are lost.
func (o *Outbox) Close() {
	o.Flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.closed {
		o.closed = true
		close(o.wake)
	}
}

func (o *Outbox) deliver() {
	var text []byte
	for range o.wake {
		o.mu.Lock()
		text = o.compose(text[:0])
		changes := o.changes
		o.mu.Unlock()
		if len(text) > 0 {
			_, _ = o.out.Write(text) // there is nowhere else to complain
		}
		o.mu.Lock()
		o.written = changes
		o.stuck = false
		o.mu.Unlock()
	}
}

// compose empties the queue into text, as the output is to get it.
func (o *Outbox) compose(text []byte) []byte {
	if o.changes == o.written {
		return text
	}
	if o.shown {
		text = append(text, eraseLine...)
	}
	for line := range bytes.Lines(o.queue) {
		line, ended := bytes.CutSuffix(line, []byte{'\n'})
		text = append(text, line...)
		if ended {
			text = append(text, o.newline...)
		}
	}
	if o.dropped > 0 {
		text = append(text, "warning: messages were dropped while nothing read this output: "...)
		text = strconv.AppendInt(text, o.dropped, 10)
		text = append(text, o.newline...)
	}
	o.queue = o.queue[:0]
	o.dropped = 0
	o.shown = len(o.status) > 0
	return append(text, o.status...)
}
