package dds

import (
	"net/netip"
	"slices"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// Endpoint is another participant's reader or writer, on a topic whose name one of ours has.
// Type and UserData are the first 128 bytes of what it sent, and may hold anything.
type Endpoint struct {
	GUID     GUID
	Address  netip.AddrPort // where its participant takes samples
	Writer   bool           // or else a reader
	Topic    string
	Type     []byte
	UserData []byte
	Reliable bool
}

// Endpoints shows visit each one that is known. visit must not keep the slices, or call the participant.
func (p *Participant) Endpoints(visit func(Endpoint)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.endpoints {
		visit(p.describe(&p.endpoints[i]))
	}
}

// endpoint is an Endpoint as the table holds it.
type endpoint struct {
	guid               GUID
	role               role
	record             int64 // the sequence number of its latest record
	topic              string
	typeName, userData text
	reliable           bool
	address            netip.AddrPort // only if it has one of its own

	match *local  // our endpoint of the other role with its topic and type, if there is one
	order ordered // of a writer's samples
}

// text keeps the start of a peer's string, with no allocation.
type text struct {
	bytes [keptText]byte
	n     int
}

func (t *text) set(b []byte) { t.n = copy(t.bytes[:], b) }
func (t *text) get() []byte  { return t.bytes[:t.n] }

func (p *Participant) describe(e *endpoint) Endpoint {
	return Endpoint{
		GUID: e.guid, Address: p.addressOf(e), Writer: e.role == writing,
		Topic: e.topic, Type: e.typeName.get(), UserData: e.userData.get(), Reliable: e.reliable,
	}
}

func (p *Participant) addressOf(e *endpoint) netip.AddrPort {
	if e.address.IsValid() {
		return e.address
	}
	return p.peer(e.guid.Prefix).data
}

func (p *Participant) endpoint(guid GUID) *endpoint {
	for i := range p.endpoints {
		if p.endpoints[i].guid == guid {
			return &p.endpoints[i]
		}
	}
	return nil
}

// receiveDiscovery acts on a submessage about the records of writers, or those of readers.
func (p *Participant) receiveDiscovery(from *peer, r role, m *rtps.Submessage) {
	theirs := &from.theirs[r]
	switch m.Kind {
	case rtps.AckNack:
		p.receiveAck(from, r, m)
	case rtps.Gap:
		theirs.addGap(m)
	case rtps.Heartbeat:
		theirs.last = m.Last
		theirs.skipTo(m.Sequence)
		needed := !m.Final || !theirs.complete()
		if needed && !theirs.justAnswered(p.now) {
			p.acknowledge(from, r)
		}
	case rtps.Data, rtps.DataFrag:
		if theirs.wants(m.Sequence) {
			p.receiveRecord(from, r, m)
		}
	}
}

// acknowledge asks for the records that are missing, or for a heartbeat if none has said which exist.
func (p *Participant) acknowledge(to *peer, r role) {
	theirs := &to.theirs[r]
	theirs.answeredBase = theirs.seen.Base
	theirs.answeredLast = theirs.last
	theirs.answeredAt = p.now

	missing := theirs.missing()
	p.begin(to.prefix)
	p.out.AckNack(roles[r].recordReader, roles[r].recordWriter, &missing, p.nextCount(), theirs.last >= 0)
	if theirs.wants(theirs.partial) { // asked for a whole record, Cyclone sends only its first fragment
		p.out.NackFrag(roles[r].recordReader, roles[r].recordWriter, theirs.partial, theirs.fragments, p.nextCount())
	}
	_ = p.send(to.discovery)
}

func (p *Participant) receiveRecord(from *peer, r role, m *rtps.Submessage) {
	theirs := &from.theirs[r]
	if m.Gone {
		gone := GUID{Prefix: m.Source, Entity: m.Key.Entity}
		p.endpoints = slices.DeleteFunc(p.endpoints, func(e endpoint) bool {
			return e.guid == gone && e.record < m.Sequence
		})
		// A record still on its way could bring the endpoint back, so a goodbye counts only in its turn.
		if m.Sequence == theirs.seen.Base {
			theirs.add(m.Sequence)
		}
		return
	}

	var record rtps.Record
	whole, valid := p.readRecord(m, &record)
	if whole {
		theirs.add(m.Sequence)
	} else if !theirs.wants(theirs.partial) {
		theirs.partial = m.Sequence
		theirs.fragments = m.Fragments.Total()
		p.hurry(from)
	}
	if valid {
		p.addEndpoint(from, r, m.Sequence, &record)
	}
}

func (p *Participant) addEndpoint(from *peer, r role, sequence int64, record *rtps.Record) {
	topic, ours := p.topicNamed(record.Topic)
	if !ours {
		return
	}
	e := p.endpoint(record.GUID)
	if e == nil {
		if len(p.endpoints) == MaxEndpoints {
			p.stats.Overflows++
			return
		}
		p.endpoints = append(p.endpoints, endpoint{guid: record.GUID})
		e = &p.endpoints[len(p.endpoints)-1]
	}
	if sequence < e.record {
		return
	}

	e.role = r
	e.record = sequence
	e.topic = topic
	e.typeName.set(record.Type)
	e.userData.set(record.UserData)
	e.reliable = record.IsReliable(roles[r].recordWriter)
	e.address = p.choose(&record.Data)
	e.match = p.catalogs[r.other()].match(record)
	if e.match == nil {
		return
	}
	if r == writing {
		p.deliverEarly(e.guid)
	} else {
		p.sendLatched(from)
	}
}

func (p *Participant) topicNamed(name []byte) (topic string, ours bool) {
	for i := range p.catalogs {
		for _, l := range p.catalogs[i].locals {
			if l.topic.Name == string(name) {
				return l.topic.Name, true
			}
		}
	}
	return "", false
}
