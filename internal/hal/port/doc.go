// Package port is the serial line under every driver: a real port, a cable in
// virtual time, and a server that puts emulated devices on ptys.
//
// A driver talks to a [Conn], and an emulator is a [Device]. Neither knows what joins them: a [Cable] does in virtual
// time, and a [Server] does over a pty in real time. [Serial] dials a real port, and [Reconnect] dials any line again
// when it is lost. For robots on a network, an [Ethernet] joins a Conn to a [Station] in virtual time.
//
// What only some lines or drivers can do is a small interface of its own: rate.go changes the baud rate, idle.go lends
// out the wait for a reply, and health.go reports how a line has done.
package port
