package can

import (
	"bytes"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/must"
)

func number(text string) uint32 { return uint32(must.Get(strconv.ParseUint(text, 16, 32))) }

func frame(id uint32, formats Formats, data []byte) Frame {
	f := Frame{ID: id, Extended: formats&Extended != 0, FD: formats&FD != 0}
	f.Size = copy(f.Data[:], data)
	return f
}

func carries(t *testing.T, c Codec, f Frame, want []byte) {
	t.Helper()
	bustest.Same(t, "bytes", c.Append(nil, f), want)
	if got, size := c.Parse(want); got != f || size != len(want) {
		t.Errorf("%d bytes of %x read as %+v, want %+v", size, want, got, f)
	}
}

func TestSlcanLines(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		ID       uint32
		Extended bool
		FD       bool `json:"fd_brs"`
		Data     bustest.Hex
		Line     string
	}](t, "mit_can.json", "slcan") {
		f := frame(v.ID, 0, v.Data)
		f.Extended, f.FD = v.Extended, v.FD
		carries(t, Slcan.ToBus, f, []byte(v.Line))
		carries(t, Slcan.ToHost, f, []byte(v.Line))
	}
}

func TestWhatSlcanAdaptersAdd(t *testing.T) {
	lines := bustest.Frames(Slcan.ToHost.Split, []byte("\r\az\rV1013\rt0001ab\rt0001AB12F4\rt0009AB\rt0002AB\r"), 1)
	if len(lines) != 2 {
		t.Errorf("want one in lower case and one with a timestamp, got %q", lines)
	}
}

func TestDamiaosAdapter(t *testing.T) {
	type vector struct {
		Hex      bustest.Hex
		USB      bustest.Hex `json:"damiao_usb_hex"`
		Reply    bustest.Hex `json:"reply_hex"`
		ReplyUSB bustest.Hex `json:"reply_damiao_usb_hex"`
	}
	for _, v := range bustest.Vectors[vector](t, "corrections.json", "damiao") {
		carries(t, DamiaoUSB.ToBus, frame(0x7FF, Standard, v.Hex), v.USB)
		if v.Reply != nil {
			carries(t, DamiaoUSB.ToHost, frame(0x11, Standard, v.Reply), v.ReplyUSB)
		}
	}
	for _, v := range bustest.Vectors[vector](t, "mit_can.json", "commands") {
		if v.USB != nil {
			carries(t, DamiaoUSB.ToBus, frame(1, Standard, v.Hex), v.USB)
		}
	}
}

func TestWhatAnFdcanusbSays(t *testing.T) {
	text := "OK\r\nrcv 100 2404 e B F r f-1\r\nERR unknown\nrcv 0c00 2404\nrcv 100 240\r\nrcv 100 24 B rcv 200 24\n"
	var ids []uint32
	for _, line := range bustest.Frames(Fdcanusb.ToHost.Split, []byte(text), 1) {
		if f, _ := Fdcanusb.ToHost.Parse(line); f.Event == Traffic {
			ids = append(ids, f.flaggedID())
		}
	}
	if want := []uint32{0x100, FlagExtended | 0xC00, 0x200}; !slices.Equal(ids, want) {
		t.Errorf("got %x, want %x", ids, want)
	}
}

type kernelVector struct {
	ID               string `json:"can_id"`
	Extended, Remote bool
	Data, Hex        bustest.Hex
}

func (v kernelVector) frame() Frame {
	f := frame(number(v.ID), 0, v.Data)
	f.Extended, f.Remote, f.FD = v.Extended, v.Remote, len(v.Hex) == fdBytes
	return f
}

func TestTheKernelsFrames(t *testing.T) {
	for _, v := range bustest.Vectors[kernelVector](t, "socketcan.json", "frames") {
		want := v.frame()
		if got, ok := parseKernelFrame(v.Hex); !ok || got != want {
			t.Errorf("%x reads as %+v", v.Hex, got)
		}
		v.Hex[5] &= kernelRateSwitch // the kernel adds a flag of its own
		bustest.Same(t, v.ID, appendKernelFrame(nil, &want), v.Hex)
	}
	for i, v := range bustest.Vectors[kernelVector](t, "socketcan.json", "error_frames") {
		f, ok := parseKernelFrame(v.Hex)
		if !ok || f.Event != Error || f.BusOff() != (i == 1) || f.Restarted() != (i == 2) {
			t.Errorf("%x reads as %+v", v.Hex, f)
		}
	}
}

type filterVector struct {
	Name         string
	Pairs        [][2]string `json:"id_mask"`
	Sent, Passed []string
}

func (v filterVector) filters() (filters []Filter) {
	for _, pair := range v.Pairs {
		filters = append(filters, Filter{number(pair[0]), number(pair[1])})
	}
	return filters
}

func flagged(text string) Frame {
	id := number(text)
	return Frame{ID: id & MaxExtendedID, Extended: id&FlagExtended != 0, Remote: id&FlagRemote != 0}
}

func TestFiltersPassWhatTheKernelsDo(t *testing.T) {
	for _, v := range bustest.Vectors[filterVector](t, "socketcan.json", "filters") {
		for _, id := range v.Sent {
			if f := flagged(id); f.Passes(v.filters()) != slices.Contains(v.Passed, id) {
				t.Errorf("%s: wrong for %s", v.Name, id)
			}
		}
	}
}

func TestAnInterfacesSettings(t *testing.T) {
	for _, v := range bustest.Vectors[struct {
		Hex     bustest.Hex
		Bitrate int
		State   State
		Restart int `json:"restart_ms"`
	}](t, "socketcan.json", "link_info") {
		var got Interface
		got.readLinkInfo(v.Hex)
		want := Interface{BitRate: v.Bitrate, State: v.State, RestartMillis: v.Restart}
		if got != want || got.checkRates(false) != nil {
			t.Errorf("got %+v", got)
		}
	}
	for _, wrong := range []Interface{{BitRate: 500_000}, {BitRate: BitRate, DataBitRate: 2_000_000}} {
		if wrong.checkRates(true) == nil {
			t.Errorf("%+v passes", wrong)
		}
	}
}

func TestFramesTakeTheirTrueTime(t *testing.T) {
	const us = time.Microsecond
	varied := bytes.Repeat([]byte{0x55}, MaxSize)
	for _, c := range []struct {
		f           Frame
		least, most time.Duration
	}{
		{frame(1, Standard, []byte("\x88\x30\x7F\xF0\xA3\x19\x97\xFF")), 119 * us, 119 * us},
		{frame(0x017FFF01, Extended, []byte("\x88\x24\x7F\xFF\x0A\x3D\x19\x99")), 141 * us, 141 * us},
		{frame(0x555, Standard, varied[:8]), 111 * us, 114 * us},
		{frame(0, Extended, make([]byte, 8)), 147 * us, 160 * us},
		{frame(0x8001, Extended|FD, varied[:48]), 133 * us, 140 * us},
		{frame(0x100, FD, varied[:24]), 75 * us, 80 * us},
	} {
		if got := c.f.Duration(); got < c.least || got > c.most {
			t.Errorf("%x takes %v, want %v to %v", c.f.Payload(), got, c.least, c.most)
		}
	}
}

// sample is a frame that the carrier takes.
func sample(c *Carrier) Frame {
	switch data := []byte("\x01\x23\x45\x67\x89\xAB\xCD\xEF"); {
	case c.Takes&FD != 0:
		return frame(0x8001, Extended|FD, data)
	case c.Takes&Extended != 0:
		return frame(0x0300FD01, Extended, data)
	default:
		return frame(0x11, Standard, data)
	}
}

func TestTheHostFindsItsFramesAfterNoise(t *testing.T) {
	for _, c := range Carriers {
		t.Run(c.Name, func(t *testing.T) {
			packet := c.ToHost.Append(nil, sample(c))
			bustest.Resynchronises(t, c.ToHost.Split, packet[:c.ToHost.Split(packet)])
		})
	}
}

func FuzzCarriers(f *testing.F) {
	for _, c := range Carriers {
		f.Add(c.ToBus.Append([]byte(c.Start(c.Takes)), sample(c)))
		f.Add(c.ToHost.Append(nil, sample(c)))
	}
	f.Fuzz(func(t *testing.T, in []byte) {
		for _, c := range Carriers {
			fuzzCodec(t, c.ToBus, in)
			fuzzCodec(t, c.ToHost, in)
			e := NewEmulator(c, []*echo{{}})
			e.Tick(time.Second, e.Receive(0, in, nil))
		}
	})
}

func fuzzCodec(t *testing.T, c Codec, in []byte) {
	packets := bustest.Frames(c.Split, in, 4096)
	if !slices.EqualFunc(packets, bustest.Frames(c.Split, in, 1), bytes.Equal) {
		t.Error("the frames depend on how the bytes are cut")
	}
	for _, packet := range packets {
		f, _ := c.Parse(packet)
		if f.Event == Chatter {
			continue
		}
		if again, _ := c.Parse(c.Append(nil, f)); again != f || !f.valid() {
			t.Errorf("%x is %+v, and then %+v", packet, f, again)
		}
	}
}

func FuzzLinkInfo(f *testing.F) {
	f.Add([]byte("\x0c\x00\x02\x00\x08\x00\x01\x00\x40\x42\x0f\x00"))
	f.Fuzz(func(t *testing.T, in []byte) {
		var i Interface
		i.readLinkInfo(in)
		if len(in) < 12 && i != (Interface{}) {
			t.Errorf("%x is too short to say %+v", in, i)
		}
	})
}
