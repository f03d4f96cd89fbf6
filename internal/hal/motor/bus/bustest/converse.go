package bustest

import (
	"bytes"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
)

// SendsAll checks that a driver sent each of the packets that a maker's library made for a family of servos.
func SendsAll(t *testing.T, family string, sent []byte) {
	t.Helper()
	for _, v := range Vectors[struct {
		Name string
		Hex  Hex
	}](t, "corrections.json", family) {
		if !bytes.Contains(sent, v.Hex) {
			t.Errorf("%s: no %x in %x", v.Name, v.Hex, sent)
		}
	}
}

// Converse passes a round to an emulator, and the replies to the driver. It gives what was sent.
func Converse(d bus.Protocol, e port.Device, plan func(*bus.Round)) []byte {
	var r bus.Round
	plan(&r)
	for _, frame := range Frames(d.Split, e.Receive(0, r.Out, nil), bus.MaxFrame) {
		d.Decode(frame)
	}
	return r.Out
}
