//go:build !linux

package can

import (
	"errors"

	"github.com/trotrt/trot/internal/hal/port"
)

func openSocket(string, SocketOptions) (port.Conn, error) { return nil, errors.New("needs Linux") }

// Interfaces finds none: SocketCAN needs Linux.
func Interfaces() ([]Interface, error) { return nil, nil }
