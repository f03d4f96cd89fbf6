package main

import (
	"github.com/trotrt/trot/internal/runtime/notify"
	"github.com/trotrt/trot/internal/runtime/session"
)

// notifySystemd only warns if it cannot. systemd ends a service that never reports ready, and until then the robot
// is passive.
func notifySystemd(con *console, s *session.Session) {
	if err := notify.Attach(s); err != nil {
		con.warnf("cannot report to systemd: %v", err)
	}
}
