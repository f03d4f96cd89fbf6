package socket

import (
	"bytes"
	"errors"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/runtime/operator"
)

const noPeer = -1 // as a descriptor, which poll passes over

// Why a client is dropped.
var (
	droppedForRoom = refuse("closed for a new client: %d may be connected, and this one was silent longest",
		maxClients)
	droppedTooFast   = refuse("closed: over %d requests a second", maxRate)
	droppedOtherUser = refuse("closed: only the runtime's own user and root may connect")
	droppedAtEnd     = refuse("closed: the run is over")
)

// peer is the place of one client.
type peer struct {
	*handler
	fd     int
	source *operator.Source
	heard  time.Duration
	credit float64 // in requests
	buffer []byte  // as long as the longest line
	unread []byte  // within buffer
	ended  bool    // the client has sent its last
	// oldBytes counts what is left of all that the client sent before the end of a pause.
	oldBytes int
}

func (p *peer) open(fd int, now time.Duration) {
	*p = peer{handler: p.handler, buffer: p.buffer, fd: fd, heard: now, credit: maxRate}
}

func (p *peer) setVelocity(v [3]float32) {
	if p.source == nil {
		p.source = p.desk.NewSource(operator.Deadman)
	}
	p.source.SetVelocity(v)
}

// turn answers maxLine bytes of short lines, or ends with one long line if mayTakeLong, and reports whether it did.
// A client over a limit is dropped and not slowed, because a backlog would have the robot obey commands that are old.
func (p *peer) turn(now time.Duration, noticePause func(), mayTakeLong bool) (tookLong bool) {
	p.credit = min(p.credit+(now-p.heard).Seconds()*maxRate, maxRate)
	p.heard = now
	if !p.waiting() {
		p.ended = p.fill()
	}
	for taken := 0; taken < maxLine && !tookLong; {
		noticePause()
		line, rest := p.peek(p.ended)
		if line == nil || len(line) >= maxLine && !mayTakeLong {
			break
		}
		size := len(line) + len("\n")
		p.unread = rest
		taken += size
		tookLong = len(line) >= maxLine
		old := p.oldBytes > 0
		p.oldBytes = max(p.oldBytes-size, 0)
		p.credit--

		reply := p.answer(line, old, p.setVelocity)
		switch {
		case !send(p.fd, reply):
			p.drop(nil)
			return tookLong
		case p.credit < 0:
			p.drop(droppedTooFast)
			return tookLong
		}
	}
	switch {
	case p.waiting():
	case p.ended:
		p.drop(nil)
	case len(p.unread) == len(p.buffer):
		p.drop(p.tooLong)
	}
	return tookLong
}

// waiting reports whether a line has been read and not yet answered.
func (p *peer) waiting() bool {
	line, _ := p.peek(p.ended)
	return p.fd != noPeer && line != nil
}

// fill reads what fits, and reports whether the client has sent its last.
func (p *peer) fill() (ended bool) {
	kept := copy(p.buffer, p.unread)
	n, err := unix.Read(p.fd, p.buffer[kept:])
	p.unread = p.buffer[:kept+max(n, 0)]
	return n <= 0 && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR)
}

// peek finds the next line, or returns nil. A client's last needs no newline.
func (p *peer) peek(ended bool) (line, rest []byte) {
	line, rest, whole := bytes.Cut(p.unread, []byte{'\n'})
	if !whole && (!ended || len(line) == 0) {
		return nil, p.unread
	}
	return line, rest
}

// line takes what peek finds.
func (p *peer) line(ended bool) (line []byte) {
	line, p.unread = p.peek(ended)
	return line
}

// drop ends the client's velocity and its connection. Of what it has sent and had no answer to, only a stop is obeyed.
func (p *peer) drop(why *refusal) {
	if p.source != nil {
		p.source.Close()
	}
	if why != nil {
		send(p.fd, why.reply)
	}
	// Now the client can add nothing, so what is left to read is bounded by the kernel's buffer.
	err := unix.Shutdown(p.fd, unix.SHUT_RDWR)
	p.obeyRemainingStops(err != nil)
	unix.Close(p.fd)
	p.fd = noPeer
}

// obeyRemainingStops reads to the end of what the client has sent, or with ended takes only what has been read.
func (p *peer) obeyRemainingStops(ended bool) {
	for {
		for line := p.line(ended); line != nil; line = p.line(ended) {
			p.obeyStop(line)
		}
		if ended {
			return
		}
		if len(p.unread) == len(p.buffer) {
			p.obeyStop(p.unread)
			p.unread = nil
		}
		ended = p.fill()
	}
}

// send reports whether the client had room for all of a reply.
func send(fd int, reply []byte) bool {
	n, _ := unix.SendmsgN(fd, reply, nil, nil, unix.MSG_NOSIGNAL)
	return n == len(reply)
}
