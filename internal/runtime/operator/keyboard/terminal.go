package keyboard

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Grab makes a terminal raw, which also keeps Ctrl-Z from suspending a walking robot's
// runtime. It returns nil for anything but a terminal that this process is in the foreground of.
func Grab(stdin io.Reader) (release func()) {
	f, ok := stdin.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) || background(int(f.Fd())) {
		return nil
	}
	before, err := term.MakeRaw(int(f.Fd()))
	if err != nil {
		return nil
	}
	return func() { _ = term.Restore(int(f.Fd()), before) } // the terminal may be gone
}
