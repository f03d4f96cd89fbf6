package socket

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// The pause after each round keeps a client that waits for its replies under maxRate.
	minRest = time.Second / maxRate
	// New connections are taken this far apart, so that each has time to speak before it can be displaced.
	acceptGap = 5 * time.Millisecond
	// An idle server looks this often for the end of the run.
	idleWait = 100 * time.Millisecond
)

// server is one goroutine that serves every client in turn, and waits for none of them.
// However many flood it, it takes at most half of one CPU, and its memory is fixed.
type server struct {
	*handler
	listener *listener
	owner    uint32
	peers    [maxClients]peer
	polls    [maxClients + 1]unix.PollFd // the last is the listener
	accepted time.Duration
	closing  atomic.Bool
}

// Serve listens at path until the session closes. Call it before the session runs.
func Serve(s *session.Session, path string) error {
	srv, err := newServer(s, path)
	if err != nil {
		return fmt.Errorf("control socket %s: %w", path, err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		for !srv.closing.Load() {
			time.Sleep(max(srv.round(idleWait), minRest))
		}
		srv.close()
	}()
	s.OnClose(func() error {
		srv.closing.Store(true)
		<-done
		return nil
	})
	return nil
}

func newServer(s *session.Session, path string) (*server, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	l, err := listen(path)
	if err != nil {
		return nil, err
	}
	srv := &server{handler: newHandler(s), listener: l, owner: uint32(os.Geteuid()), accepted: -acceptGap}
	for i := range srv.peers {
		srv.peers[i] = peer{fd: noPeer, handler: srv.handler}
	}
	return srv, nil
}

// round waits for something to do, gives each client one turn, and returns how long the turns took.
func (s *server) round(wait time.Duration) time.Duration {
	for i := range s.peers {
		s.polls[i] = unix.PollFd{Fd: int32(s.peers[i].fd), Events: unix.POLLIN}
	}
	door := &s.polls[maxClients]
	*door = unix.PollFd{Fd: int32(s.listener.fd), Events: unix.POLLIN}
	if (clock.Real{}).Now()-s.accepted < acceptGap {
		door.Fd, wait = noPeer, min(wait, acceptGap)
	}
	if n, _ := unix.Poll(s.polls[:], int(wait.Milliseconds())); n <= 0 {
		return 0
	}
	now := clock.Real{}.Now()
	for i := range s.peers {
		if s.polls[i].Revents != 0 {
			s.peers[i].turn(now)
		}
	}
	if door.Revents != 0 {
		s.accept(now)
	}
	return clock.Real{}.Now() - now
}

func (s *server) accept(now time.Duration) {
	s.accepted = now
	fd, _, err := unix.Accept4(s.listener.fd, unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
	if err != nil {
		return
	}
	if who, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED); err != nil || who.Uid != s.owner && who.Uid != 0 {
		send(fd, s.refusal("only the runtime's own user and root may connect"))
		unix.Close(fd)
		return
	}
	// The newcomer may bring a stop, so it is the quietest client that has to go.
	place := slices.IndexFunc(s.peers[:], func(p peer) bool { return p.fd == noPeer })
	if place < 0 {
		place = 0
		for i := range s.peers {
			if s.peers[i].heard < s.peers[place].heard {
				place = i
			}
		}
		s.peers[place].drop(crowded)
	}
	s.peers[place].open(fd, s.desk.NewSource(operator.Deadman), now)
}

func (s *server) close() {
	s.listener.close()
	for i := range s.peers {
		if s.peers[i].fd != noPeer {
			s.peers[i].drop("the run is over")
		}
	}
}
