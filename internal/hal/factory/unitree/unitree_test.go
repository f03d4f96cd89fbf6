package unitree

import (
	"encoding/binary"
	"testing"

	"github.com/trotrt/trot/internal/hal/factory"
)

func TestCRC(t *testing.T) {
	if got := CRC([]byte("12345678")); got != 0xFEFC54F9 {
		t.Errorf("got %08X", got)
	}
}

func TestButtons(t *testing.T) {
	const r1, start, l2, a, b, up, right, down = 1 << 0, 1 << 2, 1 << 5, 1 << 8, 1 << 9, 1 << 12, 1 << 13, 1 << 14
	for keys, want := range map[uint16]factory.Button{
		0: factory.NoButton, up: factory.Stand, a: factory.Walk, down: factory.Sit, start: factory.Clear,
		right: factory.NextPolicy, l2 | b: factory.Stop, l2 | b | r1 | up: factory.Stop, 0xFFFF: factory.Stop,
		b: factory.OtherButtons, l2 | a: factory.OtherButtons, up | right: factory.OtherButtons,
	} {
		p := [RemoteSize]byte{0x55, 0x51}
		binary.LittleEndian.PutUint16(p[2:], keys)
		if got := ReadRemote(p[:]); got.Held != want || !got.Present {
			t.Errorf("keys %04X give %+v, want button %d", keys, got, want)
		}
	}
}

func FuzzRemote(f *testing.F) {
	f.Add([]byte{})
	f.Add([]byte{0, 0, 0x20, 0x02, 0, 0, 0xC0, 0x7F, 0, 0, 0xC0, 0x3F}) // a NaN, and a stick beyond its end
	f.Fuzz(func(t *testing.T, data []byte) {
		var p, again [RemoteSize]byte
		copy(p[:], data)
		r := ReadRemote(p[:])
		for _, v := range r.Sticks {
			if !(-1 <= v && v <= 1) {
				t.Fatalf("the sticks are at %v", r.Sticks)
			}
		}
		PutRemote(again[:], r)
		if ReadRemote(again[:]) != r || r.Present != (p != [RemoteSize]byte{}) {
			t.Errorf("%x gives %+v, and then %+v", p, r, ReadRemote(again[:]))
		}
	})
}
