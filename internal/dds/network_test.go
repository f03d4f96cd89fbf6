package dds

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds/ddstest"
	"github.com/trotrt/trot/internal/dds/rtps"
)

type world struct {
	clock.Virtual
	*Network
}

func newWorld() *world {
	w := new(world)
	w.Network = NewNetwork(&w.Virtual)
	return w
}

func (w *world) wait(d time.Duration) { w.SleepUntil(w.Now() + d) }

// pair joins a writer and a reader of one topic, in two participants.
func pair(t testing.TB, topic Topic, writerOn, readerOn Transport, handle func(Sample)) (*Writer, *Reader) {
	a, b := New(Config{}), New(Config{})
	w, r := a.NewWriter(topic), b.NewReader(topic, handle)
	join(t, a, writerOn)
	join(t, b, readerOn)
	return w, r
}

func Example() {
	var clk clock.Virtual
	network := NewNetwork(&clk)
	request, response := Topic{Name: "request", Type: "Text"}, Topic{Name: "response", Type: "Text"}

	server := New(Config{})
	answers := server.NewWriter(response)
	server.NewReader(request, func(s Sample) { _ = answers.Write(bytes.ToUpper(s.Payload)) })
	client := New(Config{})
	questions := client.NewWriter(request)
	client.NewReader(response, func(s Sample) { fmt.Printf("%s at %v\n", s.Payload[4:], s.At) })
	fmt.Println(server.Join(network), client.Join(network))

	clk.SleepUntil(5 * time.Millisecond)
	fmt.Println(questions.Matched(), questions.Write([]byte("\x00\x01\x00\x00ping")))
	clk.SleepUntil(10 * time.Millisecond)
	// Output:
	// <nil> <nil>
	// 1 <nil>
	// PING at 5.5ms
}

func TestSamplesOfEverySizeArriveWhole(t *testing.T) {
	w, in := newWorld(), new(inbox)
	w.Tamper = func(d *Datagram) {
		if len(d.Bytes) > maxDatagram {
			t.Errorf("a datagram of %d bytes", len(d.Bytes))
		}
	}
	writer, _ := pair(t, heights, w, w, in.take)
	w.wait(5 * time.Millisecond)
	for i, size := range []int{4, 1180, fragmentSize, fragmentSize + 1, 2 * fragmentSize, 65584} {
		err := writer.WriteStamped(pattern(size), time.Unix(1, 0))
		w.wait(NetworkStep)
		if err != nil || len(in.payloads) != i+1 || !bytes.Equal(in.payloads[i], pattern(size)) {
			t.Fatalf("%d bytes did not arrive: %v", size, err)
		}
	}
}

func TestDomainsAreApartAndOurOwnSamplesAreNotHeard(t *testing.T) {
	w := newWorld()
	var heard [3]inbox
	var writers []*Writer
	for i, domain := range []int{0, 0, 1} {
		p := New(Config{Domain: domain})
		p.NewReader(command, heard[i].take)
		writers = append(writers, p.NewWriter(command))
		join(t, p, w)
	}
	w.wait(5 * time.Millisecond)
	err := writers[0].Write(tiny)
	w.wait(NetworkStep)
	if err != nil || len(heard[0].payloads) != 0 || len(heard[1].payloads) != 1 || len(heard[2].payloads) != 0 {
		t.Errorf("%v: %v", err, heard)
	}
	writers[1].p.Close()
	w.wait(NetworkStep)
	if writers[0].Matched() != 0 {
		t.Error("the goodbye was not heard")
	}
}

func TestDiscoveryGetsThroughLossAndDisorder(t *testing.T) {
	run := func(seed uint64) (digest uint32) {
		w, random := newWorld(), rand.New(rand.NewPCG(seed, 0))
		w.Tamper = func(d *Datagram) {
			d.Drop, d.Delay = random.Float64() < 0.3, time.Duration(random.IntN(30))*time.Millisecond
			digest = crc32.Update(digest+uint32(w.Now()), crc32.IEEETable, d.Bytes)
			if len(d.Bytes) > maxDatagram {
				t.Errorf("a datagram of %d bytes", len(d.Bytes))
			}
		}
		a, b := New(Config{}), New(Config{})
		var all []interface{ Matched() int }
		for i := range 32 {
			topic := Topic{Name: fmt.Sprint(i), Type: strings.Repeat("T", 1+8*i), UserData: strings.Repeat("u", 7*i)}
			all = append(all, a.NewWriter(topic), b.NewReader(topic, nil))
		}
		join(t, a, w)
		join(t, b, w)
		w.wait(15 * time.Second)
		for i, endpoint := range all {
			if endpoint.Matched() != 1 {
				t.Fatalf("seed %d: endpoint %d did not match", seed, i)
			}
		}
		return digest
	}
	for seed := range uint64(10) {
		if first, second := run(seed), run(seed); first != second {
			t.Errorf("seed %d ran in two ways", seed)
		}
	}
}

func TestPeersMeetAgainAfterALeaseRanOut(t *testing.T) {
	for _, deaf := range []string{"writer", "reader", "writer and reader"} {
		w, in := newWorld(), new(inbox)
		writer, reader := pair(t, state, w, w, in.take)
		w.wait(time.Second)
		w.Tamper = func(d *Datagram) {
			d.Drop = d.To == writer.p && deaf != "reader" || d.To == reader.p && deaf != "writer"
		}
		w.wait(ourLease + time.Second)
		if writer.Matched()+reader.Matched() == 2 {
			t.Errorf("deaf %s: no lease ran out", deaf)
		}
		w.Tamper = nil
		w.wait(announcePeriod + 4*firstRetry)
		err := writer.Write(tiny)
		w.wait(NetworkStep)
		if err != nil || writer.Matched()+reader.Matched() != 2 || len(in.payloads) != 1 {
			t.Errorf("deaf %s: not found again: %v", deaf, err)
		}
	}
}

func TestAHiddenReaderIsNotMatched(t *testing.T) {
	w := newWorld()
	writer, reader := pair(t, state, w, w, nil)
	for _, want := range []int{0, 1, 0, 1} {
		reader.SetHidden(want == 0)
		w.wait(2 * firstRetry)
		if writer.Matched() != want || reader.Matched() != want {
			t.Fatalf("matched %d and %d, want %d", writer.Matched(), reader.Matched(), want)
		}
	}
}

func TestALatchedSampleReachesEachLateReaderOnce(t *testing.T) {
	w, p := newWorld(), New(Config{})
	p.Latch(state, func(reader Endpoint) []byte { return reader.UserData })
	join(t, p, w)
	for _, name := range []string{"1234", "5678"} {
		late, in := New(Config{}), new(inbox)
		late.NewReader(Topic{Name: state.Name, Type: state.Type, UserData: name}, in.take)
		join(t, late, w)
		w.wait(5 * time.Millisecond)
		atOnce := len(in.payloads)
		w.wait(3 * time.Second)
		if atOnce != 1 || len(in.payloads) != 1 || string(in.payloads[0]) != name {
			t.Errorf("reader %s got %q", name, in.payloads)
		}
	}
}

func TestTamperingWithSamples(t *testing.T) {
	w, in := newWorld(), new(inbox)
	writer, _ := pair(t, state, w, w, in.take)
	w.wait(5 * time.Millisecond)
	for _, tamper := range []func(*Datagram){
		func(d *Datagram) { d.Drop = true },
		func(d *Datagram) { d.Delay = 3 * time.Millisecond }, // and so is overtaken
		func(d *Datagram) { d.Sample[3] = byte(len(d.Topic)) },
		func(d *Datagram) { d.Bytes = d.Bytes[:30] },
	} {
		w.Tamper = tamper
		if err := writer.Write(tiny); err != nil {
			t.Fatal(err)
		}
	}
	w.Tamper = nil
	w.wait(5 * time.Millisecond)
	if !slices.Equal(in.sequences, []int64{3}) || int(in.payloads[0][3]) != len(state.Name) {
		t.Errorf("got %v: %x", in.sequences, in.payloads)
	}
}

func TestNothingAllocatesAsPeersComeAndGo(t *testing.T) {
	w, got, payload := newWorld(), 0, pattern(5000)
	w.Tamper = func(*Datagram) {}
	writer, reader := pair(t, heights, w, w, func(Sample) { got++ })
	p := New(Config{UserData: "u"})
	p.NewReader(heights, func(Sample) { got++ })
	p.Latch(heights, func(Endpoint) []byte { return tiny })
	s := play(t, p)
	s.mute = true
	records := []*rtps.Record{recordOf(1, 1, writing, heights), recordOf(1, 2, reading, heights)}
	allocations := ddstest.Allocations(func() {
		got = 0
		reader.SetHidden(true)
		reader.SetHidden(false)
		w.wait(2 * time.Second)
		_ = writer.Write(payload)
		w.wait(NetworkStep)

		s.hello(1, robot)
		s.sample(1, tiny)
		s.from(1, func(b *rtps.Builder) {
			b.Record(rtps.WritersWriter, 1, records[0])
			b.Record(rtps.ReadersWriter, 1, records[1])
			b.Heartbeat(rtps.WritersWriter, 1, 9, 1, false)
			b.Goodbye(rtps.ReadersWriter, 2, records[1].GUID)
		})
		p.Receive(payload, s.now)
		p.Endpoints(func(Endpoint) {})
		s.now += maxLease
		p.Advance(s.now)
	})
	if allocations > 0 || got != 2 || p.Stats().Peers != 0 {
		t.Errorf("%d allocations and %d samples, with %+v", allocations, got, p.Stats())
	}
}
