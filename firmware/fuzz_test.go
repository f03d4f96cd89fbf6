//go:build linux

package firmware

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/must"
)

var (
	fuzzFrames = flag.Int("frames", 30000, "how many frames the core's fuzzing sends")
	fuzzSeed   = flag.Uint64("seed", 1, "the seed of the core's fuzzing")
)

// mutate changes, cuts or lengthens a copy of p.
func mutate(rng *rand.Rand, p []byte) []byte {
	p = bytes.Clone(p)
	for range 1 + rng.IntN(3) {
		at := rng.IntN(len(p) + 1)
		switch kind := rng.IntN(12); {
		case kind == 0:
			p = p[:at>>rng.IntN(10)]
		case kind == 1:
			p = append(p, bytes.Repeat([]byte{byte(rng.Uint32())}, rng.IntN(2000))...)
		case kind < 5: // infinities, NaNs and extremes, where they line up
			copy(p[at:], []string{"\x80\x7f", "\xff\xff", "\x00\x7c", "\x7f\x7f", "\x00\x00"}[rng.IntN(5)])
		case at < len(p):
			p[at>>rng.IntN(10)] ^= byte(1 + rng.IntN(255))
		}
	}
	return p
}

// fuzz spoils what comes in on every UART, both before and after the CRC is taken. The sanitizers judge
// the core's memory, and the emulated motors what it sends while it has a sound configuration.
func fuzz(r *devicetest.Rig, b *board) {
	rng := rand.New(rand.NewPCG(*fuzzSeed, 0))
	config := must.Get(r.Config.Message()).Append(nil)
	r.Open().Arm().Cable.Unplug()
	var seq uint16
	send := func(kind wire.Kind, payload []byte, spoil bool) {
		seq++
		if spoil && rng.IntN(4) > 0 {
			payload, spoil = mutate(rng, payload), false
		}
		frame := wire.Frame{Kind: kind, Seq: seq, Payload: payload}.Append(nil)
		if spoil {
			frame = mutate(rng, frame)
		}
		b.inbox[hostUART] = append(b.inbox[hostUART], frame...)
	}
	active := 0
	b.sent = func(int, []byte) {
		c := &r.Plant.Command
		for i := range 12 {
			wildTarget := c.Kp[i] > 0 && !devicetest.Near(c.Position[i], 0.25, 1.251)
			if !c.Finite(12) || c.Kp[i] > 500.1 || wildTarget || !devicetest.Near(c.Torque[i], 0, 23.7) {
				r.Fatalf("seed %d: joint %d was given %+v", *fuzzSeed, i, c)
			}
		}
		if c.Kp[0] > 0 {
			active++
		}
	}
	command := wire.Command{Command: *devicetest.Command(hal.Active), Arm: true}
	for range *fuzzFrames / 10 {
		if rng.IntN(20) == 0 { // rarely, since a change of map takes 10 ms
			for range 20 {
				send(wire.KindConfigure, config, true)
				send(wire.KindCommand, command.Append(nil, 12), true)
			}
		}
		if len(b.inbox[hostUART]) > 0 || seq == 0 {
			send(wire.KindConfigure, config, false)
		}
		for range 4 {
			command.Request++
			send(wire.Kind(rng.IntN(6)|1), nil, rng.IntN(2) == 0)
			whole := command.Append(nil, 12)
			send(wire.KindCommand, whole, rng.IntN(4) > 0)
			var base wire.Base
			base.Set(seq, whole)
			whole[2+rng.IntN(12)] ^= 1 // so that some field is sent
			short, _ := base.Shorten(nil, whole)
			send(wire.KindShort, short, true)
		}
		send(wire.KindQuery+wire.Kind(rng.IntN(3)), wire.AppendBaud(nil, 4_000_000), true)
		for uart, p := range [hostUART]string{"\xfd\xee", "\xfd\xee", "\xfd", "", "\x55\x51"} {
			b.inbox[uart] = mutate(rng, []byte(p))
		}
		// Sound frames of the kinds that the IMU was not asked for.
		kind := byte(0x50 + rng.IntN(16))
		b.inbox[imuUART] = append(b.inbox[imuUART], 0x55, kind, 0, 0, 0, 0, 0, 0, 0, 0, 0x55+kind)
		r.Sleep(time.Millisecond)
	}
	b.sent = nil
	if active == 0 {
		r.Error("the fuzzing never got a command through")
	}
	r.Cable.Plug()
	r.Open().Arm()
}
