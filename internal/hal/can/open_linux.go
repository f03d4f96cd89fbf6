package can

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/hal/port"
)

// The errors here complete the phrase "the interface".

func openSocket(name string, o SocketOptions) (port.Conn, error) {
	fd, err := unix.Socket(unix.AF_CAN, unix.SOCK_RAW|unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC, unix.CAN_RAW)
	if errors.Is(err, unix.EAFNOSUPPORT) || errors.Is(err, unix.EPROTONOSUPPORT) {
		return nil, errors.New("cannot be opened, as there are no CAN sockets here; " +
			"run `sudo modprobe can_raw`, and give a service AF_CAN in its RestrictAddressFamilies")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be opened: %w", err)
	}
	lock, err := attach(fd, name, o)
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return newSocket(fd, lock), nil
}

// attach binds the socket to an interface that is fit for use, and gives the lock on it.
func attach(fd int, name string, o SocketOptions) (lock int, err error) {
	request, err := unix.NewIfreq(name)
	if err == nil {
		err = unix.IoctlIfreq(fd, unix.SIOCGIFINDEX, request)
	}
	if err != nil {
		return 0, errors.New("is not there; check the adapter's cable, and see `ip link show type can`")
	}
	index := int(request.Uint32())
	if err := setOptions(fd, o); err != nil {
		return 0, fmt.Errorf("refuses a socket option: %w", err)
	}
	if err := unix.Bind(fd, &unix.SockaddrCAN{Ifindex: index}); err != nil {
		return 0, errors.New("is not a CAN interface; see `ip link show type can`")
	}
	if err := checkLink(fd, request, o); err != nil {
		return 0, err
	}
	// This comes last as it allocates much, and a lost interface is dialled ten times a second.
	if i, ok := Describe(name); ok {
		if err := i.checkRates(o.FD); err != nil {
			return 0, err
		}
	}
	return takeLock(index)
}

func setOptions(fd int, o SocketOptions) error {
	filters := make([]unix.CanFilter, len(o.Filters))
	for i, f := range o.Filters {
		filters[i] = unix.CanFilter{Id: f.ID, Mask: f.Mask}
	}
	err := errors.Join(
		unix.SetsockoptCanRawFilter(fd, unix.SOL_CAN_RAW, unix.CAN_RAW_FILTER, filters),
		unix.SetsockoptInt(fd, unix.SOL_CAN_RAW, unix.CAN_RAW_ERR_FILTER, errorBusOff|errorRestarted),
		unix.SetsockoptInt(fd, unix.SOL_CAN_RAW, unix.CAN_RAW_RECV_OWN_MSGS, 1),
		unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_SNDBUF, sendBufferBytes),
	)
	if err == nil && o.FD {
		err = unix.SetsockoptInt(fd, unix.SOL_CAN_RAW, unix.CAN_RAW_FD_FRAMES, 1)
	}
	return err
}

// checkLink finds what binding does not: that succeeds on an interface that is down, or that takes no FD frames.
func checkLink(fd int, request *unix.Ifreq, o SocketOptions) error {
	flagsErr := unix.IoctlIfreq(fd, unix.SIOCGIFFLAGS, request)
	flags := request.Uint16()
	mtuErr := unix.IoctlIfreq(fd, unix.SIOCGIFMTU, request)
	mtu := request.Uint32()
	queueErr := unix.IoctlIfreq(fd, unix.SIOCGIFTXQLEN, request)
	queue := int(request.Uint32()) // zero on an interface that needs none
	if err := errors.Join(flagsErr, mtuErr, queueErr); err != nil {
		return fmt.Errorf("does not tell its state: %w", err)
	}
	var problem string
	switch {
	case flags&unix.IFF_UP == 0:
		problem = "is down"
	case flags&unix.IFF_RUNNING == 0:
		problem = "is bus-off, which comes of a short, wrong termination or two motors with one id"
	case o.FD && mtu < fdBytes:
		problem = "takes no CAN FD frames"
	case queue > 0 && queue < SocketCAN.burstFrames:
		problem = fmt.Sprintf("has a queue of %d frames, expected %d or more", queue, SocketCAN.burstFrames)
	default:
		return nil
	}
	return fmt.Errorf("%s; %s", problem, SetUpAdvice(request.Name(), o.FD))
}

// takeLock keeps a second Trot off the interface, which Linux lets any number of programs open.
// A socket's abstract name needs no folder that every user can write, and goes when its process dies.
func takeLock(index int) (int, error) {
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("cannot be locked: %w", err)
	}
	err = unix.Bind(fd, &unix.SockaddrUnix{Name: fmt.Sprintf("@trot-can-%d", index)})
	if err == nil {
		return fd, nil
	}
	unix.Close(fd)
	if errors.Is(err, unix.EADDRINUSE) {
		return 0, errors.New("is in use by another Trot; stop that first")
	}
	return 0, fmt.Errorf("cannot be locked: %w", err)
}

// Interfaces lists this computer's CAN interfaces.
func Interfaces() ([]Interface, error) {
	table, err := syscall.NetlinkRIB(unix.RTM_GETLINK, unix.AF_UNSPEC)
	if err != nil {
		return nil, fmt.Errorf("listing the network interfaces: %w", err)
	}
	messages, err := syscall.ParseNetlinkMessage(table)
	if err != nil {
		return nil, fmt.Errorf("listing the network interfaces: %w", err)
	}
	var all []Interface
	for _, m := range messages {
		isLink := m.Header.Type == unix.RTM_NEWLINK && len(m.Data) >= unix.SizeofIfInfomsg
		if isLink && binary.NativeEndian.Uint16(m.Data[2:]) == unix.ARPHRD_CAN {
			all = append(all, readLink(m.Data[unix.SizeofIfInfomsg:]))
		}
	}
	return all, nil
}

func readLink(p []byte) (i Interface) {
	for kind, value := range attributes(p) {
		switch {
		case kind == unix.IFLA_IFNAME:
			i.Name = strings.TrimRight(string(value), "\x00")
		case kind == unix.IFLA_MTU && len(value) == 4:
			i.FD = binary.NativeEndian.Uint32(value) >= fdBytes
		case kind == unix.IFLA_LINKINFO:
			i.readLinkInfo(value)
		}
	}
	return i
}
