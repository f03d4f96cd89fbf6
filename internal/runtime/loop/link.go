package loop

import (
	"errors"
	"unicode/utf8"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

// maxErrorText bounds, in bytes, what a tick keeps of a driver's error.
const maxErrorText = 300

// linkErrors turns a driver's errors into a tick's input.
type linkErrors struct {
	write error // of the previous tick
	// The last error that was put into words. A driver that repeats it costs no allocation.
	last error
	text string
}

// describe takes the error of this tick's Read.
func (l *linkErrors) describe(in *control.Input, read error) {
	err := read
	// A port that went away under the write must be heard of, even if it is back by now.
	if read == nil || errors.Is(l.write, hal.ErrDisconnected) && !errors.Is(read, hal.ErrReset) {
		err = l.write
	}
	switch {
	case errors.Is(err, hal.ErrDisconnected):
		in.Link = control.LinkDown
	case read != nil:
		in.Link = control.LinkTimeout
	default:
		in.Link = control.LinkOK
	}
	in.WriteFailed = l.write != nil
	in.DeviceReset = errors.Is(err, hal.ErrReset)
	in.LinkError = ""
	// A write that failed is often why the read timed out, and then only the write has anything to say.
	for _, each := range [...]error{err, read, l.write} {
		if in.LinkError == "" {
			in.LinkError = l.words(each)
		}
	}
}

// words leaves out the errors that say no more than a fault's message does.
func (l *linkErrors) words(err error) string {
	if err == nil || same(err, hal.ErrTimeout) || same(err, hal.ErrDisconnected) {
		return ""
	}
	if !same(err, l.last) {
		l.last, l.text = err, err.Error()
		end := min(len(l.text), maxErrorText)
		for end > 0 && end < len(l.text) && !utf8.RuneStart(l.text[end]) {
			end--
		}
		l.text = l.text[:end]
	}
	return l.text
}

// same is ==, but for errors of a type that cannot be compared too.
func same(a, b error) bool { return errors.Is(a, b) && errors.Is(b, a) }
