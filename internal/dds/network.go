package dds

import (
	"encoding/binary"
	"errors"
	"math"
	"net/netip"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds/rtps"
)

const (
	// NetworkStep is how often a Network delivers. A datagram that is not delayed arrives at the next step.
	NetworkStep = 250 * time.Microsecond
	// maxInFlight holds a second of states and commands at 500 Hz each. A Network loses what is beyond it.
	maxInFlight = 1024
)

var networkSubnet = netip.MustParsePrefix("192.168.123.0/24")

// Network is a Transport in memory, on a virtual clock. The same calls give the same datagrams at the same times.
// It and its participants belong to the goroutine that sleeps on the clock.
type Network struct {
	// Tamper, if it is set, sees each datagram on its way to each receiver. It must not call a participant.
	Tamper func(*Datagram)

	clock    *clock.Virtual
	stations []*station
	joins    int
	inFlight []*Datagram // in the order of arrival
	spare    []*Datagram
}

// Datagram is what Network.Tamper works on.
type Datagram struct {
	From, To *Participant
	Bytes    []byte        // may be changed or cut short
	Sample   []byte        // the part of Bytes that is a user's payload; nil in discovery's datagrams
	Topic    string        // of Sample
	Delay    time.Duration // set it to make the datagram late. Others may overtake it
	Drop     bool          // set it to lose the datagram

	due    time.Duration
	buffer [maxDatagram]byte
}

type station struct {
	p           *Participant
	address     netip.AddrPort
	everyone    netip.AddrPort
	nextAdvance time.Duration
}

// NewNetwork returns an empty network that runs as time passes on c.
func NewNetwork(c *clock.Virtual) *Network {
	n := &Network{clock: c, inFlight: make([]*Datagram, 0, maxInFlight)}
	datagrams := make([]Datagram, maxInFlight)
	for i := range datagrams {
		n.spare = append(n.spare, &datagrams[i])
	}
	c.Every(NetworkStep, n.step)
	return n
}

// Open implements Transport.
func (n *Network) Open(p *Participant, domain int) (Link, error) {
	const firstPort = 1024
	if firstPort+n.joins > math.MaxUint16 {
		return Link{}, errors.New("the simulated network has run out of ports")
	}
	s := &station{p: p, everyone: discoveryGroup(domain)}
	s.address = netip.AddrPortFrom(networkSubnet.Addr().Next(), uint16(firstPort+n.joins))
	n.joins++
	link := Link{Address: s.address, Subnet: networkSubnet, Everyone: []netip.AddrPort{s.everyone}}
	binary.BigEndian.PutUint32(link.Prefix[8:], uint32(n.joins))
	link.Send = func(to netip.AddrPort, datagram []byte) error {
		for _, other := range n.stations {
			if other != s && (to == other.address || to == other.everyone) {
				n.post(p, other.p, datagram)
			}
		}
		return nil
	}
	link.Start = func() { n.stations = append(n.stations, s) }
	link.Stop = func() { n.stations = slices.DeleteFunc(n.stations, func(other *station) bool { return other == s }) }
	return link, nil
}

func (n *Network) post(from, to *Participant, datagram []byte) {
	if len(n.spare) == 0 {
		return
	}
	d := n.spare[len(n.spare)-1]
	d.From, d.To = from, to
	d.Delay = 0
	d.Drop = false
	d.Bytes = append(d.buffer[:0], datagram...)
	if n.Tamper != nil {
		d.findSample()
		n.Tamper(d)
	}
	if d.Drop {
		return
	}
	n.spare = n.spare[:len(n.spare)-1]
	d.due = n.clock.Now() + max(d.Delay, 1) // never within the step that sent it
	at := len(n.inFlight)
	for at > 0 && n.inFlight[at-1].due > d.due {
		at--
	}
	n.inFlight = slices.Insert(n.inFlight, at, d)
}

func (d *Datagram) findSample() {
	d.Sample, d.Topic = nil, ""
	parser := rtps.Parse(d.Bytes)
	var m rtps.Submessage
	for parser.Next(&m) {
		for _, w := range d.From.catalogs[writing].locals {
			if m.Payload != nil && m.Writer == w.record.GUID.Entity {
				d.Sample, d.Topic = m.Payload, w.topic.Name
			}
		}
	}
}

func (n *Network) step(now time.Duration) {
	for len(n.inFlight) > 0 && n.inFlight[0].due <= now {
		d := n.inFlight[0]
		n.inFlight = slices.Delete(n.inFlight, 0, 1)
		d.To.Receive(d.Bytes, now)
		n.spare = append(n.spare, d)
	}
	for _, s := range n.stations {
		if now >= s.nextAdvance {
			s.nextAdvance = now + AdvancePeriod
			s.p.Advance(now)
		}
	}
}
