package socket

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// The pause after each round keeps a client that waits for its replies under maxRate.
	minRest = time.Second / maxRate
	// No round takes this long unless the process was paused in it, and a stop must not wait as long again.
	maxRest = 50 * time.Millisecond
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
	// first is the peer that begins a round: the one after the last to have had a long line answered.
	first int

	pauseClock clock.Clock
	awake      time.Duration // when the server last ran, on that clock
	// oldConnections bounds how many of those yet to be accepted have waited through a pause.
	oldConnections int
}

// Serve listens at path until the session closes. Call it before the session runs.
func Serve(s *session.Session, path string) error {
	srv, err := newServer(s, path)
	if err != nil {
		return fmt.Errorf("control socket %s: %w", path, err)
	}
	done := spawn.Go(func() {
		defer srv.close()
		for !srv.closing.Load() {
			work := srv.round(idleWait)
			time.Sleep(restAfter(work))
		}
	})
	s.OnClose(func() error {
		srv.closing.Store(true)
		<-done
		return nil
	})
	return nil
}

// ServeByDefault is Serve at the default place or, if other runs listen there, beside them.
// It returns the path, and whether that is beside another's.
func ServeByDefault(s *session.Session) (path string, beside bool, err error) {
	first, err := DefaultPath()
	if err != nil {
		return "", false, err
	}
	for _, path = range withNeighbours(first) {
		err = Serve(s, path)
		if !errors.Is(err, errTaken) {
			break
		}
	}
	return path, path != first, err
}

// restAfter is how long the server sleeps after a round that took so long.
func restAfter(work time.Duration) time.Duration { return min(max(work, minRest), maxRest) }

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
	srv.pauseClock = clock.Real{}
	srv.awake = srv.pauseClock.Now()
	for i := range srv.peers {
		srv.peers[i] = peer{handler: srv.handler, fd: noPeer, buffer: make([]byte, len(srv.texts))}
	}
	return srv, nil
}

// round waits for something to do, gives each client one turn, and returns how long the turns took.
func (s *server) round(wait time.Duration) time.Duration {
	for i := range s.peers {
		s.polls[i] = unix.PollFd{Fd: int32(s.peers[i].fd), Events: unix.POLLIN}
		if s.peers[i].waiting() {
			wait = 0
		}
	}
	listenerPoll := &s.polls[maxClients]
	*listenerPoll = unix.PollFd{Fd: int32(s.listener.fd), Events: unix.POLLIN}
	if (clock.Real{}).Now()-s.accepted < acceptGap {
		listenerPoll.Fd = noPeer
		wait = min(wait, acceptGap)
	} else if s.oldConnections > 0 {
		wait = 0 // a connection that came during the wait would be taken for an old one
	}

	_, err := unix.Poll(s.polls[:], int(wait.Milliseconds()))
	if err == nil && listenerPoll.Fd != noPeer && listenerPoll.Revents == 0 {
		s.oldConnections = 0
	}
	s.noticePause()
	now := clock.Real{}.Now()
	s.giveTurns(now)
	if listenerPoll.Revents != 0 {
		s.accept(now)
	}
	return clock.Real{}.Now() - now
}

// giveTurns answers one long line at most, since each takes milliseconds, and a stop may come meanwhile.
func (s *server) giveTurns(now time.Duration) {
	first := s.first
	mayTakeLong := true
	for k := range maxClients {
		i := (first + k) % maxClients
		p := &s.peers[i]
		if s.polls[i].Revents == 0 && !p.waiting() {
			continue
		}
		if tookLong := p.turn(now, s.noticePause, mayTakeLong); tookLong {
			s.first = i + 1
			mayTakeLong = false
		}
	}
}

func (s *server) accept(now time.Duration) {
	s.accepted = now
	// unix.Accept4 would allocate the peer's address.
	const flags = unix.SOCK_NONBLOCK | unix.SOCK_CLOEXEC
	accepted, _, errno := unix.Syscall6(unix.SYS_ACCEPT4, uintptr(s.listener.fd), 0, 0, flags, 0, 0)
	if errno != 0 {
		return
	}
	fd := int(accepted)
	if user, err := peerUser(fd); err != nil || user != s.owner && user != 0 {
		send(fd, droppedOtherUser.reply)
		unix.Close(fd)
		return
	}

	// The newcomer may bring a stop, so it is the quietest client that has to go.
	place := &s.peers[0]
	for i := range s.peers {
		if p := &s.peers[i]; place.fd != noPeer && (p.fd == noPeer || p.heard < place.heard) {
			place = p
		}
	}
	if place.fd != noPeer {
		place.drop(droppedForRoom)
	}
	place.open(fd, now)
	if s.oldConnections > 0 {
		s.oldConnections--
		place.markOld()
	}
}

// peerUser reads the pid and uid with which a ucred starts; unix.GetsockoptUcred would allocate.
func peerUser(fd int) (uint32, error) {
	both, err := unix.GetsockoptUint64(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	var b [8]byte
	binary.NativeEndian.PutUint64(b[:], both)
	return binary.NativeEndian.Uint32(b[4:]), err
}

func (s *server) close() {
	s.listener.close()
	for i := range s.peers {
		if s.peers[i].fd != noPeer {
			s.peers[i].drop(droppedAtEnd)
		}
	}
}
