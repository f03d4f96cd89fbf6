package dds

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/spawn"
)

const (
	// receiveBuffer holds a burst of fragments. The system may grant less.
	receiveBuffer = 2 << 20
	// batch is how many datagrams one socket may deliver before the other, and Advance, get their turn.
	batch = 32
	// Linux numbers the loopback interface 1 in every namespace.
	loopbackIndex = 1
)

// sockets uses the system calls directly. Package net allocates for each error and timeout, and waits when the
// link is congested.
type sockets struct {
	main    int // all unicast, and all that we send
	group   int // others' announcements; -1 on loopback
	to      unix.SockaddrInet4
	stopped atomic.Bool
}

// Open implements Transport.
func (i Interface) Open(p *Participant, domain int) (Link, error) {
	device, address, err := i.find()
	if err != nil {
		return Link{}, err
	}
	s := &sockets{main: -1, group: -1}
	link := Link{Subnet: address.Masked(), Send: s.send}
	if device.Flags&net.FlagLoopback != 0 {
		address = netip.PrefixFrom(localhost, 8)
		link.Everyone = loopbackPorts(domain)
		err = s.openLoopback(link.Everyone)
	} else {
		link.Everyone = []netip.AddrPort{discoveryGroup(domain)}
		err = s.openMulticast(device.Index, address.Addr(), link.Everyone[0])
	}
	var bound unix.Sockaddr
	if err == nil {
		bound, err = unix.Getsockname(s.main)
	}
	if err != nil {
		s.close()
		return Link{}, fmt.Errorf("opening DDS domain %d on %s: %w", domain, i.Name, err)
	}
	link.Address = netip.AddrPortFrom(address.Addr(), uint16(bound.(*unix.SockaddrInet4).Port))
	_, _ = rand.Read(link.Prefix[2:]) // never fails. The first two bytes are the vendor's, and ours is 0

	var done <-chan struct{}
	link.Start = func() {
		buffer := make([]byte, 1<<16)
		done = spawn.Go(func() { s.serve(p, buffer) })
	}
	link.Stop = func() {
		s.stopped.Store(true)
		_ = unix.Shutdown(s.main, unix.SHUT_RD) // wakes the poll, though it reports that we are not connected
		<-done
		s.close()
	}
	return link, nil
}

// openLoopback takes the first free port of those that peers send their announcements to.
func (s *sockets) openLoopback(ports []netip.AddrPort) (err error) {
	s.main, err = openSocket(loopbackIndex)
	if err != nil {
		return err
	}
	for _, port := range ports {
		if err := bind(s.main, port); !errors.Is(err, unix.EADDRINUSE) {
			return err
		}
	}
	return fmt.Errorf("all %d ports from %s are taken; use another domain", len(ports), ports[0])
}

func (s *sockets) openMulticast(index int, address netip.Addr, group netip.AddrPort) (err error) {
	s.main, err = openSocket(index)
	if err != nil {
		return err
	}
	s.group, err = openSocket(index)
	if err != nil {
		return err
	}
	membership := &unix.IPMreqn{Multiaddr: group.Addr().As4(), Address: address.As4(), Ifindex: int32(index)}
	var indexBytes [4]byte
	binary.BigEndian.PutUint32(indexBytes[:], uint32(index))
	return errors.Join(
		// Without these two, datagrams would follow the routes, which may lead to another interface.
		unix.SetsockoptIPMreqn(s.main, unix.IPPROTO_IP, unix.IP_MULTICAST_IF, membership),
		unix.SetsockoptInet4Addr(s.main, unix.IPPROTO_IP, unix.IP_UNICAST_IF, indexBytes),
		// Any address, because Fast DDS on this machine sends to 127.0.0.1 whatever we announce.
		bind(s.main, netip.AddrPortFrom(netip.IPv4Unspecified(), 0)),
		unix.SetsockoptInt(s.group, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1),
		unix.SetsockoptInt(s.group, unix.IPPROTO_IP, unix.IP_MULTICAST_ALL, 0),
		bind(s.group, group),
		unix.SetsockoptIPMreqn(s.group, unix.IPPROTO_IP, unix.IP_ADD_MEMBERSHIP, membership),
	)
}

// openSocket returns a socket for which the kernel drops all that comes from neither that interface nor loopback.
func openSocket(index int) (int, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return -1, fmt.Errorf("making a UDP socket, which needs AF_INET: %w", err)
	}
	const arrivalInterface = 0xfffff008 // SKF_AD_OFF + SKF_AD_IFINDEX
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: arrivalInterface},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(index), Jt: 2},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: loopbackIndex, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},          // drop
		{Code: unix.BPF_RET | unix.BPF_K, K: 0xffffffff}, // keep it all
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	return fd, errors.Join(
		unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, receiveBuffer),
	)
}

func bind(fd int, address netip.AddrPort) error {
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}); err != nil {
		return fmt.Errorf("listening on %s: %w", address, err)
	}
	return nil
}

// send runs under the participant's lock.
func (s *sockets) send(to netip.AddrPort, datagram []byte) error {
	s.to.Addr, s.to.Port = to.Addr().As4(), int(to.Port())
	return unix.Sendto(s.main, datagram, 0, &s.to)
}

func (s *sockets) serve(p *Participant, buffer []byte) {
	var clk clock.Real
	polled := [...]unix.PollFd{{Fd: int32(s.main), Events: unix.POLLIN}, {Fd: int32(s.group), Events: unix.POLLIN}}
	var nextAdvance time.Duration
	for !s.stopped.Load() {
		now := clk.Now()
		if now >= nextAdvance {
			nextAdvance = now + AdvancePeriod
			p.Advance(now)
		}
		wait := unix.NsecToTimespec(int64(nextAdvance - now))
		if _, err := unix.Ppoll(polled[:], &wait, nil); err != nil {
			continue // a signal
		}
		for _, socket := range polled {
			for n := 0; n < batch && socket.Revents != 0; n++ {
				size, err := unix.Read(int(socket.Fd), buffer)
				if err != nil {
					break
				}
				p.Receive(buffer[:size], clk.Now())
			}
		}
		runtime.Gosched() // under a flood this loop never sleeps
	}
}

func (s *sockets) close() {
	for _, fd := range []int{s.main, s.group} {
		if fd >= 0 {
			_ = unix.Close(fd)
		}
	}
}
