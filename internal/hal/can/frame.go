package can

import "slices"

// The highest identifiers.
const (
	MaxStandardID = 1<<11 - 1
	MaxExtendedID = 1<<29 - 1
)

// The most data in a frame.
const (
	maxClassicSize = 8
	MaxSize        = 64
)

// sizes are the lengths that a frame can have, by their code.
var sizes = [16]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 20, 24, 32, 48, 64}

// Frame is a CAN frame, or a carrier's report in place of one.
type Frame struct {
	ID uint32
	// Size is how much of Data is used. Over 8 it must be a result of PaddedSize.
	Size int
	// Extended is a 29-bit identifier. FD frames are sent with their data at the faster rate.
	Extended, Remote, FD bool
	Event                Event
	Data                 [MaxSize]byte
}

// Event is what a carrier means by a Frame.
type Event uint8

// The events.
const (
	Traffic Event = iota // a frame to send, or one that another node sent
	Sent                 // the host's own frame, which has now left its queue
	Error                // the controller's report, whose ID holds Linux's error classes
	Chatter              // a line between the host and the adapter itself
)

// The error classes that are acted on.
const (
	errorBusOff    = 0x040
	errorRestarted = 0x100
)

// BusOff reports whether the frame says that the controller has left the bus, after too many errors.
func (f *Frame) BusOff() bool { return f.Event == Error && f.ID&errorBusOff != 0 }

// Restarted reports whether it says that the controller is back.
func (f *Frame) Restarted() bool { return f.Event == Error && f.ID&errorRestarted != 0 }

// Payload is the data that is used.
func (f *Frame) Payload() []byte { return f.Data[:f.Size] }

// PaddedSize is the least length of a frame that holds n bytes, up to MaxSize.
func PaddedSize(n int) int { return sizes[sizeCode(n)] }

func sizeCode(n int) int {
	code, _ := slices.BinarySearch(sizes[:], n)
	return code
}

// valid reports whether a bus could carry the frame.
func (f *Frame) valid() bool {
	standard := !f.Extended && f.Event != Error
	if f.ID > MaxExtendedID || standard && f.ID > MaxStandardID {
		return false
	}
	if f.FD {
		return !f.Remote && slices.Contains(sizes[:], f.Size)
	}
	return f.Size <= maxClassicSize
}

// The flags that Linux keeps above an identifier. Filters match them too.
const (
	FlagExtended = 1 << 31
	FlagRemote   = 1 << 30
	flagError    = 1 << 29
)

func (f *Frame) flaggedID() uint32 {
	id := f.ID
	if f.Extended {
		id |= FlagExtended
	}
	if f.Remote {
		id |= FlagRemote
	}
	if f.Event == Error {
		id |= flagError
	}
	return id
}

// Filter passes the frames whose identifier and flags equal ID in every bit of Mask.
type Filter struct{ ID, Mask uint32 }

// Passes reports whether any of the filters passes the frame, as the kernel would.
func (f *Frame) Passes(filters []Filter) bool {
	id := f.flaggedID()
	return slices.ContainsFunc(filters, func(x Filter) bool { return id&x.Mask == x.ID&x.Mask })
}

// Formats is a set of kinds of frame.
type Formats uint8

// The formats.
const (
	Standard Formats = 1 << iota
	Extended
	FD
)

// String names the rarest format in the set.
func (s Formats) String() string {
	switch {
	case s&FD != 0:
		return "CAN FD frames"
	case s&Extended != 0:
		return "29-bit identifiers"
	}
	return "11-bit identifiers"
}
