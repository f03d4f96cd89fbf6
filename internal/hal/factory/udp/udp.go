// Package udp is the socket of the factory robots that speak plain UDP, and a server for their emulators.
package udp

import (
	"net/netip"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/hal/port"
)

// Route is the way to a robot.
type Route struct {
	// Interface is the system's name, such as "eth0". It is empty in virtual time.
	Interface string
	// Local is our address on it, and the port on which we listen.
	Local netip.AddrPort
	// Robot is where commands go. Only that host is heard, from any of its ports.
	Robot netip.AddrPort
}

// Will is a burst of one datagram.
func (r Route) Will(datagram []byte) watcher.Will {
	one := []watcher.Datagram{{To: r.Robot, Bytes: datagram}}
	return watcher.Will{From: r.Local.Addr(), Datagrams: slices.Repeat(one, watcher.Repeats)}
}

const (
	// maxBatch bounds the work of one Drain, so that a flood cannot hold up the commands.
	maxBatch = 256
	// backlogTime is well under the 90 ms in which a thousand states a second can fill a socket's usual buffer.
	backlogTime = 50 * time.Millisecond
)

// Reader takes in what has arrived on a Conn that carries datagrams.
type Reader struct {
	Conn port.Conn

	buffer  [port.MaxDatagram]byte
	emptied time.Duration
}

// Drain gives each waiting datagram to take, with its time of arrival. It never waits.
func (r *Reader) Drain(now time.Duration, take func(datagram []byte, at time.Duration)) {
	// A full buffer loses the newest. So after a stall, all that waits may be as old as the stall.
	at := now
	if r.emptied != 0 && now-r.emptied > backlogTime {
		at = r.emptied
	}
	for range maxBatch {
		n, err := r.Conn.Read(r.buffer[:], 0)
		if err != nil {
			r.emptied = now
			return
		}
		take(r.buffer[:n], at)
	}
}
