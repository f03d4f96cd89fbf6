package wire

import (
	"encoding/binary"
	"time"
)

const (
	// MaxEcho bounds the payload of KindEcho.
	MaxEcho = 256
	// SwitchTime is how soon after its KindSwitched a device listens at the new rate.
	SwitchTime time.Duration = 2e6 // 2 ms
	// FallBackAfter is how long a device at a raised rate bears bytes that make no frame. It outlasts the watchdog,
	// so that the rate holds while the device is armed, and ends between two of a host's hellos.
	FallBackAfter time.Duration = 150e6 // 150 ms
)

// Offer answers a query: it is what the device can do beyond the protocol's first text.
type Offer struct {
	ShortCommands bool
	// Bauds are the rates to which it can switch.
	Bauds []int
}

const shortCommandsBit = 1

// Append encodes the payload of KindOffer.
func (m *Offer) Append(dst []byte) []byte {
	dst = append(dst, flag(m.ShortCommands), byte(len(m.Bauds)))
	for _, baud := range m.Bauds {
		dst = AppendBaud(dst, baud)
	}
	return dst
}

// Decode reads the payload of KindOffer. It passes over flags and trailing bytes that a later device may add.
func (m *Offer) Decode(payload []byte) error {
	r := reader{rest: payload}
	flags := r.u8()
	*m = Offer{ShortCommands: flags&shortCommandsBit != 0}
	for range r.u8() {
		m.Bauds = append(m.Bauds, int(r.u32()))
	}
	r.rest = nil
	return r.done()
}

// AppendBaud encodes the payload of KindSwitch or KindSwitched. Zero stands for the rate at which the device starts.
func AppendBaud(dst []byte, baud int) []byte {
	return binary.LittleEndian.AppendUint32(dst, uint32(baud))
}

// DecodeBaud reads the payload of KindSwitch or KindSwitched.
func DecodeBaud(payload []byte) (int, error) {
	r := reader{rest: payload}
	baud := int(r.u32())
	return baud, r.done()
}
