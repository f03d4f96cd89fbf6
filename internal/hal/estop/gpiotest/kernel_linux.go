package gpiotest

import (
	"os"
	"runtime"
	"testing"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/spawn"
	"github.com/trotrt/trot/internal/testenv"
)

// The low 16 bits of the ioctls in linux/gpio.h.
const (
	gpioCalls                                        = 0xB400
	chipInfo, lineInfo, getLine, setConfig, getValue = 0xB401, 0xB405, 0xB407, 0xB40D, 0xB40E
)

// call and answer are seccomp_notif and seccomp_notif_resp in linux/seccomp.h.
type (
	call struct {
		id   uint64
		_    [6]uint32
		args [6]uint64
	}
	answer struct {
		id    uint64
		_     int64
		errno int32
		_     uint32
	}
)

func bytesOf[T any](p *T) []byte { return unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p)) }

// intercept makes every thread's GPIO ioctls wait for an answer on the descriptor that it returns.
func intercept(t *testing.T) uintptr {
	const (
		load, mask   = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_ALU | unix.BPF_AND | unix.BPF_K
		equals       = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
		number, arg1 = 0, 24 // in seccomp_data, on a little-endian CPU
		flags        = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_TSYNC |
			unix.SECCOMP_FILTER_FLAG_TSYNC_ESRCH
	)
	filter := []unix.SockFilter{
		{Code: load, K: number}, {Code: equals, K: unix.SYS_IOCTL, Jf: 4},
		{Code: load, K: arg1}, {Code: mask, K: 0xFF00}, {Code: equals, K: gpioCalls, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_USER_NOTIF},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	runtime.LockOSThread() // the first call holds for one thread
	defer runtime.UnlockOSThread()
	check(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		testenv.Missing(t, "seccomp's notifications, of Linux 5.7 or later ("+errno.Error()+")")
	}
	return fd
}

// kernel answers for a board. It does not allocate for a reading, so that a test can count a driver's allocations.
type kernel struct {
	board  *Board
	memory *os.File // the process's own
	lines  map[uint64]*Line
	values uapi.LineValues
}

func serve(t *testing.T, board *Board) {
	k := &kernel{board: board, memory: must.Get(os.OpenFile("/proc/self/mem", os.O_RDWR, 0)), lines: map[uint64]*Line{}}
	fd := intercept(t)
	spawn.Go(func() {
		for {
			// Either call fails if a signal interrupts the driver's, which is then made again.
			var c call
			_, _, errno := unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&c)))
			if errno == 0 {
				a := answer{id: c.id, errno: -int32(k.ioctl(c.args[0], uint16(c.args[1]), int64(c.args[2])))}
				_, _, _ = unix.Syscall(unix.SYS_IOCTL, fd, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&a)))
			}
		}
	})
}

func (k *kernel) ioctl(fd uint64, request uint16, address int64) unix.Errno {
	switch request {
	case chipInfo:
		return edit(k, address, new(uapi.ChipInfo), k.board.describe)
	case lineInfo:
		return edit(k, address, new(uapi.LineInfo), k.board.describeLine)
	case getLine:
		return edit(k, address, new(uapi.LineRequest), func(r *uapi.LineRequest) unix.Errno {
			line := &k.board.Lines[r.Offsets[0]]
			errno := line.request(r)
			k.lines[uint64(r.Fd)] = line
			return errno
		})
	case setConfig:
		return edit(k, address, new(uapi.LineConfig), k.lines[fd].configure)
	case getValue:
		if line := k.lines[fd]; line != nil {
			return edit(k, address, &k.values, line.read)
		}
	}
	return unix.EINVAL
}

// edit lets change work on a copy of the caller's argument.
func edit[T any](k *kernel, address int64, argument *T, change func(*T) unix.Errno) unix.Errno {
	must.Get(k.memory.ReadAt(bytesOf(argument), address))
	errno := change(argument)
	must.Get(k.memory.WriteAt(bytesOf(argument), address))
	return errno
}
