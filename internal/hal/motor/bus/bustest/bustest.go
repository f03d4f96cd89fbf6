// Package bustest is what the tests of the codecs share.
package bustest

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/testenv"
)

// Hex is bytes that JSON holds as hexadecimal.
type Hex []byte

// UnmarshalText implements encoding.TextUnmarshaler.
func (h *Hex) UnmarshalText(text []byte) (err error) {
	*h, err = hex.AppendDecode(nil, text)
	return err
}

// Vectors reads one list from a file of the makers' packets. The list must not be empty.
func Vectors[T any](t *testing.T, file, list string) (vectors []T) {
	t.Helper()
	var lists map[string]json.RawMessage
	text, err := os.ReadFile(testenv.Shared(t, "vectors", file))
	if err == nil {
		err = json.Unmarshal(text, &lists)
	}
	if err == nil {
		err = json.Unmarshal(lists[list], &vectors)
	}
	if err != nil || len(vectors) == 0 {
		t.Fatalf("%s has no %s: %v", file, list, err)
	}
	return vectors
}

// Same checks bytes.
func Same(t *testing.T, what string, got, want []byte) {
	t.Helper()
	if !bytes.Equal(got, want) {
		t.Errorf("%s:\n got %x\nwant %x", what, got, want)
	}
}

// Near checks numbers, to within a tolerance and the precision of a float32.
func Near(t *testing.T, got, want []float32, tolerance float64) {
	t.Helper()
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance+3e-7*math.Abs(float64(b)) }
	if !slices.EqualFunc(got, want, near) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// Frames feeds in to a Stream, in pieces of a size.
func Frames(split func([]byte) int, in []byte, piece int) (frames [][]byte) {
	var s bus.Stream
	for p := range slices.Chunk(in, piece) {
		s.Feed(p, split, func(frame []byte) { frames = append(frames, slices.Clone(frame)) })
	}
	return frames
}

// Resynchronises checks that a frame is found after each beginning of itself, after each
// flipped bit, and after random noise. A checksum may pass noise by chance, at the cost of a frame.
func Resynchronises(t *testing.T, split func([]byte) int, frame []byte) {
	t.Helper()
	var noises [][]byte
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 8 * len(frame) {
		flipped, junk := slices.Clone(frame), make([]byte, random.IntN(600))
		flipped[i/8] ^= 1 << (i % 8)
		for k := range junk {
			junk[k] = []byte{byte(random.Uint32()), frame[k%len(frame)]}[random.IntN(2)]
		}
		noises = append(noises, frame[:i/8], flipped, junk)
	}
	lost := 0
	for i, noise := range noises {
		const count = 40
		frames := Frames(split, slices.Concat(noise, bytes.Repeat(frame, count)), 1+i%64)
		found := len(slices.DeleteFunc(frames, func(f []byte) bool { return !bytes.Equal(f, frame) }))
		if found < count/2 {
			t.Fatalf("found %d of %d frames after %x", found, count, noise)
		}
		if found < count {
			lost++
		}
	}
	if lost > len(noises)/50 {
		t.Errorf("a frame was lost after %d of %d noises", lost, len(noises))
	}
}

// Motors is a bus for Fuzz.
var Motors = []bus.Motor{{Joint: 0, ID: 1, Gear: 1}, {Joint: 1, ID: 2, Gear: 1}}

// plant is at rest, and fails the test at a command that is not finite.
type plant struct {
	hal.Robot
	t testing.TB
}

func (plant) Read(s *hal.State) error { *s = hal.State{Quaternion: [4]float32{1}}; return nil }

func (p plant) Write(c *hal.Command) error {
	if !c.Finite(len(Motors)) {
		p.t.Errorf("the plant was told %+v", c)
	}
	return nil
}

// Bench has a joint for each of Motors.
func Bench(t testing.TB) *bus.Bench {
	return bus.NewBench(plant{t: t}, &hal.Description{Joints: make([]hal.Joint, len(Motors))})
}

// Plausible is false for a reading with a value that is NaN, or far beyond any motor's.
func Plausible(r *bus.Reading) bool {
	return math.Abs(float64(r.Position+r.Velocity+r.Torque+r.Temperature+r.Voltage)) < 1e9
}

// Fuzz gives any bytes to both ends of a bus, starting from what they say to each other.
func Fuzz(f *testing.F, driver func() bus.Protocol, emulator func([]*bus.Shaft) port.Device) {
	var r bus.Round
	d := driver()
	d.Poll(&r, bus.All(len(Motors)))
	d.Command(&r, hal.Active, make([]bus.Target, len(Motors)))
	f.Add(r.Out)
	f.Add(emulator(Bench(f).Shafts(Motors)).Receive(0, r.Out, nil))
	f.Fuzz(func(t *testing.T, in []byte) {
		d, e := driver(), emulator(Bench(t).Shafts(Motors))
		in = e.Receive(0, in, slices.Clone(in))
		in = e.Tick(hal.WatchdogTimeout, in)
		frames := Frames(d.Split, in, 4096)
		if !slices.EqualFunc(frames, Frames(d.Split, in, 1), bytes.Equal) {
			t.Error("the frames depend on how the bytes are cut")
		}
		for _, frame := range frames {
			i, r := d.Decode(frame)
			if i >= len(Motors) || i >= 0 && r != nil && !Plausible(r) {
				t.Errorf("%x is motor %d with %+v", frame, i, r)
			}
		}
	})
}
