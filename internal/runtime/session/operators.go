package session

import (
	"slices"

	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
)

// FollowGamepad takes commands from a device, or from gamepad.Auto, until the session closes.
// note must not wait for output. Call it before the session runs.
func (s *Session) FollowGamepad(device string, note func(string)) error {
	return s.FollowGamepadWith(device, s.Gamepad(note))
}

// Gamepad is the listener that FollowGamepad uses.
func (s *Session) Gamepad(note func(string)) *operator.Gamepad {
	return &operator.Gamepad{Desk: s.Desk, Notes: note, Range: s.VelocityRange, Timeout: s.Robot.Gamepad.Timeout}
}

// FollowGamepadWith is FollowGamepad for another listener.
func (s *Session) FollowGamepadWith(device string, listener gamepad.Listener) error {
	open := func() (gamepad.Device, error) { return gamepad.Open(device) }
	stop, err := gamepad.Follow(open, s.Robot.Gamepad, listener)
	if err != nil {
		return err
	}
	s.OnClose(func() error {
		stop()
		return nil
	})
	return nil
}

// Calls adds a way to make requests and learn their outcome. Call it before the session runs.
func (s *Session) Calls() *operator.Calls {
	calls := operator.NewCalls(s.Desk, s.pilot)
	beforePilot := slices.Index(s.Loop.Operators, loop.Operator(s.pilot))
	s.Loop.Operators = slices.Insert(s.Loop.Operators, beforePilot, loop.Operator(calls))
	// After the board, so that whoever hears an outcome finds it in the status.
	s.Loop.Observers = append(s.Loop.Observers, calls)
	s.OnClose(calls.Close)
	return calls
}
