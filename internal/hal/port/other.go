//go:build !linux

package port

import (
	"context"
	"errors"
	"time"
)

var errNotLinux = errors.New("serial ports and ptys need Linux")

// Open fails: it needs Linux.
func Open(string, int) (Conn, string, error) { return nil, "", errNotLinux }

func holderWarnings(string) []string { return nil }

// Server needs Linux.
type Server struct{}

// Add fails.
func (*Server) Add(Device, string) (string, error) { return "", errNotLinux }

// Run fails.
func (*Server) Run(context.Context, func(time.Duration)) error { return errNotLinux }

// Close does nothing.
func (*Server) Close() error { return nil }
