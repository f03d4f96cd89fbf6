package gpiotest

import (
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/warthog618/go-gpiocdev/uapi"
	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// Line is a pin with a normally closed switch to 3.3 V. Set its fields before a driver opens it.
type Line struct {
	// IgnoresPulls makes a request for a pull-down succeed and do nothing, as on a Jetson.
	IgnoresPulls bool
	// Resistor is one from the pin to ground.
	Resistor bool
	// NoEdges refuses a request for edges, and Busy any request.
	NoEdges, Busy bool

	mu           sync.Mutex
	open, broken bool
	flags        uapi.LineFlag
	events       int // the kernel's end of the pipe that the driver holds
}

// high is also true of a pin that floats, which keeps its charge.
func (l *Line) high() bool {
	pulledDown := l.Resistor || l.flags.IsBiasPullDown() && !l.IgnoresPulls
	return !l.open || !pulledDown
}

// Press opens the switch, or closes it again.
func (l *Line) Press(open bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	was := l.high()
	l.open = open
	if was && !l.high() && l.flags.IsFallingEdge() {
		_, _ = unix.Write(l.events, bytesOf(&uapi.LineEvent{ID: uapi.LineEventFallingEdge})) // it may be closed
	}
}

// Break makes every reading fail from now on.
func (l *Line) Break() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.broken = true
}

// Board has one chip, like a Raspberry Pi's: line N is named GPION. As on Raspberry Pi OS,
// /dev/gpiochip4 is a link to /dev/gpiochip0.
type Board struct{ Lines [28]Line }

// Run calls body in a process that has the board for its only device.
func Run(t *testing.T, body func(*Board)) {
	t.Helper()
	// This is the way to a process of its own that may change its root.
	netns.Run(t, func(netns.Hosts) {
		board := new(Board)
		serve(t, board)
		changeRoot(t)
		check(os.Mkdir("/dev", 0o700))
		check(os.WriteFile("/dev/gpiochip0", nil, 0o600))
		check(os.Symlink("gpiochip0", "/dev/gpiochip4"))
		body(board)
	})
}

func changeRoot(t *testing.T) {
	old := must.Get(os.Open("/"))
	check(unix.Chroot(t.TempDir()))
	t.Cleanup(func() {
		check(old.Chdir())
		check(unix.Chroot("."))
	})
}

func (b *Board) describe(info *uapi.ChipInfo) unix.Errno {
	copy(info.Name[:], "gpiochip0")
	copy(info.Label[:], "pinctrl-bcm2711")
	info.Lines = uint32(len(b.Lines))
	return 0
}

func (b *Board) describeLine(info *uapi.LineInfo) unix.Errno {
	copy(info.Name[:], fmt.Sprint("GPIO", info.Offset))
	return 0
}

func (l *Line) request(r *uapi.LineRequest) unix.Errno {
	var pipe [2]int
	check(unix.Pipe2(pipe[:], unix.O_CLOEXEC))
	l.mu.Lock()
	defer l.mu.Unlock()
	r.Fd, l.events = int32(pipe[0]), pipe[1]
	if l.Busy {
		return unix.EBUSY
	}
	return l.configure(&r.Config)
}

func (l *Line) configure(c *uapi.LineConfig) unix.Errno {
	if l.NoEdges && c.Flags&uapi.LineFlagEdgeMask != 0 {
		return unix.ENXIO
	}
	l.flags = c.Flags
	return 0
}

func (l *Line) read(v *uapi.LineValues) unix.Errno {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.broken {
		return unix.EIO
	}
	v.Bits = 0
	if l.high() {
		v.Bits = v.Mask & 1
	}
	return 0
}

// check is for a step that fails only if the test's own set-up is broken.
func check(err error) { must.Get(0, err) }
