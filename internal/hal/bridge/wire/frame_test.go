package wire

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/trotrt/trot/hal"
)

func parse(p *Parser, stream []byte) (frames []Frame) {
	for _, b := range stream {
		if f, ok := p.Feed(b); ok {
			f.Payload = bytes.Clone(f.Payload)
			frames = append(frames, f)
		}
	}
	return frames
}

func TestEveryLengthRoundTrips(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var p Parser
	for n := range MaxPayload + 1 {
		payload := bytes.Repeat([]byte{7}, n) // with no zeros, the worst case
		for range n % 3 * n / 50 {
			payload[rng.IntN(n)] = 0
		}
		stream := Frame{KindState, 0x0102, payload}.Append(nil)
		got := parse(&p, stream)
		if len(got) != 1 || got[0].Kind != KindState || got[0].Seq != 0x0102 || !bytes.Equal(got[0].Payload, payload) {
			t.Fatalf("%d bytes came back as %v", n, got)
		}
		if n%3 == 0 && len(stream) < FrameSize(n)-1 || len(stream) > FrameSize(n) {
			t.Fatalf("%d bytes took %d, and FrameSize says %d", n, len(stream), FrameSize(n))
		}
	}
	if p.Damaged != 0 || FrameSize(MaxPayload) != MaxFrame || FrameSize(246) != 256 || FrameSize(247) != 258 {
		t.Errorf("%d damaged; sizes %d, %d, %d", p.Damaged, FrameSize(MaxPayload), FrameSize(246), FrameSize(247))
	}
}

func TestDamageIsCountedAndTheNextFrameArrives(t *testing.T) {
	good := Frame{KindCommand, 9, []byte{1, 0, 2, 3}}.Append(nil)
	full := Frame{KindCommand, 9, make([]byte, MaxPayload)}.Append(nil)
	bad := [][]byte{
		Frame{KindCommand, 9, make([]byte, MaxPayload+1)}.Append(nil),
		append(full[:len(full)-1], 1),     // sound until it overflows
		{1, 1, 1, 1, 1},                   // the CRC of nothing
		{1, 1, 5, 0xff, 0x12, 0xd9, 0x41}, // the CRC of a header cut short
	}
	for i := 1; i < len(good)-1; i++ {
		bad = append(bad, good[:min(i+1, len(good)-2)])
		for bit := range 8 {
			flipped := bytes.Clone(good)
			flipped[i] ^= 1 << bit
			bad = append(bad, flipped)
		}
	}
	for _, stream := range bad {
		var p Parser
		got := parse(&p, append(bytes.Clone(stream), good...))
		if len(got) != 1 || len(got[0].Payload) != 4 || p.Damaged < 1 || p.Damaged > 2 {
			t.Fatalf("after % x: %d frames, %d damaged", stream, len(got), p.Damaged)
		}
	}
}

func FuzzParser(f *testing.F) {
	for _, v := range vectors(f) {
		f.Add(v.bytes(), uint8(v.Joints))
	}
	f.Fuzz(func(t *testing.T, data []byte, joints uint8) {
		n := int(joints) % (hal.MaxJoints + 1)
		var p Parser
		payloads := [][]byte{data}
		for _, frame := range parse(&p, data) {
			payloads = append(payloads, frame.Payload)
		}
		for _, payload := range payloads {
			for _, kind := range []Kind{KindConfigure, KindCommand, KindInfo, KindAccept, KindState, KindRefusal} {
				_, _, _, _ = recode(Frame{Kind: kind, Payload: payload}, n)
			}
		}
		data = data[:min(len(data), MaxPayload)]
		got := parse(&p, Frame{KindPoll, 1, data}.Append(nil))
		if len(got) == 0 || !bytes.Equal(got[len(got)-1].Payload, data) {
			t.Fatal("the parser did not recover")
		}
	})
}
