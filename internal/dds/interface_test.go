package dds

import (
	"bytes"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds/ddstest"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv/netns"
)

var cable = Interface{Name: netns.Cable}

// on is an interface of one of the two hosts.
type on struct {
	host netns.Host
	Interface
}

func (o on) Open(p *Participant, domain int) (link Link, err error) {
	o.host.Do(func() { link, err = o.Interface.Open(p, domain) })
	return link, err
}

func TestSamplesCrossRealSockets(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		loopback, payload := Interface{Name: "lo"}, pattern(5000)
		for name, ends := range map[string][2]Transport{
			"the cable": {cable, on{hosts.Far, cable}},
			"one host":  {cable, cable},
			"loopback":  {loopback, loopback},
		} {
			var got atomic.Bool
			w, r := pair(t, heights, ends[0], ends[1], func(s Sample) { got.Store(bytes.Equal(s.Payload, payload)) })
			ddstest.Await(t, "a match on "+name, func() bool { return w.Matched() == 1 && r.Matched() == 1 })
			if err := w.Write(payload); err != nil {
				t.Fatal(err)
			}
			ddstest.Await(t, "a sample on "+name, got.Load)
			w.p.Close()
			ddstest.Await(t, "a goodbye on "+name, func() bool { return r.Matched() == 0 })
			r.p.Close()
		}
	})
}

func TestOnlyTheNamedInterfaceIsHeard(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		p, wireless := New(Config{}), New(Config{})
		join(t, p, cable)
		join(t, wireless, Interface{Name: netns.WiFi})
		join(t, New(Config{}), on{hosts.Far, Interface{Name: netns.WiFi}})
		var far *net.UDPConn
		hosts.Far.Do(func() { far = must.Get(net.ListenUDP("udp4", nil)) })
		defer far.Close()
		// Two bad datagrams for our port by Wi-Fi, and then one by cable.
		for _, host := range []string{netns.NearWiFiAddress, netns.NearWiFiAddress, netns.NearAddress} {
			must.Get(far.WriteToUDPAddrPort(tiny, netip.AddrPortFrom(netip.MustParseAddr(host), p.Address().Port())))
		}
		ddstest.Await(t, "the datagram and the wireless peer", func() bool {
			return p.Stats().Malformed > 0 && wireless.Stats().Peers > 0
		})
		if p.Stats() != (Stats{Malformed: 1}) || wireless.Stats() != (Stats{Peers: 1}) {
			t.Errorf("on the cable %+v, and on Wi-Fi %+v", p.Stats(), wireless.Stats())
		}
	})
}

func TestSocketsDoNotAllocateEvenWithTheLinkDown(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		w, _ := pair(t, state, cable, on{hosts.Far, cable}, func(Sample) {})
		ddstest.Await(t, "a match", func() bool { return w.Matched() == 1 })
		var err error
		stream := func() {
			for range 100 {
				err = w.Write(tiny)
				time.Sleep(time.Millisecond)
			}
			time.Sleep(3 * AdvancePeriod) // reads time out
		}
		if n := ddstest.Allocations(stream); n > 0 || err != nil {
			t.Errorf("%d allocations: %v", n, err)
		}
		hosts.Near.IP("link", "set", netns.Cable, "down")
		if n := ddstest.Allocations(stream); n > 0 || w.p.Stats().SendErrors == 0 {
			t.Errorf("with the link down, %d allocations and %+v", n, w.p.Stats())
		}
	})
}

func TestAnUnusableInterfaceIsExplained(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		refused := func(i Interface, want string) {
			t.Helper()
			if err := New(Config{}).Join(i); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
		refused(Interface{Name: "eth9"}, `no network interface "eth9"; this machine has lo, wifi0, cable0`)
		toRobot := Interface{Name: netns.WiFi, Toward: robot.Addr()}
		refused(toRobot, "has 10.77.0.1/24, and so cannot reach 192.168.123.161")
		hosts.Near.IP("address", "add", "192.168.123.7/24", "dev", netns.WiFi)
		if address, err := toRobot.Address(); address.String() != "192.168.123.7/24" {
			t.Errorf("chose %v: %v", address, err)
		}
		hosts.Near.IP("address", "flush", "dev", netns.Cable)
		refused(cable, "has no IPv4 address")
		hosts.Near.IP("link", "set", netns.Cable, "multicast", "off")
		refused(cable, "has no multicast")
		hosts.Near.IP("link", "set", netns.Cable, "down")
		refused(cable, "is down")
	})
}

func TestAnUrgentSampleOvertakesAFlood(t *testing.T) {
	netns.Run(t, func(netns.Hosts) {
		for _, transport := range []Interface{cable, {Name: "lo"}} {
			sender, p := New(Config{}), New(Config{})
			stop := Topic{Name: "stop", Type: "T", Urgent: true}
			flood, stops := sender.NewWriter(state), sender.NewWriter(stop)
			// The reader is held up until its socket has overflowed, and the stop is sent.
			sent := make(chan struct{})
			var taken, takenBeforeStop atomic.Int64
			p.NewReader(state, func(Sample) {
				<-sent
				taken.Add(1)
				time.Sleep(time.Millisecond) // longer than a socket's turn
			})
			p.NewReader(stop, func(Sample) { takenBeforeStop.Store(taken.Load()) })
			join(t, sender, transport)
			join(t, p, transport)
			ddstest.Await(t, "the matches", func() bool { return flood.Matched()+stops.Matched() == 2 })
			for range 20000 {
				_ = flood.Write(tiny)
			}
			_ = stops.Write(tiny)
			close(sent)
			ddstest.Await(t, "the stop", func() bool { return takenBeforeStop.Load() > 0 })
			if n := takenBeforeStop.Load(); n > 10 {
				t.Errorf("on %s the stop came behind %d samples", transport.Name, n)
			}
			p.Close()
			sender.Close()
		}
	})
}

func TestASampleThatWaitedInTheSocketIsNotTakenForNew(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		arrivals := make(chan time.Duration) // the reader stalls until each is taken
		w, r := pair(t, state, cable, on{hosts.Far, cable}, func(s Sample) { arrivals <- s.At })
		ddstest.Await(t, "a match", func() bool { return w.Matched() == 1 && r.Matched() == 1 })
		var clk clock.Real
		const stall = 200 * time.Millisecond
		_ = w.Write(tiny)
		start := clk.Now()
		_ = w.Write(tiny)
		end := clk.Now()
		time.Sleep(stall)
		<-arrivals
		if at := <-arrivals; at < start-time.Millisecond || at > end+stall/2 {
			t.Errorf("a sample that was sent between %v and %v arrived at %v", start, end, at)
		}
	})
}
