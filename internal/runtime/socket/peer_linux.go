package socket

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/runtime/operator"
)

const noPeer = -1 // as a descriptor, which poll passes over

// Why a client is dropped.
var (
	crowded = fmt.Sprintf("closed for a new client: %d may be connected, and this one was silent longest", maxClients)
	tooLong = fmt.Sprintf("closed: a line is over %d bytes", maxLine)
	tooFast = fmt.Sprintf("closed: over %d requests a second, where a refused one counts as %d", maxRate, errorCost)
)

// peer is the place of one client.
type peer struct {
	*handler
	fd     int
	source *operator.Source
	heard  time.Duration
	credit float64 // in requests
	buffer []byte
	unread []byte // within buffer
}

func (p *peer) open(fd int, source *operator.Source, now time.Duration) {
	if p.buffer == nil {
		p.buffer = make([]byte, maxLine)
	}
	p.fd, p.source, p.heard, p.credit, p.unread = fd, source, now, maxRate, nil
}

// turn answers the lines in one read. A client over a limit is dropped and not
// slowed, because a backlog would have the robot obey commands that are old.
func (p *peer) turn(now time.Duration) {
	p.credit = min(p.credit+(now-p.heard).Seconds()*maxRate, maxRate)
	p.heard = now
	ended := p.fill()
	for line := p.line(ended); line != nil; line = p.line(ended) {
		reply, ok := p.answer(line, p.source)
		if p.credit--; !ok {
			p.credit -= errorCost - 1
		}
		switch {
		case !send(p.fd, reply):
			p.drop("")
			return
		case p.credit < 0:
			p.drop(tooFast)
			return
		}
	}
	if ended {
		p.drop("")
	} else if len(p.unread) == maxLine {
		p.drop(tooLong)
	}
}

// fill reads what fits, and reports whether the client has sent its last.
func (p *peer) fill() (ended bool) {
	kept := copy(p.buffer, p.unread)
	n, err := unix.Read(p.fd, p.buffer[kept:])
	p.unread = p.buffer[:kept+max(n, 0)]
	return n <= 0 && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR)
}

// line takes the next line, or returns nil. A client's last needs no newline.
func (p *peer) line(ended bool) []byte {
	line, rest, whole := bytes.Cut(p.unread, []byte{'\n'})
	if !whole && (!ended || len(line) == 0) {
		return nil
	}
	p.unread = rest
	return line
}

// drop ends the client's velocity and its connection. Of what it has sent and had no answer to, only a stop is obeyed.
func (p *peer) drop(why string) {
	p.source.Close()
	if why != "" {
		send(p.fd, p.refusal(why))
	}
	// Now the client can add nothing, so what is left to read is bounded by the kernel's buffer.
	for ended := unix.Shutdown(p.fd, unix.SHUT_RDWR) != nil; ; ended = p.fill() {
		for line := p.line(ended); line != nil; line = p.line(ended) {
			if bytes.Contains(line, []byte(`"stop"`)) {
				_ = p.read(line) // nobody is left to tell
			}
		}
		if ended {
			break
		}
		if len(p.unread) == maxLine {
			p.unread = nil
		}
	}
	unix.Close(p.fd)
	p.fd = noPeer
}

// send reports whether the client had room for all of a reply.
func send(fd int, reply []byte) bool {
	n, _ := unix.SendmsgN(fd, reply, nil, nil, unix.MSG_NOSIGNAL)
	return n == len(reply)
}
