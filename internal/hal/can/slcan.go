package can

import (
	"strings"

	"github.com/trotrt/trot/internal/hal/motor/bus"
)

// Slcan is the LAWICEL text protocol, with the CANable 2's lines for FD frames. No acknowledgement is waited for,
// as some adapters give none.
var Slcan = &Carrier{
	Name: "slcan", Baud: 2_000_000, Takes: Standard | Extended | FD,
	ToBus:   Codec{appendSlcan, parseSlcanFromHost},
	ToHost:  Codec{appendSlcan, parseSlcan},
	start:   slcanClose + slcanRate + slcanOpen,
	startFD: slcanClose + slcanRate + slcanDataRate + slcanOpen,
	// A CANable holds five USB packets. On overflow it can join two lines into a frame with wrong data.
	burstFrames: 6, burstBytes: 220,
	adapter: adapterModel{buffer: 5 * 64, queue: 28, startsClosed: true},
}

// The adapter's own commands. The rates are BitRate and DataBitRate.
const slcanClose, slcanRate, slcanDataRate, slcanOpen = "C\r", "S8\r", "Y5\r", "O\r"

var slcanCommands = []string{slcanClose, slcanRate, slcanDataRate, slcanOpen}

const (
	// slcanLetters start the frames, in pairs of standard and extended: classic, remote, FD at two rates and at one.
	slcanLetters         = "tTrRbBdD"
	slcanRemote, slcanFD = 2, 4
	// slcanStamp is the digits of the time that some adapters put after the data.
	slcanStamp = 4
)

func slcanIDWidth(f *Frame) int {
	if f.Extended {
		return 8
	}
	return 3
}

func appendSlcan(dst []byte, f Frame) []byte {
	letter := 0
	if f.Remote {
		letter = slcanRemote
	} else if f.FD {
		letter = slcanFD
	}
	if f.Extended {
		letter++
	}
	dst = append(dst, slcanLetters[letter])
	dst = appendNumber(dst, f.ID, slcanIDWidth(&f), upperDigits)
	dst = append(dst, upperDigits[sizeCode(f.Size)])
	if !f.Remote {
		dst = appendData(dst, f.Payload())
	}
	return append(dst, '\r')
}

func parseSlcan(p []byte) (Frame, int) {
	letter := strings.IndexByte(slcanLetters, p[0])
	if letter < 0 {
		return Frame{}, bus.Noise
	}
	f := Frame{Extended: letter%2 == 1, Remote: letter&^1 == slcanRemote, FD: letter >= slcanFD}
	head := 1 + slcanIDWidth(&f) + 1 // the letter, the identifier and the code of the length

	// Only digits may come before the end, so that the next line's letter cuts a broken one short.
	end := 1
	for ; end < len(p) && end <= head+2*MaxSize+slcanStamp; end++ {
		if _, digit := parseDigit(p[end]); !digit {
			break
		}
	}
	if end == len(p) {
		return Frame{}, bus.Partial
	}
	if p[end] != '\r' || end < head {
		return Frame{}, bus.Noise
	}

	f.ID, _ = parseNumber(p[1 : head-1])
	code, _ := parseDigit(p[head-1])
	digits := 2 * sizes[code]
	if f.Remote {
		digits = 0
	}
	if extra := end - head - digits; extra != 0 && extra != slcanStamp {
		return Frame{}, bus.Noise
	}
	f.parseData(p[head:][:digits])
	f.Size = sizes[code]
	if !f.valid() {
		return Frame{}, bus.Noise
	}
	return f, end + 1
}

func parseSlcanFromHost(p []byte) (Frame, int) {
	if f, size := parseChatter(p, slcanCommands...); size != bus.Noise {
		return f, size
	}
	return parseSlcan(p)
}

// slcanChannel is what an emulated adapter has been told. It takes rates only while it is closed.
type slcanChannel struct{ open, rateSet, dataRateSet bool }

func (c *slcanChannel) obey(chatter *Frame) {
	switch slcanCommands[chatter.ID] {
	case slcanClose:
		c.open = false
	case slcanOpen:
		c.open = true
	case slcanRate:
		c.rateSet = c.rateSet || !c.open
	case slcanDataRate:
		c.dataRateSet = c.dataRateSet || !c.open
	}
}

func (c *slcanChannel) carries(f *Frame) bool { return c.open && c.rateSet && (c.dataRateSet || !f.FD) }
