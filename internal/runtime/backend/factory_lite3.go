package backend

import (
	"errors"
	"net/netip"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/lite3"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

const lite3Key = "lite3"

// As a Lite3 is shipped, it listens at lite3Address, and sends its states to lite3StatePort.
const (
	lite3Address   = "192.168.1.120:43893"
	lite3StatePort = 43897
)

// lite3Robot is a DeepRobotics Lite3.
type lite3Robot struct {
	udpRobot
	// simHost is what the emulator has in place of network.toml. It may be invalid.
	simHost netip.Addr
}

func readLite3(n *yamlfile.Node, joints []string) (Backend, []Motor) {
	own := n.Get(lite3Key)
	m := &lite3Robot{}
	b, motors := readFactory(n, lite3Key, joints, m, append([]string{"sim_host"}, udpKeys...)...)
	m.udpRobot = readUDPRobot(own, netip.MustParseAddrPort(lite3Address), lite3StatePort)
	if host := own.Get("sim_host"); host.Present() {
		m.simHost = readAddress(host, netip.MustParseAddr("192.168.1.99")) // only an example, for the message
	}
	return b, motors
}

func (*lite3Robot) motors() (string, Ceiling) { return "motors of a Lite3", Ceiling{} }

func (*lite3Robot) omissions() omissions {
	return omissions{signals: hal.HasVoltage, motorSilence: true, motorErrors: true}
}

func (*lite3Robot) noStop() string {
	return "Trot cannot hear a Lite3's handset: keep a gamepad or the keyboard, and the power switch, within reach"
}

func (m *lite3Robot) connect(host factory.Host, network string, conn port.Conn) (factory.Protocol, error) {
	route, conn, err := m.dial(network, conn)
	if err != nil {
		return nil, err
	}
	return lite3.NewDriver(host, route, conn), nil
}

func (m *lite3Robot) emulator(motors *factory.Motors) (port.Station, func(string) (Listener, error)) {
	station := lite3.NewEmulator(motors)
	return station, func(network string) (Listener, error) {
		ours, err := m.address(network)
		switch {
		case err != nil:
			return nil, err
		case m.simHost.IsValid():
			return m.listen(network, station, m.simHost)
		case ours.Addr().IsLoopback():
			return m.listen(network, station, ours.Addr())
		}
		return nil, errors.New("a Lite3 sends its states to one address; give it as `sim_host` under hardware.lite3")
	}
}
