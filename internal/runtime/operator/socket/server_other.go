//go:build !linux

package socket

import (
	"errors"

	"github.com/trotrt/trot/internal/runtime/session"
)

var errUnsupported = errors.New("the control socket needs Linux")

// DefaultPath fails, as there is no socket on this system.
func DefaultPath() (string, error) { return "", errUnsupported }

// Serve fails, as there is no socket on this system.
func Serve(*session.Session, string) error { return errUnsupported }
