package cdr

import (
	"bytes"
	"encoding/hex"
	"errors"
	"testing"

	"github.com/trotrt/trot/internal/must"
)

func TestAlignmentCountsFromAfterTheHeader(t *testing.T) {
	e := Encode(nil)
	e.Uint8(7)
	e.Uint16(0x0102)
	e.String("a")
	e.Float64(-2)
	e.Octets([]byte{9})
	e.Float32(1)
	const little = "00010000" + "07000201" + "020000006100" + "000000000000" + "00000000000000c0" +
		"0100000009000000" + "0000803f"
	const big = "00000000" + "07ff0102" + "000000026100" + "ffffffffffff" + "c000000000000000" +
		"0000000109ffffff" + "3f800000"
	if got := hex.EncodeToString(e.Data()); got != little {
		t.Errorf("wrote %s, want %s", got, little)
	}
	for _, payload := range []string{little, big} {
		d := Decode(must.Get(hex.DecodeString(payload)))
		same := d.Uint8() == 7 && d.Uint16() == 0x0102 && string(d.Text()) == "a" && d.Float64() == -2 &&
			bytes.Equal(d.Octets(), []byte{9}) && d.Float32() == 1
		if !same || d.Err() != nil || d.Left() != 0 {
			t.Errorf("misread %s: %v", payload, d.Err())
		}
	}
}

func TestBadPayloads(t *testing.T) {
	for payload, want := range map[string]error{
		"0001":                 ErrShort,
		"000100000200":         ErrShort,
		"00010000ffffffff6100": ErrShort,
		"00010000030000006100": ErrShort,
		"00010000020000006162": ErrString,
		"00070000020000006100": ErrEncoding,
		"00030000020000006100": ErrEncoding,
		"0001000000000000":     nil,
	} {
		d := Decode(must.Get(hex.DecodeString(payload)))
		if text := d.Text(); len(text) > 0 || !errors.Is(d.Err(), want) {
			t.Errorf("%s gave %q and %v, want %v", payload, text, d.Err(), want)
		}
	}
}

// Whatever fields are read from whatever bytes, writing them gives a payload that reads the same.
func FuzzDecoder(f *testing.F) {
	f.Add([]byte{0, 1, 2, 3, 4, 5}, append([]byte{0, 1, 0, 0}, make([]byte, 32)...))
	f.Add([]byte{4, 3}, []byte("\x00\x00\x00\x00\x00\x00\x00\x02a\x00......12345678"))
	f.Fuzz(func(t *testing.T, fields, payload []byte) {
		first, err := transcribe(fields, payload)
		if err != nil {
			return
		}
		second, err := transcribe(fields, first)
		if err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%x became %x: %v", first, second, err)
		}
	})
}

func transcribe(fields, payload []byte) ([]byte, error) {
	d, e := Decode(payload), Encode(nil)
	for _, field := range fields {
		switch field % 6 {
		case 0:
			e.Uint8(d.Uint8())
		case 1:
			e.Uint16(d.Uint16())
		case 2:
			e.Uint32(d.Uint32())
		case 3:
			e.Uint64(d.Uint64())
		case 4:
			e.Text(d.Text())
		case 5:
			e.Octets(d.Octets())
		}
	}
	return e.Data(), d.Err()
}
