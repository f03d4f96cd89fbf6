package gamepad

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The numbers of evdev's queries.
const (
	queryName    = 0x06
	queryKeys    = 0x18
	queryHasKeys = 0x20 + typeKey
	queryHasAxes = 0x20 + typeAxis
	queryAxis    = 0x40
)

type evdev struct{ *os.File }

// Open opens an event device, or with Auto the first that is a gamepad.
func Open(path string) (Device, error) {
	if path != Auto {
		return openPath(path)
	}
	paths, _ := filepath.Glob("/dev/input/event*") // the pattern is sound
	absent := ErrAbsent
	for _, path := range paths {
		d, err := openPath(path)
		if err == nil {
			return d, nil
		}
		if errors.Is(err, fs.ErrPermission) {
			absent = fmt.Errorf("%w that this user may read (if one is, join the group `input` and log in again)",
				ErrAbsent)
		}
	}
	return nil, absent
}

func openPath(path string) (Device, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, unix.ENODEV):
		return nil, fmt.Errorf("%w at %s", ErrAbsent, path)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("gamepad: %w; join the group that owns it (often input) and log in again", err)
	case err != nil:
		return nil, fmt.Errorf("gamepad: %w", err)
	}
	d := evdev{f}
	var keys bits
	if d.query(queryHasKeys, keys[:]) != nil || !keys.has(gamepadButton) && !keys.has(joystickButton) {
		f.Close()
		return nil, fmt.Errorf("%s is not a gamepad's event device; "+
			"expected `auto`, or a path such as /dev/input/by-id/NAME-event-joystick", path)
	}
	return d, nil
}

type bits [(MaxButton + 1) / 8]byte

func (b *bits) has(i int) bool { return b[i/8]>>(i%8)&1 != 0 }

// query leaves the file non-blocking, which taking its descriptor would not.
func (d evdev) query(number int, into []byte) error {
	conn, err := d.SyscallConn()
	if err != nil {
		return err
	}
	const read = 2 << 30 // the direction bits of an ioctl's number
	var failed error
	err = conn.Control(func(fd uintptr) {
		request := read | uintptr(len(into))<<16 | 'E'<<8 | uintptr(number)
		if _, _, e := unix.Syscall(unix.SYS_IOCTL, fd, request, uintptr(unsafe.Pointer(&into[0]))); e != 0 {
			failed = e
		}
	})
	return cmp.Or(err, failed)
}

func (d evdev) Name() string {
	var name [256]byte
	_ = d.query(queryName, name[:]) // it may have none
	return fmt.Sprintf("%s (%s)", unix.ByteSliceToString(name[:]), d.File.Name())
}

func (d evdev) State() (s State, err error) {
	var keys, has, axes bits
	err = cmp.Or(d.query(queryKeys, keys[:]), d.query(queryHasKeys, has[:]), d.query(queryHasAxes, axes[:]))
	if err != nil {
		return s, err
	}
	for i := range s.Keys {
		s.Keys[i] = keys.has(i)
		s.Has[i] = has.has(i)
	}
	for i := 0; i <= MaxAxis && err == nil; i++ {
		if axes.has(i) {
			var info [6]int32 // value, min, max, fuzz, flat, resolution
			err = d.query(queryAxis+i, unsafe.Slice((*byte)(unsafe.Pointer(&info)), unsafe.Sizeof(info)))
			s.Axes[i] = Axis{Value: info[0], Min: info[1], Max: info[2]}
		}
	}
	return s, err
}
