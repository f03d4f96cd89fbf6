package dds

import (
	"bytes"
	"encoding/hex"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
	"github.com/trotrt/trot/internal/must"
)

func TestOrderOfSamples(t *testing.T) {
	for name, c := range map[string]struct{ sent, want []int64 }{
		"repeats and overtaken ones": {[]int64{5, 5, 7, 6, 8}, []int64{5, 7, 8}},
		"a corrupt number":           {[]int64{1, 1 << 40, 3, 4, 5, 6, 7, 8, 9, 10, 11}, []int64{1, 1 << 40, 10, 11}},
		"a late burst":               {[]int64{1, 20, 2, 3, 4, 5, 21, 6, 7, 8, 9, 10, 11, 12, 13}, []int64{1, 20, 21}},
	} {
		s, in := listener(t, state)
		s.declare(1, 1, writing, state)
		for _, n := range c.sent {
			s.sample(n, tiny)
		}
		if !slices.Equal(in.sequences, c.want) {
			t.Errorf("%s: got %v, want %v", name, in.sequences, c.want)
		}
	}
}

func TestASampleWaitsBrieflyForItsWritersRecord(t *testing.T) {
	s, in := listener(t, state)
	s.sample(1, tiny)
	s.now += earlySampleLife
	s.sample(2, tiny)
	s.sample(3, tiny)
	s.now += time.Millisecond
	s.declare(1, 1, writing, state)
	if !slices.Equal(in.sequences, []int64{2, 3}) {
		t.Errorf("got %v", in.sequences)
	}
}

func TestSamplesThatAreNotForUs(t *testing.T) {
	s, in := listener(t, state)
	s.declare(1, 1, writing, state)
	s.declare(1, 2, writing, Topic{Name: state.Name, Type: "unitree_hg::msg::dds_::LowState_"})
	s.declare(1, 3, writing, command)
	s.from(1, func(b *rtps.Builder) {
		b.Data(0x203, 1, tiny)
		b.Data(0x303, 1, tiny)
		b.Data(0x103, 1, pattern(DefaultSampleSize+4))
		b.InfoDst(prefixOf(9))
		b.Data(0x103, 2, tiny)
		b.InfoDst(ourPrefix)
		b.Data(0x103, 3, tiny)
	})
	var types []string
	s.p.Endpoints(func(e Endpoint) { types = append(types, string(e.Type)) })
	if !slices.Equal(in.sequences, []int64{3}) || s.p.Stats().Oversize != 1 ||
		len(types) != 2 || !strings.Contains(types[1], "_hg") {
		t.Errorf("got %v from %q, with %+v", in.sequences, types, s.p.Stats())
	}
}

func TestFragments(t *testing.T) {
	s, in := listener(t, heights)
	s.declare(1, 1, writing, heights)
	s.declare(1, 2, writing, heights)
	payload := pattern(250)
	send := func(writer rtps.Entity, sequence int64, first, count, sampleSize int) {
		f := rtps.Fragments{First: first, Count: count, Size: 100, SampleSize: sampleSize}
		s.from(1, func(b *rtps.Builder) { b.DataFrag(writer, sequence, f, payload) })
	}
	send(0x103, 1, 1, 2, 250) // abandoned for the next
	send(0x103, 2, 3, 1, 250)
	send(0x103, 2, 3, 1, 250)
	send(0x103, 1, 3, 1, 250) // too late
	send(0x203, 7, 1, 1, 250) // another writer must wait
	send(0x103, 2, 1, 2, 200) // contradicts the size
	send(0x103, 2, 1, 2, 250)
	send(0x103, 3, 1, 1, heights.MaxSize+1)
	send(0x103, 4, 1, 1, 250)
	s.now += fragmentTimeout
	send(0x203, 8, 1, 3, 250)
	if !slices.Equal(in.sequences, []int64{2, 8}) || !bytes.Equal(in.payloads[0], payload) ||
		s.p.Stats().Oversize != 1 {
		t.Errorf("got %v, with %+v", in.sequences, s.p.Stats())
	}
}

func TestAGoodbyeThatOvertakesItsRecord(t *testing.T) {
	s, _ := listener(t, state)
	goodbye := func(b *rtps.Builder) {
		b.Goodbye(rtps.WritersWriter, 2, recordOf(1, 1, writing, state).GUID)
		b.Heartbeat(rtps.WritersWriter, 1, 2, 1, false)
	}
	s.from(1, goodbye)
	s.declare(1, 1, writing, state)
	if ack := s.lastAck(); !ack.Has(2) {
		t.Errorf("the goodbye was not asked for again: %+v", ack)
	}
	s.from(1, goodbye)
	if s.p.Stats().Endpoints != 0 || s.lastAck().Base != 3 {
		t.Errorf("%+v, having acknowledged %+v", s.p.Stats(), s.lastAck())
	}
}

func TestARecordInFragmentsIsAskedForInFull(t *testing.T) {
	s, _ := listener(t, state)
	record := recordOf(1, 1, writing, state)
	record.UserData = pattern(3000)
	var whole rtps.Builder
	whole.Record(rtps.WritersWriter, 1, record)
	const dataHeader = 24
	payload := whole.Datagram()[dataHeader:]
	send := func(count int) {
		f := rtps.Fragments{First: 1, Count: count, Size: fragmentSize, SampleSize: len(payload)}
		s.from(1, func(b *rtps.Builder) { b.DataFrag(rtps.WritersWriter, 1, f, payload) })
	}
	send(1)
	s.sent = nil
	s.p.Advance(firstRetry)
	// Sequence 1, and a set of three from fragment 1.
	wanted := must.Get(hex.DecodeString("12012000000003c7000003c2" + "0000000001000000" + "0100000003000000000000e0"))
	if !bytes.Contains(bytes.Join(s.sent, nil), wanted) {
		t.Errorf("sent %x", s.sent)
	}
	send(3)
	if s.p.Stats().Endpoints != 1 {
		t.Errorf("%+v", s.p.Stats())
	}
}

func TestARecordThatNeverComesIsNotAskedForWithoutPause(t *testing.T) {
	s, _ := listener(t, state)
	s.sent = nil
	for range 100 {
		s.from(1, func(b *rtps.Builder) { b.Heartbeat(rtps.WritersWriter, 1, 1, 1, false) })
	}
	if len(s.sent) != 1 {
		t.Errorf("sent %d datagrams", len(s.sent))
	}
}

func TestNothingIsSentOffTheSubnet(t *testing.T) {
	p := New(Config{})
	w := p.NewWriter(command)
	s := play(t, p)
	elsewhere, local := netip.MustParseAddrPort("10.0.0.1:7410"), netip.MustParseAddrPort("127.0.0.1:53")
	s.hello(2, elsewhere, local)
	s.hello(1, elsewhere, local, robot)
	record := recordOf(1, 1, reading, command)
	record.Data.Add(elsewhere)
	s.from(1, func(b *rtps.Builder) { b.Record(rtps.ReadersWriter, 1, record) })
	s.declare(1, 2, reading, command)
	greeting := len(s.to)
	if err := w.Write(tiny); err != nil || len(s.to) != greeting+1 {
		t.Errorf("two readers at one address got %d datagrams: %v", len(s.to)-greeting, err)
	}
	if to := slices.Compact(s.to); len(to) != 1 || to[0] != robot || p.Stats().Unreachable != elsewhere.Addr() {
		t.Errorf("sent to %v, with %+v", to, p.Stats())
	}
}

func TestFullTablesKeepWhatTheyHave(t *testing.T) {
	s, in := listener(t, state)
	for key := 1; key <= MaxEndpoints+3; key++ {
		s.declare(1, key, writing, state)
	}
	for who := 2; who <= MaxPeers+2; who++ {
		s.hello(who, robot)
	}
	s.sample(1, tiny)
	full := Stats{Peers: MaxPeers, Endpoints: MaxEndpoints, Overflows: 5}
	if stats := s.p.Stats(); stats != full || len(in.payloads) != 1 {
		t.Errorf("got %d samples, with %+v", len(in.payloads), stats)
	}
	s.now = 15 * time.Second
	s.sample(2, tiny) // renews the lease
	s.p.Advance(21 * time.Second)
	if stats := s.p.Stats(); stats.Peers != 1 {
		t.Errorf("after the silent ones' lease: %+v", stats)
	}
}

func TestBadSettings(t *testing.T) {
	long := strings.Repeat("x", MaxName+1)
	for want, c := range map[string]struct {
		config Config
		topics []Topic
	}{
		"from 0 to 232":       {config: Config{Domain: 233}},
		"user data":           {config: Config{UserData: long}},
		"1 to 255 bytes":      {topics: []Topic{{Name: long, Type: "T"}}},
		"the limit is 209715": {topics: []Topic{{Name: "t", Type: "T", MaxSize: 1 << 30}}},
		"opened twice":        {topics: []Topic{state, state}},
	} {
		p := New(c.config)
		for _, topic := range c.topics {
			p.NewReader(topic, nil)
		}
		w := p.NewWriter(command)
		if err := p.Join(new(script)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !errors.Is(w.Write(tiny), ErrNotJoined) || !errors.Is(w.Write(nil), ErrSampleSize) {
			t.Error("a write was accepted")
		}
		p.Close()
	}
}

func FuzzParticipant(f *testing.F) {
	var b rtps.Builder
	b.Begin(prefixOf(1))
	b.Record(rtps.ReadersWriter, 1, recordOf(1, 1, reading, command))
	b.DataFrag(0x103, 1, rtps.Fragments{First: 1, Count: 2, Size: 64, SampleSize: 100}, pattern(100))
	b.DataFrag(rtps.WritersWriter, 2, rtps.Fragments{First: 1, Count: 1, Size: 64, SampleSize: 100}, pattern(100))
	b.Data(0x203, 1, tiny)
	b.Record(rtps.WritersWriter, 2, recordOf(1, 2, writing, state))
	b.Gap(rtps.WritersWriter, 4, 6)
	b.Heartbeat(rtps.WritersWriter, 1, 7, 1, false)
	b.AckNack(rtps.WritersReader, rtps.WritersWriter, &rtps.Set{Base: 2}, 1, true)
	b.Goodbye(rtps.WritersWriter, 3, recordOf(1, 1, writing, state).GUID)
	f.Add(b.Datagram())
	b = rtps.Builder{}
	b.Begin(prefixOf(1))
	b.Goodbye(rtps.ParticipantWriter, 2, GUID{Prefix: prefixOf(1)})
	f.Add(b.Datagram())
	f.Fuzz(func(t *testing.T, datagram []byte) {
		p := New(Config{})
		p.NewReader(state, func(Sample) {})
		w := p.NewWriter(command)
		s := play(t, p)
		s.hello(1, robot)
		s.declare(1, 1, writing, state)
		p.Receive(datagram, 0)
		p.Advance(time.Second)
		p.Endpoints(func(Endpoint) {})
		if err := w.Write(tiny); err != nil || w.Matched() > MaxEndpoints {
			t.Fatal(err)
		}
		for i, sent := range s.sent {
			parser := rtps.Parse(sent)
			for parser.Next(new(rtps.Submessage)) {
			}
			ours := networkSubnet.Contains(s.to[i].Addr()) || s.to[i] == discoveryGroup(0)
			if parser.Err() != nil || len(sent) > maxDatagram || !ours {
				t.Fatalf("sent %x to %v", sent, s.to[i])
			}
		}
		p.Advance(maxLease + time.Second)
		if stats := p.Stats(); stats.Peers+stats.Endpoints > 0 {
			t.Fatalf("left after every lease: %+v", stats)
		}
	})
}
