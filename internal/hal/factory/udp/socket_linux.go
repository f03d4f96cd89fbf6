package udp

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
)

// socket is not a net.UDPConn, since that allocates whenever a read finds nothing.
type socket struct {
	fd    int
	robot unix.SockaddrInet4
}

// Dial opens a Conn on which each Write is one datagram and each Read gives one. Neither ever waits.
// The port is not shared, so a second program on this computer cannot talk to the robot through it.
func (r Route) Dial() (port.Conn, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("opening a UDP socket, which needs AF_INET: %w", err)
	}
	s := &socket{fd, unix.SockaddrInet4{Addr: r.Robot.Addr().As4(), Port: int(r.Robot.Port())}}
	if err := s.attach(r); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

func (s *socket) attach(r Route) error {
	// Before Linux 5.7 this needs a privilege. The route to the interface's subnet then has to do.
	if err := unix.BindToDevice(s.fd, r.Interface); err != nil && !errors.Is(err, unix.EPERM) {
		return fmt.Errorf("choosing network interface %s: %w", r.Interface, err)
	}
	err := unix.Bind(s.fd, &unix.SockaddrInet4{Addr: r.Local.Addr().As4(), Port: int(r.Local.Port())})
	if errors.Is(err, unix.EADDRINUSE) {
		return fmt.Errorf("another program listens on %v, and may be driving the robot; "+
			"stop it first: `sudo ss -uapn` names it", r.Local)
	}
	if err != nil {
		return fmt.Errorf("listening on %v: %w", r.Local, err)
	}
	// With port 0, the kernel lets in all of that host's ports, and no other host.
	if err := unix.Connect(s.fd, &unix.SockaddrInet4{Addr: s.robot.Addr}); err != nil {
		return fmt.Errorf("finding the way to %v: %w", r.Robot.Addr(), err)
	}
	return nil
}

func (s *socket) Read(p []byte, _ time.Duration) (int, error) {
	n, err := unix.Read(s.fd, p)
	if errors.Is(err, unix.ECONNREFUSED) { // that is about a datagram of ours, and a state may wait behind it
		n, err = unix.Read(s.fd, p)
	}
	if err != nil {
		return 0, hal.ErrTimeout
	}
	return n, nil
}

func (s *socket) Write(p []byte, _ time.Duration) error {
	err := unix.Sendto(s.fd, p, 0, &s.robot)
	if errors.Is(err, unix.ECONNREFUSED) { // that was the answer to an earlier datagram, and this one has not left
		err = unix.Sendto(s.fd, p, 0, &s.robot)
	}
	return err // as it is, since wrapping would allocate on every try while the interface is down
}

func (s *socket) Close() error { return unix.Close(s.fd) }
