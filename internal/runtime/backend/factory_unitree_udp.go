package backend

import (
	"net/netip"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/unitreeudp"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

const unitreeUDPKey = "unitree_udp"

const (
	// unitreeUDPAddress is where the motor controller listens, as the robot is shipped.
	unitreeUDPAddress = "192.168.123.10:8007"
	// unitreeUDPLocalPort is that of the maker's low-level examples, so that one which is running is noticed.
	unitreeUDPLocalPort = 8090
)

// unitreeUDP is a Go1, an A1 or an Aliengo.
type unitreeUDP struct {
	udpRobot
	settings unitreeudp.Settings
}

func readUnitreeUDP(n *yamlfile.Node, joints []string) (Backend, []Motor) {
	own := n.Get(unitreeUDPKey)
	m := &unitreeUDP{}
	b, motors := readFactory(n, unitreeUDPKey, joints, m, append([]string{"layout", "crc"}, udpKeys...)...)
	m.udpRobot = readUDPRobot(own, netip.MustParseAddrPort(unitreeUDPAddress), unitreeUDPLocalPort)

	var names []string
	for _, l := range unitreeudp.Layouts {
		names = append(names, l.Name)
	}
	m.settings.Layout = unitreeudp.Layouts[own.Get("layout").Required().Choice(names...)]

	crc := own.Get("crc")
	m.settings.MaskedCRC = crc.Present() && crc.Choice("plain", "masked") == 1
	if m.settings.MaskedCRC && m.settings.Layout == unitreeudp.A1 {
		crc.Fail("only a Go1 is known to use the masked CRC; remove this")
	}
	return b, motors
}

func (*unitreeUDP) motors() (string, Ceiling) {
	return "motors of a Unitree robot on UDP", Ceiling{Kp: unitreeudp.MaxKp, Kd: unitreeudp.MaxKd}
}

func (m *unitreeUDP) omissions() omissions {
	o := omissions{motorSilence: true}
	if !m.settings.Layout.HasBattery() {
		o.signals = hal.HasVoltage
	}
	return o
}

func (*unitreeUDP) noStop() string { return "" }

func (m *unitreeUDP) connect(host factory.Host, network string, conn port.Conn) (factory.Protocol, error) {
	route, conn, err := m.dial(network, conn)
	if err != nil {
		return nil, err
	}
	return unitreeudp.NewDriver(m.settings, host, route, conn), nil
}

func (m *unitreeUDP) emulator(motors *factory.Motors) (port.Station, func(string) (Listener, error)) {
	station := unitreeudp.NewEmulator(m.settings, motors)
	return station, func(network string) (Listener, error) { return m.listen(network, station, netip.Addr{}) }
}
