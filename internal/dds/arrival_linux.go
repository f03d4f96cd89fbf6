package dds

import (
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// longestWait bounds what a step of the wall clock can add to a datagram's age.
const longestWait = time.Second

// stampedReader reads datagrams from sockets that have SO_TIMESTAMPNS. Without the kernel's stamp, those that piled
// up during a stall would pass for new. unix.Recvmsg would allocate the sender's address.
type stampedReader struct {
	buffer  [1 << 16]byte
	vector  unix.Iovec
	header  unix.Msghdr
	control struct {
		unix.Cmsghdr
		stamp unix.Timespec
	}
}

// read gives a datagram, which is valid until the next call, and how long it has waited in the socket.
func (r *stampedReader) read(fd int) (datagram []byte, waited time.Duration, ok bool) {
	r.vector.Base = &r.buffer[0]
	r.vector.SetLen(len(r.buffer))
	r.header = unix.Msghdr{Iov: &r.vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&r.control))}
	r.header.SetControllen(int(unsafe.Sizeof(r.control)))
	size, _, errno := unix.Syscall(unix.SYS_RECVMSG, uintptr(fd), uintptr(unsafe.Pointer(&r.header)), 0)
	if errno != 0 {
		return nil, 0, false
	}
	if r.header.Controllen > 0 && r.control.Type == unix.SCM_TIMESTAMPNS {
		waited = time.Duration(time.Now().UnixNano() - r.control.stamp.Nano())
	}
	return r.buffer[:size], min(max(waited, 0), longestWait), true
}
