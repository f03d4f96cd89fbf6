package ddstest

import (
	"net"
	"testing"

	"github.com/trotrt/trot/internal/dds/rtps"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv/netns"
)

func TestWiresharkComplainsOfADatagramThatIsCutShort(t *testing.T) {
	netns.Run(t, func(hosts netns.Hosts) {
		capture := Record(t, hosts, netns.Cable)
		var b rtps.Builder
		b.Begin(rtps.Prefix{1})
		b.Record(rtps.ParticipantWriter, 1, &rtps.Record{})
		conn := must.Get(net.ListenUDP("udp4", nil))
		defer conn.Close()
		for _, size := range []int{len(b.Datagram()), 60} {
			must.Get(conn.WriteToUDP(b.Datagram()[:size], &net.UDPAddr{IP: net.ParseIP(netns.FarAddress), Port: 7400}))
		}
		if sent := capture.Sent(); len(sent) != 2 || sent[0].Complaint != "" || sent[1].Complaint == "" {
			t.Errorf("%+v", sent)
		}
	})
}
