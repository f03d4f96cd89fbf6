package session

import (
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/rehearse"
)

// rehearse has the loop warm its caches before each step. Virtual time has no sleep in which they could cool.
func (s *Session) rehearse() (err error) {
	if s.Virtual() || s.NoPolicy || s.NoRehearsal {
		return nil
	}
	var driver port.Waiter
	if s.Wiring != nil {
		driver = s.Wiring.Waiter
	}
	s.rehearsal, err = rehearse.New(s.Loop.Controller, s.Control, s.Clock, driver)
	if err != nil {
		return err
	}
	s.Loop.Rehearser, s.Loop.Observers = s.rehearsal, append(s.Loop.Observers, s.rehearsal)
	return nil
}

// rehearsed is nil for a run that was not to rehearse.
func (s *Session) rehearsed() *rehearse.Counts {
	if s.rehearsal == nil {
		return nil
	}
	counts := s.rehearsal.Counts()
	return &counts
}
