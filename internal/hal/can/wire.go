package can

import (
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/port"
)

// The senders on an emulated bus.
const (
	fromHost = iota
	fromSecondProgram
	firstNode
)

// maxWaiting bounds the frames that wait for an emulated bus, from all its senders.
const maxWaiting = 128

type transmission struct {
	Frame
	sender int
	at     time.Duration // when it is ready; once it is on the wire, when it ends
}

// wire is an emulated bus: one frame at a time, each sender's in order, and otherwise the lowest identifier first.
type wire struct {
	waiting  []transmission
	current  transmission
	busy     bool
	free     time.Duration // since when, if it is not busy
	hostHeld bool
}

func newWire() wire { return wire{waiting: make([]transmission, 0, maxWaiting)} }

func (w *wire) offer(f *Frame, sender int, ready time.Duration) {
	if len(w.waiting) < maxWaiting {
		w.waiting = append(w.waiting, transmission{*f, sender, ready})
	}
}

func (w *wire) queued(sender int) (n int) {
	for i := range w.waiting {
		if w.waiting[i].sender == sender {
			n++
		}
	}
	return n
}

func (w *wire) holdHost(held bool, now time.Duration) {
	if w.hostHeld && !held {
		w.free = max(w.free, now)
	}
	w.hostHeld = held
}

func (w *wire) dropHost() {
	w.waiting = slices.DeleteFunc(w.waiting, func(t transmission) bool { return t.sender == fromHost })
}

// due is when the frame on the wire ends, or else when the next starts.
func (w *wire) due() time.Duration {
	if w.busy {
		return w.current.at
	}
	start := port.Never
	for i := range w.waiting {
		if t := &w.waiting[i]; t.sender != fromHost || !w.hostHeld {
			start = min(start, max(t.at, w.free))
		}
	}
	return start
}

// next gives a frame that has ended by now, if there is one.
func (w *wire) next(now time.Duration) (transmission, bool) {
	if start := w.due(); !w.busy && start <= now {
		w.arbitrate(start)
	}
	if !w.busy || w.current.at > now {
		return transmission{}, false
	}
	w.busy, w.free = false, w.current.at
	return w.current, true
}

// arbitrate starts one of the frames that are ready.
func (w *wire) arbitrate(start time.Duration) {
	var entered uint64 // a bit for each sender
	if w.hostHeld {
		entered = 1 << fromHost
	}
	winner := -1
	for i := range w.waiting {
		t := &w.waiting[i]
		if t.at > start || entered>>t.sender&1 != 0 {
			continue
		}
		entered |= 1 << t.sender
		if winner < 0 || t.rank() < w.waiting[winner].rank() {
			winner = i
		}
	}
	w.current = w.waiting[winner]
	w.busy = true
	w.current.at = start + w.current.Duration()
	w.waiting = slices.Delete(w.waiting, winner, winner+1)
}
