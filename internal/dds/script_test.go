package dds

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// script is a Transport through which a test plays the other participants, datagram by datagram.
type script struct {
	p    *Participant
	now  time.Duration
	sent [][]byte
	to   []netip.AddrPort
	mute bool // keeps nothing, and so does not allocate
	b    rtps.Builder
}

var (
	ourPrefix = rtps.Prefix{0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10} // as in the vectors
	robot     = netip.MustParseAddrPort("192.168.123.161:7411")
)

func play(t testing.TB, p *Participant) *script {
	s := &script{p: p, b: rtps.NewBuilder(1 << 16)}
	join(t, p, s)
	return s
}

func join(t testing.TB, p *Participant, transport Transport) {
	t.Helper()
	if err := p.Join(transport); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
}

func (s *script) Open(_ *Participant, domain int) (Link, error) {
	return Link{
		Prefix: ourPrefix, Address: netip.MustParseAddrPort("192.168.123.99:34141"), Subnet: networkSubnet,
		Everyone: []netip.AddrPort{discoveryGroup(domain)}, Start: func() {}, Stop: func() {},
		Send: func(to netip.AddrPort, datagram []byte) error {
			if !s.mute {
				s.sent, s.to = append(s.sent, bytes.Clone(datagram)), append(s.to, to)
			}
			return nil
		},
	}, nil
}

func prefixOf(who int) rtps.Prefix { return rtps.Prefix{1, byte(who), byte(who >> 8)} }

// from delivers a datagram of participant who.
func (s *script) from(who int, build func(*rtps.Builder)) {
	s.b.Begin(prefixOf(who))
	build(&s.b)
	s.p.Receive(s.b.Datagram(), s.now)
}

func (s *script) hello(who int, addresses ...netip.AddrPort) {
	r := rtps.Record{GUID: GUID{Prefix: prefixOf(who), Entity: rtps.ParticipantEntity}, Lease: 20 * time.Second}
	for _, address := range addresses {
		r.Discovery.Add(address)
		r.Data.Add(address)
	}
	s.from(who, func(b *rtps.Builder) { b.Record(rtps.ParticipantWriter, 1, &r) })
}

// recordOf describes endpoint number key of participant who.
func recordOf(who, key int, r role, topic Topic) *rtps.Record {
	guid := GUID{Prefix: prefixOf(who), Entity: rtps.Entity(key)<<8 | roles[r].kind}
	return &rtps.Record{GUID: guid, Topic: []byte(topic.Name), Type: []byte(topic.Type)}
}

// declare announces an endpoint whose key is its record's sequence number.
func (s *script) declare(who, key int, r role, topic Topic) {
	s.from(who, func(b *rtps.Builder) { b.Record(roles[r].recordWriter, int64(key), recordOf(who, key, r, topic)) })
}

// sample delivers one from the first writer of participant 1.
func (s *script) sample(sequence int64, payload []byte) {
	s.from(1, func(b *rtps.Builder) { b.Data(0x103, sequence, payload) })
}

// lastAck is our latest acknowledgement of writers' records.
func (s *script) lastAck() (last rtps.Set) {
	for _, datagram := range s.sent {
		parser := rtps.Parse(datagram)
		for m := new(rtps.Submessage); parser.Next(m); {
			if m.Kind == rtps.AckNack && m.Writer == rtps.WritersWriter {
				last = m.Set
			}
		}
	}
	return last
}

// inbox collects what a reader gets.
type inbox struct {
	payloads  [][]byte
	sequences []int64
}

func (in *inbox) take(s Sample) {
	in.payloads, in.sequences = append(in.payloads, bytes.Clone(s.Payload)), append(in.sequences, s.Sequence)
}

var (
	state   = Topic{Name: "rt/lowstate", Type: "unitree_go::msg::dds_::LowState_"}
	command = Topic{Name: "rt/lowcmd", Type: "unitree_go::msg::dds_::LowCmd_"}
	heights = Topic{Name: "rt/utlidar/height_map_array", Type: "unitree_go::msg::dds_::HeightMap_", MaxSize: 70000}
	tiny    = []byte{0, 1, 0, 0}
)

// listener is a participant with one reader, which has heard of participant 1.
func listener(t testing.TB, topic Topic) (*script, *inbox) {
	p, in := New(Config{}), new(inbox)
	p.NewReader(topic, in.take)
	s := play(t, p)
	s.hello(1, robot)
	return s, in
}

func pattern(size int) []byte {
	payload := make([]byte, size)
	for i := range payload {
		payload[i] = byte(i % 251)
	}
	return payload
}
