package socket

import (
	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/runtime/operator"
)

// maxBacklog is how many connections Linux lets wait to be accepted: one more than listen asks for.
const maxBacklog = maxClients + 1

// noticePause marks all that is waiting as old if the server has not run for a while.
// A pause can fall anywhere, so it is called before each line is answered as well as in each round.
func (s *server) noticePause() {
	now := s.pauseClock.Now()
	paused := now-s.awake > operator.MaxPause
	s.awake = now
	if !paused {
		return
	}
	s.oldConnections = maxBacklog
	for i := range s.peers {
		if s.peers[i].fd != noPeer {
			s.peers[i].markOld()
		}
	}
}

// markOld has every line refused that the client has begun by now, unless it is a stop or asks for the status.
func (p *peer) markOld() {
	waiting, _ := unix.IoctlGetUint32(p.fd, unix.SIOCINQ) // a connected socket cannot fail
	p.oldBytes = len(p.unread) + int(waiting)
}
