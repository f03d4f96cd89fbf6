package wire

import (
	"bytes"
	"encoding/hex"
	"reflect"
	"strings"
	"testing"
)

func unhex(text string) []byte {
	b, _ := hex.DecodeString(strings.ReplaceAll(text, " ", ""))
	return b
}

func TestOffer(t *testing.T) {
	for text, want := range map[string]Offer{
		"00 00":                   {},
		"01 02 00093d00 80841e00": {ShortCommands: true, Bauds: []int{4e6, 2e6}},
	} {
		payload := unhex(text)
		if got := want.Append(nil); !bytes.Equal(got, payload) {
			t.Errorf("%+v became %x", want, got)
		}
		later := append(bytes.Clone(payload), 7)
		later[0] |= 0xFE
		got := Offer{Bauds: []int{1}}
		if err := got.Decode(later); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%x became %+v, %v", later, got, err)
		}
		if got.Decode(payload[:len(payload)-1]) == nil {
			t.Errorf("%s was taken without its last byte", text)
		}
	}
	if baud, err := DecodeBaud(unhex("c0c62d00")); baud != 3e6 || err != nil {
		t.Errorf("got %d, %v", baud, err)
	}
	if _, err := DecodeBaud(unhex("c0c62d")); err == nil {
		t.Error("three bytes were taken for a rate")
	}
}

const twoJoints = "02 09 10111213 1415 1617 1819 1a1b  20212223 2425 2627 2829 2a2b"

func TestShortCommands(t *testing.T) {
	var base Base
	base.Set(0x0102, unhex(twoJoints))
	for whole, short := range map[string]string{
		"01 0a 10111213 1415 1617 1819 1a1b  20212223 2425 2627 2829 2a2b": "01 0a 0201 00",
		"02 09 ff111213 1415 1617 1819 1a1b  20212223 2425 2627 2829 2a2b": "02 09 0201 01 ff111213 20212223",
		"02 09 10111213 1415 1617 1819 1a1b  20212223 2425 26ff 2829 2aff": "02 09 0201 14 1617 1a1b 26ff 2aff",
		"02 09 10111213 ff15 1617 18ff 1a1b  20212223 2425 2627 2829 2a2b": "02 09 0201 0a ff15 18ff 2425 2829",
	} {
		if got, ok := base.Shorten(nil, unhex(whole)); !ok || !bytes.Equal(got, unhex(short)) {
			t.Errorf("%s became %x, %t", whole, got, ok)
		}
		if got, err := base.Expand(nil, unhex(short)); err != nil || !bytes.Equal(got, unhex(whole)) {
			t.Errorf("%s became %x, %v", short, got, err)
		}
	}
	zeros := make([]byte, 26)
	short, ok := base.Shorten(nil, zeros)
	if got, err := base.Expand(nil, short); ok || err != nil || !bytes.Equal(got, zeros) {
		t.Errorf("with every field changed: %t, %x, %v", ok, got, err)
	}
	for _, bad := range []string{
		"", "02 09 0201", "02 09 0301 00", "02 09 0201 20", "02 09 0201 00 00", "02 09 0201 02 1415 24",
	} {
		if _, err := base.Expand(nil, unhex(bad)); err == nil {
			t.Errorf("%q was taken", bad)
		}
	}
	base.Forget()
	_, err := base.Expand(nil, unhex("02 09 0201 00"))
	if _, ok := base.Shorten(nil, unhex(twoJoints)); ok || err == nil {
		t.Error("a base that was forgotten is used")
	}
	if got := ShortSize(12); got != 63 {
		t.Errorf("a short command takes %d bytes", got)
	}
}

func FuzzShortAndOffer(f *testing.F) {
	f.Add(unhex("02 09 0201 14 1617 1a1b 26ff 2aff"))
	f.Fuzz(func(t *testing.T, payload []byte) {
		_ = new(Offer).Decode(payload)
		var base Base
		base.Set(0x0102, unhex(twoJoints))
		whole, err := base.Expand(nil, payload)
		if err != nil {
			return
		}
		short, _ := base.Shorten(nil, whole)
		again, err := base.Expand(nil, short)
		if err != nil || len(short) > len(payload) || !bytes.Equal(again, whole) {
			t.Errorf("%x became %x, then %x and %x", payload, whole, short, again)
		}
	})
}

func TestTheNumbersOfTheProtocol(t *testing.T) {
	kinds := []Kind{KindQuery, KindSwitch, KindEcho, KindShort, KindOffer, KindSwitched, KindEchoed}
	if !reflect.DeepEqual(kinds, []Kind{6, 7, 8, 9, 0x86, 0x87, 0x88}) {
		t.Errorf("the kinds are % x", kinds)
	}
	if MaxEcho != 256 || SwitchTime.Microseconds() != 2000 || FallBackAfter.Milliseconds() != 150 {
		t.Errorf("%d bytes, %v and %v", MaxEcho, SwitchTime, FallBackAfter)
	}
}
