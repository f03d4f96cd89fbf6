package main

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
)

// newKeyboard makes the terminal an operator. It returns nil if there is none, or the session is in virtual time.
func newKeyboard(con *console, s *session.Session) *keyboard.Listener {
	if s.Virtual() {
		return nil
	}
	listener := keyboard.NewListener(con.stdin, keysFor(con, s))
	if listener == nil && !s.Auto {
		con.notef("There is no terminal, so the robot stays passive until an operator connects; " +
			"--auto walks without one.")
	}
	return listener
}

// keysFor connects the keys to a session's desk.
func keysFor(con *console, s *session.Session) *keyboard.Keys {
	source := s.Desk.NewKeySource(keyboard.MaxSilence)
	return &keyboard.Keys{
		Range:   s.VelocityRange,
		Walking: func() bool { return s.Status().Mode == control.ModePolicy },
		// A key held down may overflow the queue.
		Request:     func(r control.Request) { _ = s.Desk.Request(r) },
		SetVelocity: source.SetVelocity,
		NextPolicy:  s.Desk.SelectNext,
		Quit:        s.Quit,
		Note:        con.note,
		Now:         s.Clock.Now,
		Abandon:     source.Abandon,
		Renew:       source.Renew,
		Obeyed:      source.Obeyed,
		Base: func() [3]float32 {
			if v, by := s.Desk.Asked(); by == operator.PresetName {
				return v
			}
			return [3]float32{}
		},
		Suspend: func() {
			if s.Status().Mode == control.ModePassive {
				suspendJob()
			} else {
				con.notef(notSuspended)
			}
		},
	}
}

const notSuspended = "not suspended: the robot must be passive, since motors may keep their last command"

// sessionSignals make signals an operator of the session. keys may be nil.
func sessionSignals(con *console, s *session.Session, keys *keyboard.Listener) signalActions {
	act := signalActions{
		quit: s.Quit, hangUp: s.End,
		brokenPipe: func() {}, // a closed pipe on standard error must not end a walk
	}
	if !s.Virtual() {
		act.suspend = func() { suspend(con, s, keys) }
	}
	return act
}

// suspend stops the process until it is continued, if the robot is passive.
func suspend(con *console, s *session.Session, keys *keyboard.Listener) {
	release, passive := s.KeepPassive()
	if !passive {
		con.notef(notSuspended)
		return
	}
	defer release()
	if keys == nil {
		stopProcess()
	} else {
		keys.Lend(stopProcess)
	}
}
