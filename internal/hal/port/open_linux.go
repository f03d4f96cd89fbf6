package port

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"unsafe"

	"go.bug.st/serial"
	"golang.org/x/sys/unix"
)

// The rates that can be asked for: from the lowest that Linux names, to far beyond any UART's.
const minBaud, maxBaud = 50, 100_000_000

// The major numbers of Linux's ptys.
const firstPtyMajor, lastPtyMajor = 136, 143

// Open takes the serial port at path for this process alone, at 8N1. The Conn
// runs on clock.Real. The warning, if any, says why replies will be slow.
func Open(path string, baud int) (conn Conn, warning string, err error) {
	if baud < minBaud || baud > maxBaud {
		return nil, "", fmt.Errorf("serial port %s: %d baud is outside %d to %d", path, baud, minBaud, maxBaud)
	}
	// The library's own reads and writes are not bounded, so all I/O uses this descriptor.
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, "", explain(path, err)
	}
	warning, err = setUp(fd, path, baud)
	if err != nil {
		unix.Close(fd)
		return nil, "", explain(path, err)
	}
	return &tty{fd: fd}, warning, nil
}

func setUp(fd int, path string, baud int) (warning string, err error) {
	if _, err := unix.IoctlGetTermios(fd, unix.TCGETS); err != nil {
		return "", unix.ENOTTY
	}
	// TIOCEXCL does not stop root; the lock does, and goes when its process dies.
	if err := unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return "", err
	}
	if err := configure(path, baud); err != nil {
		return "", err
	}
	if err := checkBaud(fd, baud); err != nil {
		return "", err
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return "", err
	}
	// On a pty, TIOCEXCL would outlive a killed process, and lock the next one out.
	if major := unix.Major(st.Rdev); major < firstPtyMajor || major > lastPtyMajor {
		_ = unix.IoctlSetInt(fd, unix.TIOCEXCL, 0) // this keeps out programs that ignore the lock
		lowLatency(fd)
		timerFile := fmt.Sprintf("/sys/dev/char/%d:%d/device/latency_timer", major, unix.Minor(st.Rdev))
		warning = latencyWarning(path, timerFile)
	}
	return warning, unix.IoctlSetInt(fd, unix.TCFLSH, unix.TCIFLUSH)
}

// configure sets raw mode and the rate, which stay while our descriptor is open.
func configure(path string, baud int) error {
	// The library's descriptors are not close-on-exec, so no child may start meanwhile.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	p, err := serial.Open(path, &serial.Mode{BaudRate: baud})
	var refusal *serial.PortError
	if errors.As(err, &refusal) &&
		(refusal.Code() == serial.InvalidSpeed || refusal.Code() == serial.InvalidSerialPort) {
		return &openError{fmt.Sprintf("setting %d baud: %v", baud, err), ErrBaud}
	}
	if err != nil {
		return fmt.Errorf("setting %d baud: %w", baud, err)
	}
	return p.Close()
}

// lowLatency asks an FTDI adapter to pass short replies on after 1 ms, not 16.
func lowLatency(fd int) {
	const flags, asyncLowLatency = 4, 0x2000
	var info [32]int32 // struct serial_struct, with room to spare
	_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.TIOCGSERIAL, uintptr(unsafe.Pointer(&info)))
	if errno != 0 {
		return
	}
	info[flags] |= asyncLowLatency
	// latencyWarning checks whether this has worked.
	_, _, _ = unix.Syscall(unix.SYS_IOCTL, uintptr(fd), unix.TIOCSSERIAL, uintptr(unsafe.Pointer(&info)))
}

// latencyWarning reads the adapter's timer back. Only FTDI adapters have the file.
func latencyWarning(path, timerFile string) string {
	text, err := os.ReadFile(timerFile)
	ms := strings.TrimSpace(string(text))
	if err != nil || ms == "0" || ms == "1" {
		return ""
	}
	return fmt.Sprintf("serial port %s holds replies back for up to %s ms; as root or from a udev rule, write 1 to %s",
		path, ms, timerFile)
}

func explain(path string, err error) error {
	var advice string
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ENODEV), errors.Is(err, unix.ENXIO):
		advice = "is not there; check the cable, and look in /dev/serial/by-id"
	case errors.Is(err, unix.EBUSY), errors.Is(err, unix.EWOULDBLOCK):
		advice = "is in use by another program; stop that first"
	case errors.Is(err, os.ErrPermission):
		advice = "is closed to this user; join the group that owns it (often dialout) and log in again"
	case errors.Is(err, unix.ENOTTY), errors.Is(err, unix.EISDIR):
		advice = "is not a serial device; expected one such as /dev/ttyUSB0"
	default:
		return fmt.Errorf("serial port %s: %w", path, err)
	}
	return &openError{"serial port " + path + " " + advice, err}
}

// openError keeps the cause for errors.Is, without its less helpful words.
type openError struct {
	message string
	cause   error
}

func (e *openError) Error() string { return e.message }
func (e *openError) Unwrap() error { return e.cause }
