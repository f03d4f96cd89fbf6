package unitreedds

import (
	"net/netip"
	"time"

	"github.com/trotrt/trot/internal/dds"
)

// discoveryPort is the first that DDS uses for unicast in domain 0. On a cable, any would do.
const discoveryPort = 7410

// cable is a dds.Transport on one end of a port.Ethernet, where every datagram goes to the other end.
// Its owner passes on what arrives, and calls advance.
type cable struct {
	// address is this end's. opened tells the participant from those that were here before.
	address netip.Addr
	opened  time.Duration
	send    func([]byte) error

	participant *dds.Participant
	nextAdvance time.Duration
}

// Open implements dds.Transport.
func (c *cable) Open(p *dds.Participant, _ int) (dds.Link, error) {
	c.participant = p
	at := netip.AddrPortFrom(c.address, discoveryPort)
	link := dds.Link{
		Address: at, Subnet: netip.PrefixFrom(c.address, 24).Masked(), Everyone: []netip.AddrPort{at},
		Send:  func(_ netip.AddrPort, datagram []byte) error { return c.send(datagram) },
		Start: func() {}, Stop: func() {},
	}
	copy(link.Prefix[:], c.address.AsSlice())
	le.PutUint64(link.Prefix[4:], uint64(c.opened))
	return link, nil
}

func (c *cable) advance(now time.Duration) {
	if now >= c.nextAdvance {
		c.nextAdvance = now + dds.AdvancePeriod
		c.participant.Advance(now)
	}
}
