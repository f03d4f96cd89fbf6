package estop

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"
)

// openPin reports whether the pin gives edges.
func openPin(name string) (_ pin, edges bool, _ error) {
	chips, unreadable := listChips()
	at, found := findPin(chips, name)
	switch {
	case !found && unreadable != nil:
		return nil, false, fmt.Errorf("no pin %q is open to this user (%w); "+
			"join the group that owns /dev/gpiochip0 (often gpio), and log in again", name, unreadable)
	case !found:
		return nil, false, fmt.Errorf("this computer has no pin %q; give a name that `gpioinfo` lists, "+
			"such as GPIO17, or a chip and a line's number, such as gpiochip0:17", name)
	}

	// Not every pin can report edges.
	const input = uapi.LineFlagInput | uapi.LineFlagBiasPullDown
	if l, err := requestLine(at, input|uapi.LineFlagEdgeFalling); err == nil {
		return l, true, nil
	}
	l, err := requestLine(at, input)
	if err != nil {
		return nil, false, fmt.Errorf("pin %s cannot be an input (%w); "+
			"choose a pin that can, and that no other program uses", name, err)
	}
	return l, false, nil
}

// listChips gives the chips that can be read, and why the last of any others cannot.
func listChips() (chips []chip, unreadable error) {
	paths, _ := filepath.Glob("/dev/gpiochip*") // the pattern is sound
	for _, path := range paths {
		if c, err := readChip(path); err == nil {
			chips = append(chips, c)
		} else {
			unreadable = err
		}
	}
	return chips, unreadable
}

func readChip(path string) (chip, error) {
	f, err := os.Open(path)
	if err != nil {
		return chip{}, err
	}
	defer f.Close()
	info, err := uapi.GetChipInfo(f.Fd())
	if err != nil {
		return chip{}, fmt.Errorf("%s: %w", path, err)
	}
	c := chip{path: path, name: unix.ByteSliceToString(info.Name[:]), label: unix.ByteSliceToString(info.Label[:])}
	for offset := range int(info.Lines) {
		line, err := uapi.GetLineInfo(f.Fd(), offset)
		if err != nil {
			return chip{}, fmt.Errorf("%s, which needs Linux 5.10 or later: %w", path, err)
		}
		c.lines = append(c.lines, unix.ByteSliceToString(line.Name[:]))
	}
	return c, nil
}

// line is a pin that the kernel has granted. The kernel queues its edges, so nothing need wait for them.
type line struct {
	fd     int
	events [queuedEdges * unsafe.Sizeof(uapi.LineEvent{})]byte
}

// queuedEdges is as many as the kernel keeps for one line.
const queuedEdges = 16

func requestLine(at place, flags uapi.LineFlag) (*line, error) {
	f, err := os.Open(at.path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	request := uapi.LineRequest{Lines: 1, Config: uapi.LineConfig{Flags: flags}}
	request.Offsets[0] = uint32(at.offset)
	copy(request.Consumer[:], "trot emergency stop")
	if err := uapi.GetLine(f.Fd(), &request); err != nil {
		return nil, err
	}
	l := &line{fd: int(request.Fd)}
	if err := unix.SetNonblock(l.fd, true); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *line) high() bool {
	values := uapi.LineValues{Mask: 1}
	return uapi.GetLineValues(uintptr(l.fd), &values) == nil && values.Get(0) == 1
}

func (l *line) fell() bool {
	n, _ := unix.Read(l.fd, l.events[:]) // a pin that has failed is not high either
	return n > 0
}

func (l *line) close() error { return unix.Close(l.fd) }
