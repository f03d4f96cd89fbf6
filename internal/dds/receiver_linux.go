package dds

import (
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/clock"
)

// During a run every thread has real-time priority, so one that a flood kept busy would starve the others, those
// that bring a stop among them. So each socket is read in short turns, and gets only a share of the time.
const (
	turnLength = 200 * time.Microsecond
	// A turn costs its socket five times what it took, and something for the waking. That leaves it a fifth of a CPU.
	turnCost, wakeCost = 5, 20 * time.Microsecond
	// A socket that has been quiet may spend this much at once, on a burst of fragments.
	savings = 20 * time.Millisecond
	// A turn also seems long when the thread was preempted. This bounds what that can add to a sample's age.
	longestRest = time.Millisecond
)

// receiver feeds a participant from its sockets, in real time.
type receiver struct {
	p           *Participant
	clock       clock.Real
	sockets     []int
	restUntil   []time.Duration // by socket
	polled      []unix.PollFd
	buffer      []byte
	nextAdvance time.Duration
}

func newReceiver(p *Participant, sockets []int) *receiver {
	return &receiver{
		p: p, sockets: sockets, buffer: make([]byte, 1<<16),
		restUntil: make([]time.Duration, len(sockets)), polled: make([]unix.PollFd, len(sockets)),
	}
}

// serve waits for AdvancePeriod at most, and gives each socket that has datagrams a turn.
func (r *receiver) serve() {
	now := r.clock.Now()
	if now >= r.nextAdvance {
		r.nextAdvance = now + AdvancePeriod
		r.p.Advance(now)
	}
	wake := r.nextAdvance
	for i, fd := range r.sockets {
		r.polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
		if r.restUntil[i] > now {
			r.polled[i].Fd = -1
			wake = min(wake, r.restUntil[i])
		}
	}
	wait := unix.NsecToTimespec(int64(wake - now))
	if _, err := unix.Ppoll(r.polled, &wait, nil); err != nil {
		return // a signal
	}
	for i := range r.polled {
		if r.polled[i].Revents != 0 {
			r.takeTurn(i)
		}
	}
}

func (r *receiver) takeTurn(socket int) {
	start := r.clock.Now()
	now := start
	for now-start < turnLength {
		size, err := unix.Read(r.sockets[socket], r.buffer)
		if err != nil {
			break
		}
		r.p.Receive(r.buffer[:size], r.clock.Now())
		now = r.clock.Now()
	}
	owed := max(r.restUntil[socket], start-savings) + turnCost*(now-start) + wakeCost
	r.restUntil[socket] = min(owed, now+longestRest)
}
