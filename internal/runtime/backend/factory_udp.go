package backend

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory/udp"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// udpKeys are those of every robot that speaks plain UDP.
var udpKeys = []string{"address", "port", "local_port"}

// udpRobot is where a robot that speaks plain UDP is.
type udpRobot struct {
	// stated is invalid if robot.yaml leaves the address to the usual one.
	stated, usual   netip.Addr
	port, localPort uint16
}

func readUDPRobot(n *yamlfile.Node, usual netip.AddrPort, localPort int) udpRobot {
	r := udpRobot{
		usual:     usual.Addr(),
		port:      uint16(n.Get("port").IntOr(1, math.MaxUint16, int(usual.Port()))),
		localPort: uint16(n.Get("local_port").IntOr(1, math.MaxUint16, localPort)),
	}
	if n.Get("address").Present() {
		r.stated = readAddress(n.Get("address"), r.usual)
	}
	return r
}

// find gives our address on the interface, and the robot's. On loopback that is an emulator's, on this computer.
func (r udpRobot) find(network string) (ours netip.Prefix, robot netip.Addr, err error) {
	ours, err = dds.Interface{Name: network}.Address()
	if err == nil && ours.Addr().IsLoopback() && !r.stated.IsValid() {
		return ours, ours.Addr(), nil
	}
	robot = cmp.Or(r.stated, r.usual)
	ours, err = dds.Interface{Name: network, Toward: robot}.Address()
	return ours, robot, err
}

func (r udpRobot) address(network string) (netip.Prefix, error) {
	ours, _, err := r.find(network)
	return ours, err
}

func (r udpRobot) route(network string, ours, robot netip.Addr) udp.Route {
	return udp.Route{
		Interface: network, Local: netip.AddrPortFrom(ours, r.localPort), Robot: netip.AddrPortFrom(robot, r.port),
	}
}

// dial opens a socket, unless conn stands in for one.
func (r udpRobot) dial(network string, conn port.Conn) (udp.Route, port.Conn, error) {
	if conn != nil {
		return r.route("", netip.IPv4Unspecified(), cmp.Or(r.stated, r.usual)), conn, nil
	}
	ours, robot, err := r.find(network)
	if err != nil {
		return udp.Route{}, nil, err
	}
	if ours.Addr() == robot && !robot.IsLoopback() {
		return udp.Route{}, nil, fmt.Errorf("network interface %s has the robot's own address, %v; "+
			"give it a free one on that subnet", network, robot)
	}
	route := r.route(network, ours.Addr(), robot)
	conn, err = route.Dial()
	return route, conn, err
}

// listen serves station at the robot's address. It sends to host, or if that is invalid to whoever spoke last.
func (r udpRobot) listen(network string, station port.Station, host netip.Addr) (Listener, error) {
	_, robot, err := r.find(network)
	if err != nil {
		return nil, err
	}
	server, err := udp.Listen(r.route(network, host, robot), station)
	if err != nil {
		return nil, err
	}
	return server, nil
}
