//go:build !linux && !darwin

package keyboard

import (
	"io"
	"os"
	"time"

	"github.com/trotrt/trot/internal/spawn"
)

// tty is a terminal with no job control, and no way to read with a timeout.
type tty struct {
	fd    int
	typed chan byte
}

func newTTY(f *os.File) tty {
	t := tty{fd: int(f.Fd()), typed: make(chan byte, 256)}
	spawn.Go(func() {
		var b [1]byte
		for {
			if _, err := io.ReadFull(f, b[:]); err != nil {
				return
			}
			t.typed <- b[0]
		}
	})
	return t
}

// writerTo makes this a terminal that never answers: nothing says that it knows the questions.
func writerTo(*os.File) io.Writer { return io.Discard }

func (tty) foreground() bool { return true }

func (tty) raw() bool { return true }

func (t tty) readWithin(p []byte, wait time.Duration) (int, error) {
	select {
	case p[0] = <-t.typed:
	case <-time.After(max(wait, time.Millisecond)):
		return 0, nil
	}
	return 1, nil
}
