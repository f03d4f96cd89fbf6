package record

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/internal/mcap"
)

const (
	// With a sync that takes up to 600 ms, a power cut loses under a second.
	flushTime = 400 * time.Millisecond
	// A disk that stays slow is mentioned this often.
	warningInterval = time.Minute
)

// disk is where a log goes.
type disk interface {
	io.WriteCloser
	Sync() error
	// checkRoom fails unless n more bytes would leave the reserve free.
	checkRoom(n int64) error
	// noteFault marks the log as one to delete last.
	noteFault()
}

// writer is the goroutine that moves messages from the ring to the disk.
type writer struct {
	path       string
	disk       disk
	file       *mcap.Writer
	ring       *ring
	counts     *counts
	started    uint64
	buffer     []byte
	warn       func(string)
	idle       idleTail // its ring is empty if every tick is kept
	faultNoted bool

	// A send on hurry asks for the ring to be drained now, and one on hurried says that it is.
	hurry, hurried chan struct{}
	closing        chan json.RawMessage // brings the run's summary
	done           chan struct{}
	stopped        atomic.Bool
	problem        atomic.Pointer[string]

	mentioned   int64 // lost ticks
	mentionedAt time.Time
}

// newWriter writes the header and the models at once, so that a log that cannot be made is known before a motor moves.
func newWriter(r *Recorder, d disk, h *Header, s *Subject) (*writer, error) {
	w := &writer{
		path:    r.Path,
		disk:    d,
		ring:    r.ring,
		counts:  &r.counts,
		started: uint64(max(h.Started.UnixNano(), 0)),
		warn:    s.Warn,
		hurry:   make(chan struct{}),
		hurried: make(chan struct{}, 1),
		closing: make(chan json.RawMessage, 1),
		done:    make(chan struct{}),
	}
	w.idle.ring = new(ring)
	if h.OmitsIdle {
		w.idle.ring = newRing(len(r.ring.bytes))
	}
	w.file = mcap.NewWriter(d, library+h.Version, r.layout.channels())
	if f, ok := d.(*file); ok && f.scratch != nil {
		w.file.Scratch = f.scratch
	}

	if err := w.attachJSON(headerName, h); err != nil {
		return nil, err
	}
	for i, p := range s.Config.Policies {
		fsys, names := p.Files()
		for _, name := range names {
			if err := w.attachFile(fileName(i, name), fsys, name); err != nil {
				return nil, err
			}
		}
	}
	return w, nil
}

func (w *writer) attachJSON(name string, v any) error {
	text, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return w.file.Attach(name, "application/json", w.started, int64(len(text)), bytes.NewReader(text))
}

func (w *writer) attachFile(as string, fsys fs.FS, name string) error {
	f, err := fsys.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	if err := w.disk.checkRoom(info.Size()); err != nil {
		return err
	}
	return w.file.Attach(as, "application/octet-stream", w.started, info.Size(), f)
}

func (w *writer) run() {
	defer close(w.done)
	summary, err := w.serve()
	w.stopped.Store(true)
	end := End{Ticks: w.counts.ticks.Load(), Summary: summary}
	if err != nil {
		end.Stopped = err.Error()
	}
	_ = w.attachJSON(endName, end) // the error sticks, and Close returns it
	closeErr := errors.Join(w.file.Close(), w.disk.Sync(), w.disk.Close())
	if err := cmp.Or(err, closeErr); err != nil {
		w.fail(err.Error())
	}
}

// serve writes until the log is closed, or the disk fails or fills.
func (w *writer) serve() (summary json.RawMessage, err error) {
	defer func() {
		// Losing the log is better than losing the process under a walking robot.
		if r := recover(); r != nil {
			err = fmt.Errorf("internal error: %v", r)
		}
	}()
	ticker := time.NewTicker(flushTime)
	defer ticker.Stop()
	closed := false
	for err == nil && !closed {
		select {
		case <-ticker.C:
			err = w.drain()
			if err == nil {
				err = w.disk.Sync()
			}
		case <-w.hurry:
			err = w.drain()
			w.hurried <- struct{}{}
		case summary = <-w.closing:
			closed = true
			err = w.drain()
			if err == nil {
				err = w.idle.release(w.write)
			}
		}
		w.warnOfLosses(closed)
	}
	return summary, err
}

// warnOfLosses mentions newly lost ticks, now and then, and always at the end.
func (w *writer) warnOfLosses(atEnd bool) {
	lost := w.counts.lost.Load()
	if lost > w.mentioned && (atEnd || time.Since(w.mentionedAt) > warningInterval) {
		w.warn(fmt.Sprintf("the disk is too slow: %s lacks %d ticks so far, and marks where", w.path, lost))
		w.mentioned = lost
		w.mentionedAt = time.Now()
	}
}

// drain writes what the ring holds now, and no more, so that a slow disk is still synced.
func (w *writer) drain() error {
	end := w.ring.put.Load()
	if !w.faultNoted && w.counts.faulted.Load() {
		w.faultNoted = true
		w.disk.noteFault()
	}
	if err := w.disk.checkRoom(w.ring.used() + w.idle.used()); err != nil {
		return err
	}
	for w.ring.taken.Load() < end {
		channel, elapsed, message := w.ring.pop(w.buffer)
		w.buffer = message
		if channel&idleFlag != 0 {
			w.idle.hold(channel&^idleFlag, elapsed, message)
			continue
		}
		if err := w.idle.release(w.write); err != nil {
			return err
		}
		if err := w.write(channel, elapsed, message); err != nil {
			return err
		}
	}
	return w.file.Flush()
}

func (w *writer) write(channel uint16, elapsed time.Duration, message []byte) error {
	binary.LittleEndian.PutUint32(message[len(message)-sumSize:], messageSum(message))
	return w.file.Message(channel, w.started+uint64(elapsed), message)
}

// makeRoom waits until the ring is drained, and reports false if it never will be.
func (w *writer) makeRoom() bool {
	select {
	case w.hurry <- struct{}{}:
	case <-w.done:
	}
	select {
	case <-w.hurried:
		return true
	case <-w.done:
		return false
	}
}

func (w *writer) close(summary any) {
	text, _ := json.Marshal(summary) // JSON cannot hold the NaNs of a simulation that blew up, so that has none
	w.closing <- text
	select {
	case <-w.done:
	case <-time.After(closeTimeout):
		w.fail(fmt.Sprintf("the disk has not answered for %v", closeTimeout))
	}
}

func (w *writer) fail(why string) {
	w.problem.Store(&why)
	w.warn(fmt.Sprintf("recording to %s has stopped: %s", w.path, why))
}
