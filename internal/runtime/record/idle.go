package record

import (
	"time"

	"github.com/trotrt/trot/control"
)

// idleKept is how much of an idle stretch a log with a budget keeps: enough to show how the robot lay, and
// what its sensors read, before it was armed. As much is kept after a fault, to show how it came down.
const idleKept = 10 * time.Second

// idleFlag, added to a channel in the ring, marks a message that the writer may leave out.
const idleFlag uint16 = 1 << 15

// canIdle reports whether the robot can wait in a mode for days.
func canIdle(mode control.Mode) bool {
	return mode == control.ModePassive || mode == control.ModeDamping
}

// idleWatch tells, on the tick, when nothing is happening.
type idleWatch struct {
	mode  control.Mode
	since time.Duration
}

func (w *idleWatch) idle(t *Tick) bool {
	if t.Out.Mode != w.mode {
		w.mode = t.Out.Mode
		w.since = t.Elapsed
		return false
	}
	switch {
	case t.Lost > 0: // or the loss would pass for time that was left out
		return false
	case w.mode == control.ModePassive:
		return t.In.Request != control.RequestStand // a refusal to arm is worth keeping
	}
	return canIdle(w.mode) && t.Elapsed-w.since > idleKept
}

// idleTail is the writer's store of the latest idle messages, which it writes once something happens.
type idleTail struct {
	*ring
	trimmed bool // some are gone, so a replay needs a snapshot to go on from
	buffer  []byte
}

// hold adds a message, and drops those that are too old or leave it no room.
func (t *idleTail) hold(channel uint16, elapsed time.Duration, message []byte) {
	for !t.empty() && elapsed-t.oldest() >= idleKept {
		t.dropOldest()
	}
	for !t.push(channel, elapsed, message) {
		t.dropOldest()
	}
}

func (t *idleTail) dropOldest() {
	_, _, t.buffer = t.pop(t.buffer)
	t.trimmed = true
}

// release hands over all that a replay can use.
func (t *idleTail) release(write func(channel uint16, elapsed time.Duration, message []byte) error) error {
	for !t.empty() {
		channel, elapsed, message := t.pop(t.buffer)
		t.buffer = message
		t.trimmed = t.trimmed && channel != snapshotChannel
		if t.trimmed {
			continue
		}
		if err := write(channel, elapsed, message); err != nil {
			return err
		}
	}
	t.trimmed = false
	return nil
}
