package udp

import (
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv/netns"
)

var cable = Route{
	Interface: netns.Cable,
	Local:     netip.MustParseAddrPort(netns.NearAddress + ":8090"),
	Robot:     netip.MustParseAddrPort(netns.FarAddress + ":8007"),
}

func listenOn(t *testing.T, host netns.Host, address string) (conn *net.UDPConn) {
	host.Do(func() { conn = must.Get(net.ListenUDP("udp4", must.Get(net.ResolveUDPAddr("udp4", address)))) })
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func awaitDatagram(t *testing.T, conn port.Conn) string {
	t.Helper()
	buffer := make([]byte, port.MaxDatagram)
	for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if n, err := conn.Read(buffer, 0); err == nil {
			return string(buffer[:n])
		}
	}
	t.Fatal("nothing came")
	return ""
}

func TestTheSocket(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		conn := must.Get(cable.Dial())
		defer conn.Close()
		if _, err := cable.Dial(); err == nil || !strings.Contains(err.Error(), "another program") {
			t.Errorf("a second socket gives %v", err)
		}

		// Nothing listens yet, so the robot's computer refuses each of these.
		buffer := make([]byte, port.MaxDatagram)
		allocations := testing.AllocsPerRun(20, func() {
			for range 2 {
				if conn.Write(buffer[:600], 0) != nil {
					t.Error("a refusal of one datagram fails the next")
				}
			}
			if _, err := conn.Read(buffer, 0); err == nil {
				t.Error("something was read")
			}
		})
		if allocations != 0 {
			t.Errorf("%g allocations", allocations)
		}

		hosts.Far.IP("address", "add", "192.168.123.7/24", "dev", netns.Cable)
		must.Get(listenOn(t, hosts.Far, "192.168.123.7:8007").WriteToUDPAddrPort([]byte("stranger"), cable.Local))
		must.Get(listenOn(t, hosts.Far, netns.FarAddress+":1234").WriteToUDPAddrPort([]byte("robot"), cable.Local))
		if got := awaitDatagram(t, conn); got != "robot" {
			t.Errorf("got %q, want only what the robot sends, from any port", got)
		}

		// The default route still leads to the robot, but not through the interface that was named.
		hosts.Near.IP("link", "set", netns.Cable, "down")
		if err := conn.Write(buffer[:600], 0); err == nil || !strings.Contains(err.Error(), "network is") {
			t.Errorf("with the interface down, a write gives %v", err)
		}
	})
}

// flood always has another datagram, until it is told how many are left.
type flood struct {
	port.Conn
	left int
}

func (f *flood) Read([]byte, time.Duration) (int, error) {
	if f.left == 0 {
		return 0, net.ErrClosed
	}
	f.left--
	return 1, nil
}

func TestABacklogIsAsOldAsTheStall(t *testing.T) {
	const ms = time.Millisecond
	conn := &flood{}
	reader := Reader{Conn: conn}
	for _, c := range []struct {
		now     time.Duration
		arrived int
		want    []time.Duration
	}{
		{2 * ms, 1, []time.Duration{2 * ms}},
		{500 * ms, maxBatch + 1, slices.Repeat([]time.Duration{2 * ms}, maxBatch)},
		{502 * ms, 0, []time.Duration{2 * ms}},
		{504 * ms, 1, []time.Duration{504 * ms}},
	} {
		var got []time.Duration
		conn.left += c.arrived
		reader.Drain(c.now, func(_ []byte, at time.Duration) { got = append(got, at) })
		if !slices.Equal(got, c.want) {
			t.Errorf("at %v: got %v, want %v", c.now, got, c.want)
		}
	}
}
