package keyboard

import (
	"bytes"
	"strings"
	"testing"
	"time"
)

var notKeys = map[string]string{
	"OSC to BEL":       "\x1b]11;rgb:0000/0000/0000\a",
	"OSC to ST":        "\x1b]10;rgb:1c1c/2d2d/3e3e\x1b\\",
	"DCS":              "\x1bP>|XTerm(372)\x1b\\",
	"BEL within a DCS": "\x1bP1\a2\x1b\\",
	"APC":              "\x1b_Gi=31;OK\x1b\\",
	"PM":               "\x1b^123\x1b\\",
	"SOS":              "\x1bX1\x1b[A2\x1b\\",
	"a long OSC":       "\x1b]52;c;" + strings.Repeat("w12", 3*longestSequence) + "\a",
	"UTF-8 in a title": "\x1b]l\u201c1\u011c2\x1b\\",
	"8-bit controls":   "\x9b1;2c\x9d11;w\x9c\x901\x9c",
	"those in UTF-8":   "\u009b1;2c\u009d11;w\u009c",
	"CSI":              "\x1b[?62;1;2c\x1b[2~\x1b[1;2P\x1b[?2004;1$y",
	"SS2 and SS3":      "\x1bN1\x1bOq\x1bO2P",
	"a character set":  "\x1b(1",
	"Linux F1 and F5":  "\x1b[[A\x1b[[E",
	"Alt keys":         "\x1bw\x1b1\x1b\x1b[A\x1b[1;3A\x1bé",
	"X10 mouse":        "\x1b[M#w1\x1b[M`\x9bw",
	"UTF-8 mouse":      "\x1b[M#éw",
	"SGR mouse":        "\x1b[<0;12;31M",
	"a paste":          "\x1b[200~1\r2www\x1b[A\x1b[201\x04\x1b\x1b[201~",
	"other letters":    "é漢\u011b🐕",
}

func TestWhatIsNoKeyDoesNothing(t *testing.T) {
	for name, text := range notKeys {
		t.Run(name, func(t *testing.T) {
			newBench().expect(t, text+"3", "sit")

			// A slow link may cut it anywhere.
			for cut := range min(len(text), 40) {
				b := newBench()
				b.expect(t, text[:cut], "")
				b.wait(300 * time.Millisecond)
				b.expect(t, text[cut:]+"3", "sit")
			}
		})
	}
}

func TestAStopGetsThroughWithoutEndingASequence(t *testing.T) {
	for typed, want := range map[string]string{
		"\x1b \x1b[1 \x1b[\x03":        "stop stop quit",
		"\x1bP>|tmux 3.3\x1b\\":        "stop",
		"\x1b[200~1 c1\x03\x1b[201~":   "stop quit",
		"\x1b]0;never ended\x03123www": "stop quit",
	} {
		newBench().expect(t, typed, want)
	}
}

func TestASequenceWithNoEndDoesNotDeafen(t *testing.T) {
	for _, start := range []string{"\x1b", "\x1b[", "\x1b]", "\x1bP", "\x1b[M", "\x1b[200~"} {
		b := newBench()
		b.keyIn(start)
		b.wait(time.Second)
		b.expect(t, "3", "sit")
	}

	// Nor does a user who keeps trying prolong it.
	b := newBench()
	b.keyIn("\x1b]")
	for range 5 {
		b.wait(200 * time.Millisecond)
		b.expect(t, "3", "")
	}
	b.wait(200 * time.Millisecond)
	b.expect(t, "3", "sit")

	b.keyIn("\x1b]" + strings.Repeat("1", longestSequence))
	b.wait(shortGap)
	b.expect(t, "3", "sit")
}

func FuzzDecoder(f *testing.F) {
	for _, text := range notKeys {
		f.Add([]byte(text[:min(len(text), 100)]), uint8(0))
	}
	f.Add([]byte("w\x1b[1 ;5A\x1b\x03"), uint8(200))
	f.Fuzz(func(t *testing.T, typed []byte, gap uint8) {
		var d decoder
		var now time.Duration
		for _, b := range typed {
			now += time.Duration(gap) * time.Millisecond
			key := d.feed(b, now)
			if urgent := b == ' ' || b == ctrlC; urgent != (key == ' ' || key == ctrlC) {
				t.Fatalf("%q gave %q", b, key)
			}
		}
		if key := d.feed('3', now+pasteGap); key != '3' {
			t.Errorf("after a rest, 3 gave %q", key)
		}

		// Whatever a paste holds, short of its own end, is no key.
		if bytes.Contains(typed, []byte("201~")) {
			return
		}
		for _, b := range []byte("\x1b[200~" + string(typed) + pasteEnd) {
			if key := d.feed(b, now+pasteGap); key != nothing && key != ' ' && key != ctrlC {
				t.Fatalf("a paste gave %q", key)
			}
		}
		if key := d.feed('3', now+pasteGap); key != '3' {
			t.Errorf("after a paste, 3 gave %q", key)
		}
	})
}
