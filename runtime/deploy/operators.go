package deploy

import (
	"fmt"
	"sync"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/operator/socket"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

// usualSocket stands for the place where `trot run` listens.
const usualSocket = "auto"

// attach adds the operators beside the program itself.
func attach(s *session.Session, o *Options) error {
	if s.Factory != nil && !s.Virtual() && !o.NoRealtime {
		warnOfOrdinarySender(o.Warn)
	}
	if err := listen(s, o.Socket); err != nil {
		return err
	}
	if o.Gamepad == "" {
		return nil
	}
	return s.FollowGamepad(o.Gamepad, withoutWaiting(s))
}

// warnOfOrdinarySender is all that a library can do. To raise the sender's thread alone could hang Go's runtime,
// which spins while it waits for another thread; to raise them all is the program's choice.
func warnOfOrdinarySender(warn func(string)) {
	if realtime.Ordinary() {
		warn("the threads that talk to the factory robot have no real-time priority, so a busy machine can delay " +
			"its commands\n  start this program with `chrt --rr 1`, which gives them what they have in `trot run`")
	}
}

func listen(s *session.Session, path string) error {
	if path == "" {
		return nil
	}
	if path != usualSocket {
		return socket.Serve(s, path)
	}
	path, beside, err := socket.ServeByDefault(s)
	if err == nil && beside {
		s.Warn("another run has the usual socket, so a stop that is sent there will not reach this one, at " + path)
	}
	return err
}

// withoutWaiting is the session's Warn for a source of stops, which the program's output must not hold up.
// That source must be attached afterwards, so that it is closed first.
func withoutWaiting(s *session.Session) func(string) {
	// There is room for a burst of notes. Any more are dropped, so that no stop waits behind them.
	notes := make(chan string, 32)
	passed := spawn.Go(func() {
		for note := range notes {
			s.Warn(note)
		}
	})
	s.OnClose(func() error {
		close(notes)
		<-passed
		return nil
	})
	return func(note string) {
		select {
		case notes <- note:
		default: // the output is blocked
		}
	}
}

// passWarnings gives the ticks' warnings to Warn, until the session has closed.
func passWarnings(s *session.Session) (done <-chan struct{}) {
	return spawn.Go(func() {
		for e := range s.Events() {
			if e.Warning.Code != control.FaultNone {
				s.Warn(fmt.Sprintf("%v: %s", e.Warning.Code, e.Warning.Message()))
			}
		}
	})
}

// oneAtATime makes a program's warn, which may be nil, safe for any goroutine.
func oneAtATime(warn func(string)) func(string) {
	if warn == nil {
		return func(string) {}
	}
	var mu sync.Mutex
	return func(text string) {
		mu.Lock()
		defer mu.Unlock()
		warn(text)
	}
}
