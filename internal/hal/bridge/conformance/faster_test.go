package conformance_test

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/conformance"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// flawed is Trot's own device, with one flaw in what it offers.
type flawed struct {
	*bridge.Device
	flaw string

	parser      wire.Parser
	lastCommand uint16
	askedBaud   int
	askedAt     time.Duration
	heardAt     time.Duration
	now         time.Duration
}

func (d *flawed) Tick(now time.Duration, out []byte) []byte {
	d.now = now
	return d.Device.Tick(now, out)
}

func (d *flawed) Baud() int {
	silence := d.now - d.heardAt
	switch {
	case d.flaw == "falls back in silence" && silence > wire.FallBackAfter:
		return 0
	case d.flaw == "falls back late" && d.now-d.askedAt < 2*wire.FallBackAfter:
		return d.askedBaud
	}
	return d.Device.Baud()
}

func (d *flawed) Receive(now time.Duration, in, reply []byte) []byte {
	var last wire.Frame
	for _, b := range in {
		if f, ok := d.parser.Feed(b); ok {
			last, d.heardAt = f, now
		}
	}
	switch {
	case last.Kind == wire.KindSwitch && d.flaw == "falls back late":
		reply = d.Device.Receive(now, in, reply)
		d.askedBaud, d.askedAt = d.Device.Baud(), now
		return reply
	case last.Kind == wire.KindShort && d.flaw == "takes any base":
		binary.LittleEndian.PutUint16(last.Payload[2:], d.lastCommand)
		frame := last.Append(nil)
		copy(in[len(in)-len(frame):], frame)
	}
	if last.Kind == wire.KindCommand || last.Kind == wire.KindShort {
		d.lastCommand = last.Seq
	}
	return d.Device.Receive(now, in, reply)
}

func TestAFlawInWhatIsOfferedFailsItsCheck(t *testing.T) {
	for flaw, want := range map[string]string{
		"falls back in silence": "switch of rate",
		"falls back late":       "fall back",
		"takes any base":        "short command after a loss",
	} {
		r := devicetest.New(t, func(r *devicetest.Rig) port.Device {
			return &flawed{Device: bridge.NewDevice(&r.Plant, r.Config.Description), flaw: flaw}
		})
		o := conformance.Options{Conn: must.Get(r.Cable.Dial()), Clock: &r.Clock, Config: r.Config}
		report := must.Get(conformance.Run(t.Context(), o))
		if got := named(report, conformance.Failed); !slices.Equal(got, []string{want}) {
			t.Errorf("%s: %q failed; want %q", flaw, got, want)
		}
	}
}
