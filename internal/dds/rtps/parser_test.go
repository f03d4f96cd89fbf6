package rtps

import (
	"encoding/hex"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
)

// parseOne reads a submessage that is given in hexadecimal, with spaces between its fields.
func parseOne(submessage string) (m Submessage, err error) {
	const header = "52545053 0201 0000 0102030405060708090a0b0c"
	parser := Parse(must.Get(hex.DecodeString(strings.ReplaceAll(header+submessage, " ", ""))))
	parser.Next(&m)
	return m, parser.Err()
}

const (
	ids      = " 00000000 00000103 "
	one      = " 00000000 01000000 "
	fragment = "1601 0000 0000 1c00" + ids + one
)

func TestMalformedSubmessages(t *testing.T) {
	for name, submessage := range map[string]string{
		"half a header":             "1501",
		"a length beyond the end":   "8001 0800 00000000",
		"a short prefix":            "0e01 0400 00000000",
		"an offset beyond the end":  "1505 0000 0000 ff00" + ids + one,
		"an offset into the fields": "1505 0000 0000 0800" + ids + one,
		"sequence 0":                "1505 0000 0000 1000" + ids + "00000000 00000000",
		"a negative sequence":       "1505 0000 0000 1000" + ids + "ffffffff 01000000",
		"parameters with no end":    "1507 0000 0000 1000" + ids + one + "7100 0400 00000003",
		"a heartbeat backwards":     "0701 0000" + ids + "00000000 05000000" + one + "01000000",
		"a set of 257":              "0601 0000" + ids + one + "01010000" + strings.Repeat("00000000", 10),
		"a set without its words":   "0801 0000" + ids + one + one + "40000000 00000000",
		"fragment 0":                fragment + "00000000 0100 0400 08000000 aabbccdd",
		"fragments of no size":      fragment + "01000000 0100 0000 08000000 aabbccdd",
		"a fragment past the end":   fragment + "03000000 0100 0400 08000000 aabbccdd",
		"a huge fragment number":    fragment + "ffffffff ffff ffff ffffff7f aabbccdd",
		"too few fragment bytes":    fragment + "01000000 0200 0400 08000000 aabbccdd",
	} {
		if _, err := parseOne(submessage); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestFormsThatTheVectorsLack(t *testing.T) {
	for name, submessage := range map[string]string{
		"length 0, to the end": "1505 0000 0000 1000" + ids + one + "aabb",
		"big-endian":           "1504 0016 0000 0010" + ids + "00000000 00000001 aabb",
		"further fixed fields": "1505 0000 0000 1400" + ids + one + "ffffffff aabb",
		"inline parameters":    "1507 0000 0000 1000" + ids + one + "0f80 0400 ffffffff 0100 0000 aabb",
		"a padded fragment":    fragment + "02000000 0100 0400 06000000 aabb0000",
	} {
		m, err := parseOne(submessage)
		if err != nil || m.Writer != 0x103 || m.Sequence != 1 || string(m.Payload) != "\xaa\xbb" {
			t.Errorf("%s: %v, %+v", name, err, m)
		}
	}
	m, err := parseOne("0601 0000" + ids + one + "02000000 ffffffff 01000000")
	if err != nil || !m.Set.Has(2) || m.Set.Has(3) {
		t.Errorf("a set of two bits: %v, %+v", err, m.Set)
	}
}

func FuzzParser(f *testing.F) {
	r := Record{GUID: GUID{Entity: 0x103}, Topic: []byte("t"), Type: []byte("T"), UserData: []byte("u")}
	r.Data.Add(netip.MustParseAddrPort("10.0.0.1:7"))
	b := NewBuilder(0)
	b.Begin(Prefix{1})
	b.InfoDst(Prefix{2})
	b.InfoTS(time.Unix(1, 2))
	b.Record(ParticipantWriter, 1, &r)
	b.Record(WritersWriter, 1, &r)
	b.Goodbye(ReadersWriter, 2, r.GUID)
	b.DataFrag(0x103, 1, Fragments{First: 2, Count: 1, Size: 4, SampleSize: 6}, []byte("sample"))
	b.Heartbeat(0x103, 1, 1, 1, true)
	b.AckNack(WritersReader, WritersWriter, &Set{Base: 1, bits: [8]uint32{5}}, 1, true)
	b.Gap(WritersWriter, 1, 3)
	for size := range len(b.Datagram()) + 1 {
		if size%23 == 0 || size == len(b.Datagram()) {
			f.Add(b.Datagram()[:size])
		}
	}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		parser := Parse(datagram)
		for m, count := new(Submessage), 1; parser.Next(m); count++ {
			if 4*count > len(datagram) {
				t.Fatal("the parser does not advance")
			}
			if m.Kind == DataFrag {
				f := m.Fragments
				if f.Offset() < 0 || f.Offset()+len(m.Payload) > f.SampleSize || f.First+f.Count-1 > f.Total() {
					t.Fatalf("%+v with %d bytes lies outside its sample", f, len(m.Payload))
				}
			}
			var r Record
			if r.Read(m.Payload) == nil && r.Lease < 0 {
				t.Fatalf("a lease of %v", r.Lease)
			}
		}
	})
}
