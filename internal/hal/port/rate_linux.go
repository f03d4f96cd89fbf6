package port

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// SetBaud implements Tunable. A USB adapter may take some milliseconds over it.
func (t *tty) SetBaud(baud int) error {
	t.mu.RLock()
	defer t.mu.RUnlock()
	before, err := unix.IoctlGetTermios(t.fd, unix.TCGETS2)
	if err != nil {
		return err
	}
	settings := *before
	settings.Cflag = settings.Cflag&^(unix.CBAUD|unix.CIBAUD) | unix.BOTHER
	settings.Ispeed, settings.Ospeed = uint32(baud), uint32(baud)
	if err := unix.IoctlSetTermios(t.fd, unix.TCSETS2, &settings); err != nil {
		return err
	}
	if err := checkBaud(t.fd, baud); err != nil {
		return errors.Join(err, unix.IoctlSetTermios(t.fd, unix.TCSETS2, before))
	}
	return nil
}

// baudOf is the rate of a tty, or 0 if it does not say.
func baudOf(fd int) int {
	settings, err := unix.IoctlGetTermios(fd, unix.TCGETS2)
	if err != nil {
		return 0
	}
	return int(settings.Ospeed)
}

// checkBaud is needed since a driver may pick another rate without saying so. A UART tolerates a difference of 3 %.
func checkBaud(fd, baud int) error {
	if got := baudOf(fd); got != 0 && max(got-baud, baud-got) > baud/33 {
		const format = "asked for %d baud, but the adapter runs at %d; choose a rate that it supports"
		return &openError{fmt.Sprintf(format, baud, got), ErrBaud}
	}
	return nil
}

// hear garbles what a client has sent, if the device has switched to a rate that the client has not set.
// A pty has no rate of its own, so a device that has not switched suits every client.
func (e *end) hear(in []byte) []byte {
	if baud := Baud(e.dev); baud != 0 && baud != baudOf(e.slaveFd) {
		for i, b := range in {
			in[i] = garble(b)
		}
	}
	return in
}
