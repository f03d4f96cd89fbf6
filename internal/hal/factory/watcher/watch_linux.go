package watcher

import (
	"bytes"
	"encoding/json"
	"errors"
	"net"
	"net/netip"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == processName {
		// A service manager sends these to all that is left when the main process dies or hangs.
		signal.Ignore(unix.SIGTERM, unix.SIGINT, unix.SIGHUP, unix.SIGQUIT, unix.SIGABRT)
		// A busy machine must not keep it waiting. Without the right to ask, it is an ordinary process.
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_RR, Priority: 1}, 0)
		watch(unix.Stdin)
		os.Exit(0)
	}
}

// watch is all that the watching process does. It returns when the pipe closes.
func watch(pipe int) {
	var will Will
	var pending []byte
	buffer := make([]byte, 1<<16)
	for {
		// Unlike a deadline, poll prefers waiting input to its timeout, so a stall of our own sends nothing.
		ready, err := unix.Poll([]unix.PollFd{{Fd: int32(pipe), Events: unix.POLLIN}}, int(Silence.Milliseconds()))
		if err == nil && ready == 0 {
			will.carryOut()
			will = Will{}
		}
		if ready <= 0 {
			continue
		}
		n, err := unix.Read(pipe, buffer)
		if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) {
			continue
		}
		if n <= 0 {
			will.carryOut()
			return
		}
		pending = will.update(append(pending, buffer[:n]...))
	}
}

// update takes the whole lines of input, and returns the rest.
func (w *Will) update(input []byte) []byte {
	for {
		line, rest, whole := bytes.Cut(input, signOfLife)
		if !whole {
			return input
		}
		var next Will
		if len(line) > 0 && json.Unmarshal(line, &next) == nil {
			*w = next
		}
		input = rest
	}
}

// carryOut sends the datagrams. It drops errors, since there is nobody to tell.
func (w *Will) carryOut() {
	if len(w.Datagrams) == 0 {
		return
	}
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(netip.AddrPortFrom(w.From, 0)))
	if err != nil {
		return
	}
	defer conn.Close()
	for _, d := range w.Datagrams {
		_, _ = conn.WriteToUDPAddrPort(d.Bytes, d.To)
		time.Sleep(burstTime / time.Duration(len(w.Datagrams)))
	}
}
