package session

import (
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/operator"
)

// attendFactory lets the pilot take a factory robot over, and makes its remote an operator.
func (s *Session) attendFactory() {
	s.pilot.Robot = s.Factory
	remote := operator.Remote{
		DeadZone: s.Robot.Gamepad.DeadZone,
		Listener: &operator.Gamepad{Desk: s.Desk, Range: s.VelocityRange, Timeout: operator.Deadman, Notes: s.Warn},
	}
	stop := clock.Beside(s.Clock, operator.RemotePeriod, func(time.Duration) { remote.Follow(s.Factory.Remote()) })
	s.OnClose(func() error {
		stop()
		return nil
	})
}
