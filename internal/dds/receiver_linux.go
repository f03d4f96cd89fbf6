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
	burstAllowance = 20 * time.Millisecond
	// A turn also seems long when the thread was preempted. This bounds what that can add to a sample's age.
	longestRest = time.Millisecond
)

// receiver feeds a participant from its sockets, in real time.
type receiver struct {
	p           *Participant
	clock       clock.Real
	pacer       clock.Pacer
	sockets     []int
	restUntil   []time.Duration // by socket
	arrived     []time.Duration // by socket, of the last datagram
	polled      []unix.PollFd
	reader      stampedReader
	nextAdvance time.Duration
}

func newReceiver(p *Participant, sockets []int) *receiver {
	return &receiver{
		p: p, sockets: sockets, arrived: make([]time.Duration, len(sockets)),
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
	r.pacer.Yield(now)
	wake := r.nextAdvance
	for i, fd := range r.sockets {
		r.polled[i] = unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}
		if r.restUntil[i] > now {
			r.polled[i].Fd = -1 // which poll passes over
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
		datagram, waited, ok := r.reader.read(r.sockets[socket])
		if !ok {
			break
		}
		// They come in order, whatever is done to the wall clock.
		r.arrived[socket] = max(r.arrived[socket], r.clock.Now()-waited)
		r.p.Receive(datagram, r.arrived[socket])
		now = r.clock.Now()
	}
	owed := max(r.restUntil[socket], start-burstAllowance) + turnCost*(now-start) + wakeCost
	r.restUntil[socket] = min(owed, now+longestRest)
}
