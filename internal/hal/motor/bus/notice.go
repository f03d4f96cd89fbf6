package bus

import (
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/spawn"
)

// notePatience bounds the wait for the last notes, since an output that is blocked must not keep the program alive.
const notePatience = time.Second

// Noticer is a Protocol that finds, during a run, things that the user should hear of and that are no fault.
type Noticer interface {
	// Notice gives each such thing once, and otherwise "".
	Notice(motor int) string
}

type notice struct {
	line  *line
	motor int
	text  string
}

// notices carries them from the tick to Config.Note. The zero value carries none.
type notices struct {
	queue chan notice
	done  <-chan struct{}
}

func (r *Robot) startNotices() {
	if r.config.Note == nil {
		return
	}
	queue := make(chan notice, hal.MaxJoints)
	r.notices = notices{queue, spawn.Go(func() {
		for n := range queue {
			r.config.Note(r.name(n.line, n.motor) + ": " + n.text)
		}
	})}
}

// gather never waits: what the queue has no room for stays with the Protocol.
func (n *notices) gather(l *line) {
	noticer, ok := l.Protocol.(Noticer)
	for i := 0; ok && i < len(l.motors) && len(n.queue) < cap(n.queue); i++ {
		if text := noticer.Notice(i); text != "" {
			n.queue <- notice{l, i, text}
		}
	}
}

func (n *notices) stop() {
	if n.queue == nil {
		return
	}
	close(n.queue)
	select {
	case <-n.done:
	case <-time.After(notePatience):
	}
	*n = notices{}
}
