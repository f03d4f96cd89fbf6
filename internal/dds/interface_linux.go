package dds

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/spawn"
)

const (
	// receiveBuffer holds a burst of fragments. The system may grant less.
	receiveBuffer = 2 << 20
	// Linux numbers the loopback interface 1 in every namespace.
	loopbackIndex = 1
)

// sockets uses the system calls directly. Package net allocates for each error and timeout, and waits when the
// link is congested.
type sockets struct {
	all     []int // in the order in which they are read
	sender  int   // one of them
	to      unix.SockaddrInet4
	stopped atomic.Bool
}

// Open implements Transport.
func (i Interface) Open(p *Participant, domain int) (Link, error) {
	device, address, err := i.find()
	if err != nil {
		return Link{}, err
	}
	s := new(sockets)
	link := Link{Subnet: address.Masked(), Send: s.send}
	if device.Flags&net.FlagLoopback != 0 {
		err = s.openLoopback(&link, domain, p.hasUrgentReader())
	} else {
		err = s.openMulticast(&link, domain, p.hasUrgentReader(), device.Index, address.Addr())
	}
	if err != nil {
		s.close()
		return Link{}, fmt.Errorf("opening DDS domain %d on %s: %w", domain, i.Name, err)
	}
	_, _ = rand.Read(link.Prefix[2:]) // never fails. The first two bytes are the vendor's, and ours is 0

	var done <-chan struct{}
	link.Start = func() {
		r := newReceiver(p, s.all)
		done = spawn.Go(func() {
			for !s.stopped.Load() {
				r.serve()
			}
		})
	}
	link.Stop = func() {
		s.stopped.Store(true)
		_ = unix.Shutdown(s.sender, unix.SHUT_RD) // wakes the poll, though it reports that we are not connected
		<-done
		s.close()
	}
	return link, nil
}

// openLoopback takes the first free port of those that peers send their announcements to.
func (s *sockets) openLoopback(link *Link, domain int, urgent bool) (err error) {
	link.Everyone = loopbackPorts(domain)
	for _, slot := range link.Everyone {
		link.Address, err = s.listen(loopbackIndex, slot, localhost)
		if !errors.Is(err, unix.EADDRINUSE) {
			break
		}
	}
	if errors.Is(err, unix.EADDRINUSE) {
		return fmt.Errorf("all %d ports from %s are taken; use another domain", len(link.Everyone), link.Everyone[0])
	}
	if err != nil {
		return err
	}
	if urgent {
		link.Urgent = link.Address
		link.Address, err = s.listen(loopbackIndex, netip.AddrPortFrom(localhost, 0), localhost)
		if err != nil {
			return err
		}
	}
	s.sender = s.all[0]
	return nil
}

func (s *sockets) openMulticast(link *Link, domain int, urgent bool, index int, address netip.Addr) (err error) {
	group := discoveryGroup(domain)
	link.Everyone = []netip.AddrPort{group}
	if _, err := s.listen(index, group, address); err != nil {
		return err
	}
	listener := s.all[0]
	// Any address, because Fast DDS on this machine sends to 127.0.0.1 whatever we announce.
	anywhere := netip.AddrPortFrom(netip.IPv4Unspecified(), 0)
	if urgent {
		link.Urgent, err = s.listen(index, anywhere, address)
		if err != nil {
			return err
		}
	}
	link.Address, err = s.listen(index, anywhere, address)
	if err != nil {
		return err
	}
	s.sender = s.all[0]

	membership := &unix.IPMreqn{Multiaddr: group.Addr().As4(), Address: address.As4(), Ifindex: int32(index)}
	var indexBytes [4]byte
	binary.BigEndian.PutUint32(indexBytes[:], uint32(index))
	return errors.Join(
		unix.SetsockoptIPMreqn(listener, unix.IPPROTO_IP, unix.IP_ADD_MEMBERSHIP, membership),
		// Without these two, datagrams would follow the routes, which may lead to another interface.
		unix.SetsockoptIPMreqn(s.sender, unix.IPPROTO_IP, unix.IP_MULTICAST_IF, membership),
		unix.SetsockoptInet4Addr(s.sender, unix.IPPROTO_IP, unix.IP_UNICAST_IF, indexBytes),
	)
}

// listen opens a socket, and returns its port on host. The newest is read first, and so is the one for samples:
// a writer's goodbye must not overtake its last.
func (s *sockets) listen(index int, at netip.AddrPort, host netip.Addr) (netip.AddrPort, error) {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return netip.AddrPort{}, fmt.Errorf("making a UDP socket, which needs AF_INET: %w", err)
	}
	port, err := bind(fd, index, at)
	if err != nil {
		_ = unix.Close(fd)
		return netip.AddrPort{}, fmt.Errorf("listening on %s: %w", at, err)
	}
	s.all = slices.Insert(s.all, 0, fd)
	return netip.AddrPortFrom(host, port), nil
}

// bind sets a new socket up to hear the interface of that index, and returns the port that it got.
func bind(fd, index int, at netip.AddrPort) (port uint16, _ error) {
	err := errors.Join(
		hearOnly(fd, index),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, receiveBuffer),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1),
	)
	if err != nil {
		return 0, err
	}
	if at.Addr().IsMulticast() { // every DDS program on the machine has this port
		if err := unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_REUSEADDR, 1); err != nil {
			return 0, err
		}
	}
	if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: at.Addr().As4(), Port: int(at.Port())}); err != nil {
		return 0, err
	}
	bound, err := unix.Getsockname(fd)
	if err != nil {
		return 0, err
	}
	return uint16(bound.(*unix.SockaddrInet4).Port), nil
}

// hearOnly has the kernel drop all that comes from neither that interface nor loopback.
func hearOnly(fd, index int) error {
	const arrivalInterface = 0xfffff008 // SKF_AD_OFF + SKF_AD_IFINDEX
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: arrivalInterface},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: uint32(index), Jt: 2},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: loopbackIndex, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: 0},          // drop
		{Code: unix.BPF_RET | unix.BPF_K, K: 0xffffffff}, // keep it all
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	return unix.SetsockoptSockFprog(fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, program)
}

// send runs under the participant's lock.
func (s *sockets) send(to netip.AddrPort, datagram []byte) error {
	s.to.Addr, s.to.Port = to.Addr().As4(), int(to.Port())
	return unix.Sendto(s.sender, datagram, 0, &s.to)
}

func (s *sockets) close() {
	for _, fd := range s.all {
		_ = unix.Close(fd)
	}
}
