package hil

import (
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
)

// network is a line that carries datagrams, in virtual time. Faults hit each by itself, and a late one is overtaken.
// A corrupted one is lost, as the checksums of Ethernet and UDP would have it. So are all while the line is unplugged.
type network struct {
	*line
	held [toHost + 1][]delayedFrame // by direction, and then by time
}

// post puts a datagram on its way.
func (n *network) post(d direction, p []byte) {
	damage := n.drawDamage(d)
	if n.unplugged() || damage.drop || damage.corrupt {
		return
	}
	sent := delayedFrame{due: n.link.clock.Now() + damage.delay, bytes: slices.Clone(p)}
	place := len(n.held[d])
	for place > 0 && n.held[d][place-1].due > sent.due {
		place--
	}
	n.held[d] = slices.Insert(n.held[d], place, sent)
	if damage.repeat {
		n.held[d] = slices.Insert(n.held[d], place, sent)
	}
}

// next is a datagram that is due, or nil.
func (n *network) next(d direction) []byte {
	if len(n.held[d]) == 0 || n.held[d][0].due > n.link.clock.Now() {
		return nil
	}
	p := n.held[d][0].bytes
	n.held[d] = n.held[d][1:]
	return p
}

func (n *network) flush() {
	for p := n.next(toRobot); p != nil; p = n.next(toRobot) {
		_ = n.Conn.Write(p, 0) // in memory, it cannot fail
	}
}

func (n *network) Write(p []byte, _ time.Duration) error {
	n.post(toRobot, p)
	n.flush()
	return nil
}

func (n *network) Read(p []byte, _ time.Duration) (int, error) {
	n.flush()
	for {
		size, err := n.Conn.Read(p, 0)
		if err != nil {
			break
		}
		n.post(toHost, p[:size])
	}
	if due := n.next(toHost); due != nil {
		return copy(p, due), nil
	}
	return 0, hal.ErrTimeout
}
