// Package watcher keeps a second process at hand, which damps a robot if this one is killed or frozen.
//
// The watcher knows no protocol. It is given a will, which is datagrams ready to send, and then signs of life through
// a pipe. It sends the will when the pipe closes or falls silent. It is this same program under another name, and
// takes over in this package's init, so that a program which embeds Trot needs nothing more.
package watcher

import (
	"net/netip"
	"time"
)

// Will is what the watcher sends. The zero value is nothing.
type Will struct {
	// From is our address on the robot's network.
	From netip.Addr
	// Datagrams go out in order, spread over a fifth of a second.
	Datagrams []Datagram
}

// Datagram is one of a Will.
type Datagram struct {
	To    netip.AddrPort
	Bytes []byte
}

// Repeats is how many commands a Will should hold: enough for any loss that a walk would survive.
const Repeats = 12

const (
	// burstTime is twice as long as an outage that a walk survives.
	burstTime = 200 * time.Millisecond
	// Silence is how long the watcher waits for a sign of life. It is well above hal.WatchdogTimeout and signPeriod
	// together, so a process that was given up for frozen knows by its own clock that it may have been.
	Silence    = 200 * time.Millisecond
	signPeriod = 20 * time.Millisecond
)
