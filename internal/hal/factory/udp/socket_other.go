//go:build !linux

package udp

import (
	"errors"

	"github.com/trotrt/trot/internal/hal/port"
)

// Dial works only on Linux.
func (Route) Dial() (port.Conn, error) {
	return nil, errors.New("a robot on a network can be driven only from Linux")
}
