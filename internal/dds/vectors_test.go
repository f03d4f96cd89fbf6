package dds

import (
	"bytes"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/dds/rtps"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
)

type vector struct {
	Name string
	Hex  bustest.Hex
}

type heightMap struct {
	Size, Width, Height int
	Stamp               float64
	Frame               string
	Resolution          float32
	Origin              [2]float32 `json:"origin_xy"`
}

type vectors struct {
	t   *testing.T
	all []vector
}

func loadVectors(t *testing.T) *vectors {
	received := bustest.Vectors[vector](t, "rtps.json", "received")
	return &vectors{t, append(received, bustest.Vectors[vector](t, "rtps.json", "sent")...)}
}

func (v *vectors) named(name string) []byte {
	for _, datagram := range v.all {
		if datagram.Name == name {
			return datagram.Hex
		}
	}
	v.t.Fatalf("no vector %q", name)
	return nil
}

func (v *vectors) feed(p *Participant, names ...string) {
	for _, name := range names {
		p.Receive(v.named(name), 0)
	}
}

func TestAParticipantSendsTheVectorsBytes(t *testing.T) {
	v := loadVectors(t)
	p := New(Config{})
	p.NewReader(state, func(Sample) {})
	p.NewReader(command, func(Sample) {})
	p.NewWriter(command)
	var requests *Writer
	for _, service := range []string{"rt/api/sport/", "rt/api/motion_switcher/"} {
		p.NewReader(Topic{Name: service + "response", Type: "unitree_api::msg::dds_::Response_"}, func(Sample) {})
		requests = p.NewWriter(Topic{Name: service + "request", Type: "unitree_api::msg::dds_::Request_"})
	}
	s := play(t, p)
	expect := func(names ...string) {
		t.Helper()
		for _, name := range names {
			if !slices.ContainsFunc(s.sent, func(sent []byte) bool { return bytes.Equal(sent, v.named(name)) }) {
				t.Errorf("did not send %q", name)
			}
		}
	}
	v.feed(p, "three participants in one datagram, split by INFO_SRC")
	expect("participant announcement", "three writers and their heartbeat", "four readers and their heartbeat")
	p.count = 6 // the vectors' counts come from a longer exchange
	v.feed(p, "their discovery heartbeats")
	expect("asking for missing endpoints")
	v.feed(p, "a writer, with type information and no reliability parameter")
	p.count = 12
	v.feed(p, "their discovery heartbeats")
	expect("nothing is missing")

	v.feed(p, "readers of two participants")
	before := requests.Matched()
	v.feed(p, "an acknowledgement")
	if stats := p.Stats(); before != 0 || requests.Matched() != 1 || stats != (Stats{Peers: 3, Endpoints: 3}) {
		t.Errorf("matched %d and then %d, with %+v", before, requests.Matched(), stats)
	}
	p.count = 18
	if err := requests.Write(v.named("a request, with its heartbeat")[44:][:48]); err != nil {
		t.Error(err)
	}
	p.Close()
	expect("a request, with its heartbeat", "goodbye")
}

func TestCyclonesHeightMapArrivesAndItsWriterLeaves(t *testing.T) {
	v := loadVectors(t)
	p, in := New(Config{}), new(inbox)
	p.NewReader(heights, in.take)
	p.NewReader(Topic{Name: "rt/b", Type: "another"}, in.take)
	s := play(t, p)
	cyclone := rtps.Prefix(v.named("a participant leaves")[8:])
	p.peers = append(p.peers, peer{prefix: cyclone, theirs: [2]history{newHistory(), newHistory()}})
	v.feed(p, "two writers and a gap where a third was",
		"height map, fragment 2 of 3", "height map, fragment 1 of 3", "height map, fragment 3 of 3")
	if ack := s.lastAck(); ack.Base != 5 || !ack.Empty() || len(in.payloads) != 1 {
		t.Fatalf("acknowledged %+v, and got %d samples", ack, len(in.payloads))
	}
	want, d := bustest.Vectors[heightMap](t, "rtps.json", "reassembled")[0], cdr.Decode(in.payloads[0])
	same := len(in.payloads[0]) == want.Size && d.Float64() == want.Stamp && string(d.Text()) == want.Frame &&
		d.Float32() == want.Resolution && int(d.Uint32()) == want.Width && int(d.Uint32()) == want.Height &&
		[2]float32{d.Float32(), d.Float32()} == want.Origin && d.Count(4) == want.Width*want.Height
	for i := range want.Width * want.Height {
		same = same && d.Float32() == float32(i)/1024
	}
	if !same || d.Err() != nil {
		t.Errorf("the height map differs: %v", d.Err())
	}
	both := p.Stats()
	v.feed(p, "a writer is deleted")
	one := p.Stats()
	v.feed(p, "a participant leaves")
	if both.Endpoints != 2 || one.Endpoints != 1 || p.Stats() != (Stats{}) {
		t.Errorf("%+v, then %+v, then %+v", both, one, p.Stats())
	}
}

func TestFastDDSsStateArrives(t *testing.T) {
	v := loadVectors(t)
	p, in := New(Config{}), new(inbox)
	p.NewReader(state, in.take)
	s := play(t, p)
	v.feed(p, "a participant, with shared-memory locators to skip")
	greeting := len(s.sent)
	v.feed(p, "a heartbeat from a built-in writer that is of no interest",
		"two writers", "user data (the payload is filler)")
	if len(s.sent) != greeting || s.to[0].Port() != 7410 || !slices.Equal(in.sequences, []int64{88}) {
		t.Errorf("sent to %v, and got %v", s.to, in.sequences)
	}
}
