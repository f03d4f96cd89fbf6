package can

import (
	"encoding/binary"
	"fmt"
	"iter"
	"strings"

	"github.com/trotrt/trot/internal/hal/port"
)

// SocketOptions is what a protocol needs of a network interface.
type SocketOptions struct {
	FD bool
	// Filters say which frames are read: none without any, and all with a zero Filter.
	// They must pass the host's own, or there are no Sent events.
	Filters []Filter
}

// Socket dials the network interface of this name, for the line of SocketCAN. The Conn runs on clock.Real.
func Socket(name string, o SocketOptions) port.Dialer {
	return func() (port.Conn, error) {
		conn, err := openSocket(name, o)
		if err != nil {
			return nil, fmt.Errorf("CAN interface %s %w", name, err)
		}
		return conn, nil
	}
}

// Interface is how a CAN network interface is set up.
type Interface struct {
	Name string
	// FD says that it takes FD frames.
	FD bool
	// BitRate and DataBitRate are zero where the kernel does not know them, as on vcan.
	BitRate, DataBitRate int
	State                State
	// RestartMillis is how long after bus-off it restarts, or zero for never.
	RestartMillis int
}

// State is how a controller stands with its count of errors.
type State uint32

// The states, as Linux numbers them.
const (
	StateActive State = iota
	StateWarning
	StatePassive
	StateBusOff
	StateStopped
)

// readLinkInfo takes the value of netlink's IFLA_LINKINFO.
func (i *Interface) readLinkInfo(info []byte) {
	// Linux's IFLA_INFO_DATA, and the IFLA_CAN_* within it.
	const infoData = 2
	const bitTiming, state, restartMillis, dataBitTiming = 1, 4, 6, 9
	for kind, data := range attributes(info) {
		if kind != infoData {
			continue
		}
		for kind, value := range attributes(data) {
			if len(value) < 4 {
				continue
			}
			first := binary.NativeEndian.Uint32(value)
			switch kind {
			case bitTiming:
				i.BitRate = int(first)
			case dataBitTiming:
				i.DataBitRate = int(first)
			case state:
				i.State = State(first)
			case restartMillis:
				i.RestartMillis = int(first)
			}
		}
	}
}

// attributes yields netlink's by their kind, up to one that is cut short.
func attributes(p []byte) iter.Seq2[uint16, []byte] {
	const head, kindMask = 4, 0x3FFF
	return func(yield func(uint16, []byte) bool) {
		for len(p) >= head {
			size, kind := int(binary.NativeEndian.Uint16(p)), binary.NativeEndian.Uint16(p[2:])
			if size < head || size > len(p) || !yield(kind&kindMask, p[head:size]) {
				return
			}
			p = p[min((size+3)&^3, len(p)):] // each is padded to four bytes
		}
	}
}

// checkRates finds a wrong bit rate. Its error completes the phrase "the interface".
func (i *Interface) checkRates(fd bool) error {
	// A controller's clock may not divide to the exact rate, and CAN tolerates about half a percent.
	differs := func(got, want int) bool { return got != 0 && max(got-want, want-got) > want/200 }
	switch {
	case differs(i.BitRate, BitRate):
		return fmt.Errorf("runs at %d bit/s, expected %d; %s", i.BitRate, BitRate, SetUpAdvice(i.Name, fd))
	case fd && differs(i.DataBitRate, DataBitRate):
		return fmt.Errorf("sends data at %d bit/s, expected %d; %s",
			i.DataBitRate, DataBitRate, SetUpAdvice(i.Name, fd))
	}
	return nil
}

// SetUpAdvice gives the commands that set an interface up afresh.
func SetUpAdvice(name string, fd bool) string {
	rates := fmt.Sprintf("bitrate %d", BitRate)
	if fd {
		rates += fmt.Sprintf(" dbitrate %d sjw 10 dsjw 5 sample-point 0.666 dsample-point 0.666 fd on", DataBitRate)
	}
	return fmt.Sprintf("run: sudo ip link set %[1]s down && sudo ip link set %[1]s up txqueuelen 32 type can %s",
		name, rates)
}

// ValidName reports whether Linux allows an interface this name.
func ValidName(name string) bool {
	const longest = 15
	return name != "" && len(name) <= longest && !strings.ContainsAny(name, "/: \t\r\n\x00")
}

// Describe finds one interface, if the kernel tells of it.
func Describe(name string) (Interface, bool) {
	all, _ := Interfaces() // a socket works without the kernel's description
	for _, i := range all {
		if i.Name == name {
			return i, true
		}
	}
	return Interface{}, false
}
