package session

import (
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/spawn"
)

// warnPatience bounds the wait for a last warning, since an output that is blocked must not keep the program alive.
const warnPatience = time.Second

// WarnUnrecorded has Warn hear of each arming at which why, called off the tick, gives a reason that nothing records.
// The first warning may be hours old by then. Call it before the session runs.
func (s *Session) WarnUnrecorded(why func() string) {
	watch := &armingWatch{armings: make(chan struct{}, 1)}
	s.Loop.Observers = append(s.Loop.Observers, watch)
	done := spawn.Go(func() {
		for range watch.armings {
			if reason := why(); reason != "" {
				s.Warn("the robot is standing up, and nothing is recorded: " + reason)
			}
		}
	})
	s.OnClose(func() error {
		close(watch.armings)
		select {
		case <-done:
		case <-time.After(warnPatience):
		}
		return nil
	})
}

type armingWatch struct {
	mode    control.Mode
	armings chan struct{}
}

func (w *armingWatch) Observe(t *loop.Tick) {
	if w.mode == control.ModePassive && t.Out.Mode == control.ModeStandingUp {
		select {
		case w.armings <- struct{}{}:
		default: // one is waiting to be mentioned
		}
	}
	w.mode = t.Out.Mode
}
