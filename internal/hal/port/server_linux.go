package port

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/trotrt/trot/internal/clock"
)

// unlockPeriod is how long a killed client's TIOCEXCL can keep the next one out.
const unlockPeriod = 20 * time.Millisecond

// Server puts Devices on ptys, in real time. The zero value is ready: Add the
// devices, Run, and Close once Run has returned.
type Server struct {
	ends []*end
}

// end is one pty. Holding the client's side open too keeps the line's settings,
// and spares the master a hang-up each time that a client leaves.
type end struct {
	dev           Device
	master, slave *os.File
	fd, slaveFd   int
	link          string
}

// Add makes a pty for dev and returns the path for clients to open: link, or
// the pty's own if link is empty. Of what may be at link already, it replaces
// only a symbolic link that leads nowhere or that a dead server left.
func (s *Server) Add(dev Device, link string) (string, error) {
	master, slave, err := pty.Open()
	if err != nil {
		return "", fmt.Errorf("making a pty: %w", err)
	}
	e := &end{dev: dev, master: master, slave: slave, fd: int(master.Fd()), slaveFd: int(slave.Fd())}
	s.ends = append(s.ends, e)
	_, err = term.MakeRaw(e.slaveFd)
	if err == nil {
		err = unix.SetNonblock(e.fd, true)
	}
	if err == nil && link != "" {
		err = s.makeLink(slave.Name(), link)
	}
	if err != nil {
		s.ends = s.ends[:len(s.ends)-1]
		return "", errors.Join(err, e.close())
	}
	e.link = link
	if link != "" {
		return link, nil
	}
	return slave.Name(), nil
}

// Run serves from one locked thread until ctx ends, and then returns nil.
// advance, if not nil, is called with the time of clock.Real before the
// devices tick or receive anything, and so at least once per TickPeriod.
func (s *Server) Run(ctx context.Context, advance func(now time.Duration)) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	fds := make([]unix.PollFd, len(s.ends))
	for i, e := range s.ends {
		fds[i] = unix.PollFd{Fd: int32(e.fd), Events: unix.POLLIN}
	}
	in, out := make([]byte, bufferSize), make([]byte, 0, bufferSize)

	var clk clock.Real
	var nextUnlock time.Duration
	for nextTick := clk.Now(); ctx.Err() == nil; {
		wake := nextTick
		for _, e := range s.ends {
			wake = min(wake, Due(e.dev))
		}
		timeout := unix.NsecToTimespec(int64(max(0, wake-clk.Now())))
		if _, err := unix.Ppoll(fds, &timeout, nil); err != nil && !errors.Is(err, unix.EINTR) {
			return fmt.Errorf("waiting on the ptys: %w", err)
		}
		now := clk.Now()
		if advance != nil {
			advance(now)
		}

		// Input comes first: after a stall here, a watchdog must see what the host sent meanwhile.
		for i, e := range s.ends {
			var err error
			out, err = e.receive(now, fds[i].Revents != 0, in, out)
			if err != nil {
				return err
			}
		}
		if now >= nextTick {
			nextTick += (now-nextTick)/TickPeriod*TickPeriod + TickPeriod
			for _, e := range s.ends {
				out = e.send(e.dev.Tick(now, out))
			}
		}
		if now >= nextUnlock {
			nextUnlock = now + unlockPeriod
			for _, e := range s.ends {
				_ = unix.IoctlSetInt(e.slaveFd, unix.TIOCNXCL, 0) // clients exclude each other by flock
			}
		}
	}
	return nil
}

// receive gives the device what a client has sent, or nothing if it is only due, and sends its answer.
// in and out are buffers to work in. It returns out, which may have grown.
func (e *end) receive(now time.Duration, readable bool, in, out []byte) ([]byte, error) {
	if !readable {
		if Due(e.dev) <= now {
			out = e.send(e.dev.Receive(now, nil, out))
		}
		return out, nil
	}
	n, err := unix.Read(e.fd, in)
	if n > 0 {
		return e.send(e.dev.Receive(now, e.hear(in[:n]), out)), nil
	}
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
		return out, nil
	}
	return out, fmt.Errorf("pty %s was hung up", e.slave.Name())
}

// send never waits: as on a wire, what nobody reads is lost. It returns p emptied.
func (e *end) send(p []byte) []byte {
	if len(p) > 0 {
		_, _ = unix.Write(e.fd, p)
	}
	return p[:0]
}

// Close removes the links and the ptys, which clients see as an unplug.
func (s *Server) Close() error {
	var err error
	for _, e := range s.ends {
		err = errors.Join(err, e.close())
	}
	s.ends = nil
	return err
}

func (e *end) close() error {
	var err error
	if target, _ := os.Readlink(e.link); target == e.slave.Name() {
		err = os.Remove(e.link)
	}
	return errors.Join(err, e.slave.Close(), e.master.Close())
}
