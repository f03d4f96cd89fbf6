package port

import "errors"

// Tunable is a Conn whose rate can change while it is open.
type Tunable interface {
	// SetBaud acts at once, and so spoils any bytes that are under way. After an error the rate is as it was.
	SetBaud(baud int) error
}

var errFixedRate = errors.New("the line's rate cannot be changed")

// SetBaud is that of a Tunable, and fails for any other Conn.
func SetBaud(conn Conn, baud int) error {
	if tunable, ok := conn.(Tunable); ok {
		return tunable.SetBaud(baud)
	}
	return errFixedRate
}

// Switching is a Device that can leave the rate at which it starts.
type Switching interface {
	// Baud is the rate at which it listens, or 0 for the starting one. A reply leaves at the rate of its request.
	Baud() int
}

// Baud is that of a Switching device, and 0 for any other.
func Baud(dev Device) int {
	if switching, ok := dev.(Switching); ok {
		return switching.Baud()
	}
	return 0
}

// garble is what a UART makes of a byte that was sent at another rate. No frame survives it.
func garble(b byte) byte { return b*b + 0x80 }
