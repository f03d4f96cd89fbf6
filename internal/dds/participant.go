package dds

import (
	"errors"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"github.com/trotrt/trot/internal/dds/rtps"
)

// GUID names a participant, a reader or a writer on the whole network.
type GUID = rtps.GUID

// ErrNotJoined comes from a write before Join or after Close.
var ErrNotJoined = errors.New("the DDS participant is not on a network")

// Config describes a Participant.
type Config struct {
	Domain   int    // 0 to MaxDomain. Participants meet only within one
	UserData string // goes into the participant's record
}

// Topic describes a reader or a writer. Two match if their Name and Type are the same.
type Topic struct {
	Name, Type string
	UserData   string // goes into the endpoint's record
	MaxSize    int    // the largest payload that a reader takes; zero means DefaultSampleSize
	// Urgent gives a reader's samples, and discovery, a socket apart, where no flood on other topics holds them up.
	Urgent bool
}

// Transport is a network that participants can join: an Interface or a *Network.
type Transport interface {
	// Open makes a place for p, whose Receive and Advance it calls, from one goroutine, once Link.Start is called.
	Open(p *Participant, domain int) (Link, error)
}

// Link is a participant's place on a network.
type Link struct {
	Prefix   rtps.Prefix      // must be new for each start, or peers ignore us until the old lease ends
	Address  netip.AddrPort   // where others reach us
	Urgent   netip.AddrPort   // where discovery and urgent samples reach us, if that is apart
	Subnet   netip.Prefix     // nothing but announcements is sent outside it
	Everyone []netip.AddrPort // where announcements go
	// Send must not wait, keep the datagram, or call the participant.
	Send        func(to netip.AddrPort, datagram []byte) error
	Start, Stop func()
}

// Stats counts what a participant knows now, and what it has had to drop since it joined.
type Stats struct {
	Peers, Endpoints int
	Malformed        int        // datagrams and records
	Overflows        int        // announcements and records that found their table full
	Oversize         int        // samples and fragments beyond the reader's MaxSize
	SendErrors       int        // datagrams that the system refused
	Unreachable      netip.Addr // of the last participant that was heard, but has no address on our subnet
}

// Participant is one member of a DDS domain. Set it up from one goroutine. After Join, any goroutine may use it.
type Participant struct {
	config   Config
	userData []byte
	latched  []*Writer

	mu           sync.Mutex
	link         Link
	joined       bool
	now          time.Duration
	nextAnnounce time.Duration
	count        uint32 // rises with each heartbeat and acknowledgement
	out          rtps.Builder
	catalogs     [2]catalog // our own records, by role
	peers        []peer
	endpoints    []endpoint
	served       []netip.AddrPort // room for a write to list where it has gone
	records      assembly
	early        earlyQueue
	stats        Stats
}

// New returns a participant that has no endpoints, and is on no network.
func New(config Config) *Participant {
	return &Participant{
		config:    config,
		userData:  []byte(config.UserData),
		out:       rtps.NewBuilder(maxDatagram),
		peers:     make([]peer, 0, MaxPeers),
		endpoints: make([]endpoint, 0, MaxEndpoints),
		served:    make([]netip.AddrPort, 0, MaxEndpoints),
		records:   newAssembly(maxRecordSize),
	}
}

// Join puts the participant on a network, once. Make every reader and writer first.
func (p *Participant) Join(transport Transport) error {
	if err := p.check(); err != nil {
		return err
	}
	link, err := transport.Open(p, p.config.Domain)
	if err != nil {
		return err
	}
	p.mu.Lock()
	p.link = link
	p.joined = true
	p.mu.Unlock()
	link.Start()
	return nil
}

func (p *Participant) check() error {
	if p.link.Send != nil {
		return errors.New("a DDS participant can join only once")
	}
	if p.config.Domain < 0 || p.config.Domain > MaxDomain {
		return fmt.Errorf("the DDS domain is %d; it must be from 0 to %d", p.config.Domain, MaxDomain)
	}
	if len(p.config.UserData) > MaxName {
		return fmt.Errorf("the DDS participant has %d bytes of user data; the limit is %d",
			len(p.config.UserData), MaxName)
	}
	for i := range p.catalogs {
		if err := p.catalogs[i].check(); err != nil {
			return err
		}
	}
	return nil
}

// Close says goodbye and leaves the network. No reader's function runs after it, and none may call it.
func (p *Participant) Close() {
	p.mu.Lock()
	joined := p.joined
	if joined {
		p.sayGoodbye()
	}
	p.joined = false
	p.peers = p.peers[:0]
	p.endpoints = p.endpoints[:0]
	p.mu.Unlock()
	if joined {
		p.link.Stop()
	}
}

// GUID is the participant's name, once it has joined.
func (p *Participant) GUID() GUID { return GUID{Prefix: p.link.Prefix, Entity: rtps.ParticipantEntity} }

// Address is where others reach the participant, once it has joined.
func (p *Participant) Address() netip.AddrPort { return p.link.Address }

// Stats returns the counts so far.
func (p *Participant) Stats() Stats {
	p.mu.Lock()
	defer p.mu.Unlock()
	stats := p.stats
	stats.Peers = len(p.peers)
	stats.Endpoints = len(p.endpoints)
	return stats
}

// Advance does what has fallen due: announcements, repeats, and the end of leases. It is for transports.
func (p *Participant) Advance(now time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.joined {
		return
	}
	p.now = now
	p.expirePeers()
	if now >= p.nextAnnounce {
		p.nextAnnounce = now + announcePeriod
		p.announceSelf(p.link.Everyone...)
		p.sendLatched(nil)
	}
	for i := range p.peers {
		if now >= p.peers[i].nextRetry {
			p.catchUp(&p.peers[i])
		}
	}
}

// Receive acts on a datagram, which may hold anything. It is for transports.
func (p *Participant) Receive(datagram []byte, now time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.now = now
	parser := rtps.Parse(datagram)
	var m rtps.Submessage
	for p.joined && parser.Next(&m) {
		forUs := m.Destination == rtps.Prefix{} || m.Destination == p.link.Prefix
		if forUs && m.Source != p.link.Prefix {
			p.receive(&m)
		}
	}
	if parser.Err() != nil {
		p.stats.Malformed++
	}
}

func (p *Participant) receive(m *rtps.Submessage) {
	if m.Writer == rtps.AnyEntity { // not a kind that we act on
		return
	}
	from := p.peer(m.Source)
	if from != nil {
		from.heard = p.now
	}
	switch {
	case !m.Writer.Builtin():
		p.receiveSample(m)
	case m.Writer == rtps.ParticipantWriter:
		p.receiveParticipant(m)
	case from != nil && m.Writer == rtps.WritersWriter:
		p.receiveDiscovery(from, writing, m)
	case from != nil && m.Writer == rtps.ReadersWriter:
		p.receiveDiscovery(from, reading, m)
	}
}

// begin starts a datagram for one participant.
func (p *Participant) begin(to rtps.Prefix) {
	p.out.Begin(p.link.Prefix)
	p.out.InfoDst(to)
}

// send sends the datagram that has been built. Discovery ignores its error, since all that it sends is repeated.
func (p *Participant) send(to netip.AddrPort) error {
	err := p.link.Send(to, p.out.Datagram())
	if err != nil {
		p.stats.SendErrors++
	}
	return err
}

func (p *Participant) nextCount() uint32 {
	p.count++
	return p.count
}
