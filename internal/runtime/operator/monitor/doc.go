// Package monitor shows a running robot in a terminal, and commands it, through the control socket.
// It is for Linux only.
package monitor
