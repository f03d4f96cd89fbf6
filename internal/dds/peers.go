package dds

import (
	"net/netip"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

var localhost = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// peer is another participant.
type peer struct {
	prefix          rtps.Prefix
	discovery, data netip.AddrPort
	heard, lease    time.Duration

	theirs [2]history // which of its records we have, by role
	acked  [2]int64   // the last of our records that it has, by role; -1 until it has answered

	nextRetry, retryWait time.Duration
}

func (p *Participant) peer(prefix rtps.Prefix) *peer {
	for i := range p.peers {
		if p.peers[i].prefix == prefix {
			return &p.peers[i]
		}
	}
	return nil
}

func (p *Participant) receiveParticipant(m *rtps.Submessage) {
	if m.Kind != rtps.Data && m.Kind != rtps.DataFrag {
		return
	}
	if m.Gone {
		p.removePeer(m.Source)
		return
	}
	var record rtps.Record
	if whole, valid := p.readRecord(m, &record); !whole || !valid {
		return
	}
	discovery, data := p.choose(&record.Discovery), p.choose(&record.Data)
	if !discovery.IsValid() || !data.IsValid() {
		if all := record.Discovery.All(); len(all) > 0 {
			p.stats.Unreachable = all[0].Addr()
		}
		return
	}

	other := p.peer(m.Source)
	isNew := other == nil
	if isNew {
		if len(p.peers) == MaxPeers {
			p.stats.Overflows++
			return
		}
		p.peers = append(p.peers, peer{prefix: m.Source, heard: p.now, acked: [2]int64{-1, -1}})
		other = &p.peers[len(p.peers)-1]
		other.theirs = [2]history{newHistory(), newHistory()}
	}
	other.discovery, other.data = discovery, data
	other.lease = maxLease
	if record.Lease > 0 {
		other.lease = min(record.Lease, maxLease)
	}
	if isNew {
		p.catchUp(other)
	}
}

// readRecord reads the record that m carries or completes. One that is too large counts as whole, and not valid.
func (p *Participant) readRecord(m *rtps.Submessage, record *rtps.Record) (whole, valid bool) {
	payload := m.Payload
	if m.Kind == rtps.DataFrag {
		if !p.records.fits(m) {
			p.stats.Oversize++
			return true, false
		}
		payload = p.records.add(m, p.now)
		if payload == nil {
			return false, false
		}
	}
	// A participant speaks only for itself.
	if record.Read(payload) != nil || record.GUID.Prefix != m.Source {
		p.stats.Malformed++
		return true, false
	}
	return true, true
}

// choose picks the address that lies on our link, if there is one. Records come from anybody, and so must not be
// able to aim our datagrams at another network.
func (p *Participant) choose(locators *rtps.Locators) netip.AddrPort {
	all := locators.All()
	for _, address := range all {
		if p.link.Subnet.Contains(address.Addr()) {
			return address
		}
	}
	// Whoever is heard on loopback runs on this machine. Fast DDS listens there without saying so.
	if len(all) > 0 && p.link.Address.Addr().IsLoopback() {
		return netip.AddrPortFrom(localhost, all[0].Port())
	}
	return netip.AddrPort{}
}

func (p *Participant) expirePeers() {
	for i := len(p.peers) - 1; i >= 0; i-- {
		if p.now-p.peers[i].heard > p.peers[i].lease {
			p.removePeer(p.peers[i].prefix)
		}
	}
}

func (p *Participant) removePeer(prefix rtps.Prefix) {
	p.peers = slices.DeleteFunc(p.peers, func(other peer) bool { return other.prefix == prefix })
	p.endpoints = slices.DeleteFunc(p.endpoints, func(e endpoint) bool { return e.guid.Prefix == prefix })
}
