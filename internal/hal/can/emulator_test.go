package can

import (
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// echo answers each frame with the same, on an identifier that loses arbitration to it.
type echo struct{ heard []Frame }

func (e *echo) Hear(_ time.Duration, f Frame) (Frame, bool) {
	e.heard = append(e.heard, f)
	f.ID |= 0x400
	return f, true
}

func (*echo) Tick(time.Duration) (Frame, bool) { return Frame{}, false }

// bench is a host on an emulated bus.
type bench struct {
	*Emulator
	clock  clock.Virtual
	conn   port.Conn
	node   echo
	stream bus.Stream
}

func newBench(c *Carrier) *bench {
	b := new(bench)
	b.Emulator = NewEmulator(c, []*echo{&b.node})
	b.conn = must.Get(port.NewCable(&b.clock, b.Emulator, c.Baud).Dial())
	return b
}

func (b *bench) send(start string, frames ...Frame) {
	out := []byte(start)
	for _, f := range frames {
		out = b.carrier.ToBus.Append(out, f)
	}
	_ = b.conn.Write(out, 0) // a cable has room
}

// listen gives what comes within 10 ms, and how long the last of it took.
func (b *bench) listen() (frames []Frame, took time.Duration) {
	start, in := b.clock.Now(), make([]byte, bus.MaxFrame)
	for {
		n, err := b.conn.Read(in, start+10*time.Millisecond)
		if err != nil {
			return frames, took
		}
		took = b.clock.Now() - start
		b.stream.Feed(in[:n], b.carrier.ToHost.Split, func(packet []byte) {
			f, _ := b.carrier.ToHost.Parse(packet)
			frames = append(frames, f)
		})
	}
}

func TestABurstTakesItsFramesTimes(t *testing.T) {
	b := newBench(SocketCAN)
	var burst []Frame
	var want time.Duration
	for id := range uint32(6) {
		f := frame(id, Standard, make([]byte, 8))
		reply, _ := new(echo).Hear(0, f)
		burst, want = append(burst, f), want+f.Duration()+reply.Duration()
	}
	b.send("", burst...)
	got, took := b.listen()
	if took < want || took > want+20*time.Microsecond {
		t.Errorf("took %v, want %v", took, want)
	}
	if first := slices.IndexFunc(got, func(f Frame) bool { return f.Event == Traffic }); first != 6 || len(got) != 12 {
		t.Errorf("the first of the replies is at %d of %d, but they lose to every command", first, len(got))
	}
}

func TestTroubleOnEveryCarrier(t *testing.T) {
	for _, c := range Carriers {
		for faults, want := range map[Faults][2]int{
			0: {2, 2}, Stalled: {0, 2}, BusOff: {0, 0}, SecondProgram: {4, 4},
		} {
			b := newBench(c)
			b.SetFaults(faults)
			b.send(c.Start(c.Takes), sample(c), sample(c))
			got, _ := b.listen()
			during := len(b.node.heard)
			b.SetFaults(0)
			b.listen()
			told := slices.ContainsFunc(got, func(f Frame) bool { return f.BusOff() })
			if [2]int{during, len(b.node.heard)} != want || told != (faults == BusOff && c.Reports) {
				t.Errorf("%s with faults %d: %d frames arrived, and %d in the end; told of bus-off: %t",
					c.Name, faults, during, len(b.node.heard), told)
			}
		}
	}
}

func TestAnSlcanAdapterMustBeSetUpAndNotFlooded(t *testing.T) {
	classic := frame(1, Standard, make([]byte, 8))
	for _, c := range []struct {
		start  string
		frames []Frame
		want   int
	}{
		{"", []Frame{classic}, 0},
		{"O\rS8\r", []Frame{classic}, 0},
		{Slcan.Start(Standard), []Frame{sample(Slcan), classic}, 1},
		{Slcan.Start(Standard), slices.Repeat([]Frame{classic}, 20), 14},
	} {
		b := newBench(Slcan)
		b.clock.SleepUntil(time.Second)
		b.send(c.start, c.frames...)
		b.listen()
		if len(b.node.heard) != c.want {
			t.Errorf("after %q, %d frames arrived, want %d", c.start, len(b.node.heard), c.want)
		}
	}
}
