package calibrate

import (
	"bufio"
	"context"
	"io"

	"github.com/trotrt/trot/internal/spawn"
)

// Terminal is a User who types lines. The end of the context, or of the input, stops the calibration.
type Terminal struct {
	ctx   context.Context
	say   func(string)
	lines chan string
}

// NewTerminal starts reading.
func NewTerminal(ctx context.Context, in io.Reader, say func(string)) *Terminal {
	t := &Terminal{ctx: ctx, say: say, lines: make(chan string)}
	spawn.Go(func() {
		defer close(t.lines)
		for s := bufio.NewScanner(in); s.Scan(); {
			select {
			case t.lines <- s.Text():
			case <-ctx.Done():
				return
			}
		}
	})
	return t
}

// Say implements User.
func (t *Terminal) Say(text string) { t.say(text) }

// Answer implements User.
func (t *Terminal) Answer() (string, bool, error) {
	select {
	case line, open := <-t.lines:
		if open && t.ctx.Err() == nil {
			return line, true, nil
		}
	case <-t.ctx.Done():
	default:
		return "", false, nil
	}
	return "", false, ErrStopped
}
