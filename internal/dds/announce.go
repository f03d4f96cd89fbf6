package dds

import (
	"cmp"
	"net/netip"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// A participant's record never changes, so it and the goodbye have fixed sequence numbers.
const (
	helloSequence   = 1
	goodbyeSequence = 2
)

// recordOverhead is the most that a record takes beside its texts, with a gap before it and a heartbeat after.
const recordOverhead = 232

func (p *Participant) announceSelf(to ...netip.AddrPort) {
	record := rtps.Record{GUID: p.GUID(), Lease: ourLease, UserData: p.userData}
	record.Discovery.Add(cmp.Or(p.link.Urgent, p.link.Address))
	record.Data.Add(p.link.Address)
	p.out.Begin(p.link.Prefix)
	p.out.Record(rtps.ParticipantWriter, helloSequence, &record)
	for _, address := range to {
		_ = p.send(address)
	}
}

func (p *Participant) sayGoodbye() {
	p.out.Begin(p.link.Prefix)
	p.out.Goodbye(rtps.ParticipantWriter, goodbyeSequence, p.GUID())
	// By the way that samples went too, so that it cannot overtake the last of them.
	for i := range p.peers {
		_ = p.send(p.peers[i].data)
	}
	for _, address := range p.link.Everyone {
		_ = p.send(address)
	}
}

// catchUp sends a peer what it has not acknowledged, and asks for what we lack.
func (p *Participant) catchUp(to *peer) {
	to.retryWait = min(max(2*to.retryWait, firstRetry), announcePeriod)
	to.nextRetry = p.now + to.retryWait
	if to.acked[writing] < 0 || to.acked[reading] < 0 { // it may not have heard of us at all
		p.announceSelf(to.discovery)
	}
	for r := range role(len(roles)) {
		if to.acked[r] < p.catalogs[r].last {
			p.sendRecords(to, r)
		}
	}
	for r := range role(len(roles)) {
		if !to.theirs[r].complete() {
			p.acknowledge(to, r)
		}
	}
}

// hurry brings a peer's next catchUp forward.
func (p *Participant) hurry(other *peer) {
	other.retryWait = 0
	other.nextRetry = min(other.nextRetry, p.now+firstRetry)
}

// sendRecords sends the records of one role that a peer lacks, and a heartbeat for it to answer.
func (p *Participant) sendRecords(to *peer, r role) {
	writer := roles[r].recordWriter
	next := max(to.acked[r], 0) + 1
	p.begin(to.prefix)
	for _, l := range p.catalogs[r].locals {
		if l.sequence < next {
			continue
		}
		size := recordOverhead + len(l.topic.Name) + len(l.topic.Type) + len(l.topic.UserData)
		if len(p.out.Datagram())+size > maxDatagram {
			_ = p.send(to.discovery)
			p.begin(to.prefix)
		}
		if l.sequence > next {
			p.out.Gap(writer, next, l.sequence)
		}
		next = l.sequence + 1
		if l.hidden {
			p.out.Goodbye(writer, l.sequence, l.GUID())
			continue
		}
		record := l.record
		record.GUID = l.GUID()
		if l.topic.Urgent && p.link.Urgent.IsValid() {
			record.Data.Add(p.link.Urgent)
		}
		p.out.Record(writer, l.sequence, &record)
	}
	p.out.Heartbeat(writer, 1, p.catalogs[r].last, p.nextCount(), false)
	_ = p.send(to.discovery)
}

// receiveAck notes how many of our records a peer has. That can fall: a peer whose lease on us ran out starts anew.
func (p *Participant) receiveAck(from *peer, r role, m *rtps.Submessage) {
	before := from.acked[r]
	last := p.catalogs[r].last
	from.acked[r] = min(m.Set.Base-1, last)
	if !m.Final && m.Set.Empty() && m.Set.Base <= 1 { // it has had no heartbeat
		from.acked[r] = -1
	}
	if from.acked[r] != before {
		p.hurry(from)
	}
	if r == writing && before < last && from.acked[r] == last {
		p.sendLatched(from)
	}
}
