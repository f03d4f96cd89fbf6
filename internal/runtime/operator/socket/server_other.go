//go:build !linux

package socket

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/session"
)

var errUnsupported = errors.New("the control socket needs Linux")

// ServeByDefault fails, as there is no socket on this system.
func ServeByDefault(*session.Session) (path string, beside bool, err error) {
	return "", false, errUnsupported
}

// Serve fails, as there is no socket on this system.
func Serve(*session.Session, string) error { return errUnsupported }
