package rtps

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/motor/bus/bustest"
	"github.com/trotrt/trot/internal/must"
)

type fields = map[string]any

type vector struct {
	Name        string
	Hex         bustest.Hex
	Submessages []fields
}

func vectors(t *testing.T, list string) []vector {
	return bustest.Vectors[vector](t, "rtps.json", list)
}

func TestVectorsParse(t *testing.T) {
	for _, v := range append(vectors(t, "received"), vectors(t, "sent")...) {
		var all []fields
		parser := Parse(v.Hex)
		for m := new(Submessage); parser.Next(m); {
			all = append(all, describe(t, v.Hex, m))
		}
		var got []fields
		err := json.Unmarshal(must.Get(json.Marshal(all)), &got)
		if err != nil || parser.Err() != nil || !reflect.DeepEqual(got, v.Submessages) {
			t.Errorf("%s: %v\n got %v\nwant %v", v.Name, parser.Err(), got, v.Submessages)
		}
	}
}

// describe puts a submessage in the vectors' terms.
func describe(t *testing.T, datagram []byte, m *Submessage) fields {
	writer := GUID{m.Source, m.Writer}.String()
	switch m.Kind {
	case InfoTS:
		return fields{"kind": "INFO_TS"}
	case InfoSrc:
		return fields{"kind": "INFO_SRC", "prefix": hex.EncodeToString(m.Source[:])}
	case InfoDst:
		return fields{"kind": "INFO_DST", "prefix": hex.EncodeToString(m.Destination[:])}
	case Heartbeat:
		return fields{"kind": "HEARTBEAT", "writer": writer, "first": m.Sequence, "last": m.Last,
			"count": m.Count, "final": m.Final}
	case AckNack:
		return fields{"kind": "ACKNACK", "reader": GUID{m.Source, m.Reader}.String(), "count": m.Count,
			"writer_entity": fmt.Sprintf("%08x", m.Writer), "base": m.Set.Base, "missing": members(m.Set.Base, &m.Set)}
	case Gap:
		return fields{"kind": "GAP", "writer": writer, "never_coming": members(m.Sequence, &m.Set)}
	case Data, DataFrag:
		return describeData(t, datagram, m, fields{"kind": "DATA", "writer": writer, "sequence": m.Sequence})
	case 0x13:
		return fields{"kind": "HEARTBEAT_FRAG"}
	}
	return fields{"kind": fmt.Sprintf("unknown %02x", m.Kind)}
}

func describeData(t *testing.T, datagram []byte, m *Submessage, f fields) fields {
	if m.Kind == DataFrag {
		f["kind"], f["first_fragment"], f["fragments"] = "DATA_FRAG", m.Fragments.First, m.Fragments.Count
		f["fragment_size"], f["sample_size"] = m.Fragments.Size, m.Fragments.SampleSize
	}
	if m.Gone {
		f["gone"], f["flags"] = m.Key.String(), m.Flags
		return f
	}
	if !m.Writer.Builtin() {
		f["payload_at"], f["payload_size"] = bytes.Index(datagram, m.Payload), len(m.Payload)
		return f
	}
	var r Record
	if err := r.Read(m.Payload); err != nil {
		t.Error(err)
	}
	if m.Writer == ParticipantWriter {
		f["participant"], f["lease_s"] = r.GUID.String(), r.Lease.Seconds()
		f["discovery"], f["data"] = r.Discovery.All(), r.Data.All()
		return f
	}
	f["endpoint"], f["topic"], f["type"] = r.GUID.String(), string(r.Topic), string(r.Type)
	f["reliable"], f["reliability_stated"] = r.IsReliable(m.Writer), r.Reliability != 0
	f["has_type_information"] = hasParameter(m.Payload, 0x75)
	return f
}

func hasParameter(payload []byte, wanted uint16) bool {
	list := cdr.DecodeParameters(payload)
	for {
		id, _, more := nextParameter(&list)
		if !more || id == wanted {
			return more
		}
	}
}

// members lists a set, after the numbers from start up to its base.
func members(start int64, s *Set) []int64 {
	list := []int64{}
	for n := start; n < s.Base+SetSize; n++ {
		if n < s.Base || s.Has(n) {
			list = append(list, n)
		}
	}
	return list
}

// What TestVectorsParse shows to be in a datagram is enough to build its very bytes.
func TestVectorsBuild(t *testing.T) {
	for _, v := range vectors(t, "sent") {
		b := NewBuilder(0)
		b.Begin(Prefix(v.Hex[8:]))
		parser := Parse(v.Hex)
		for m := new(Submessage); parser.Next(m); {
			var r Record
			switch {
			case m.Kind == InfoDst:
				b.InfoDst(m.Destination)
			case m.Kind == Heartbeat:
				b.Heartbeat(m.Writer, m.Sequence, m.Last, m.Count, m.Final)
			case m.Kind == AckNack:
				b.AckNack(m.Reader, m.Writer, &m.Set, m.Count, m.Final)
			case m.Gone:
				b.Goodbye(m.Writer, m.Sequence, m.Key)
			case r.Read(m.Payload) == nil:
				b.Record(m.Writer, m.Sequence, &r)
			default:
				b.Data(m.Writer, m.Sequence, m.Payload)
			}
		}
		if !bytes.Equal(b.Datagram(), v.Hex) {
			t.Errorf("%s:\n got %x\nwant %x", v.Name, b.Datagram(), v.Hex)
		}
	}
}
