package dds

import (
	"fmt"
	"net"
	"net/netip"
	"strings"
)

// Interface is the Transport of a real network: UDP over IPv4, in real time, with clock.Real as its clock.
// It sends only through the named interface, and hears only that and programs on this machine.
type Interface struct {
	// Name is the system's, such as "eth0". On loopback ("lo") peers are found without multicast.
	Name string
	// Toward, if it is set, is a host that must be on the interface's subnet. It picks among several addresses.
	Toward netip.Addr
}

// The standard gives each domain 250 ports. The first is for multicast. From the eleventh, every other one is for
// a participant that cannot use that; ROS looks at 33 of those.
const (
	loopbackSlots = 33
	basePort      = 7400
	domainPorts   = 250
	firstSlot     = 10
)

func discoveryGroup(domain int) netip.AddrPort {
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{239, 255, 0, 1}), uint16(basePort+domainPorts*domain))
}

func loopbackPorts(domain int) (ports []netip.AddrPort) {
	first := discoveryGroup(domain).Port() + firstSlot
	for i := range uint16(loopbackSlots) {
		ports = append(ports, netip.AddrPortFrom(localhost, first+2*i))
	}
	return ports
}

// Address is the interface's address and subnet that Open would use. Its error says what to mend.
func (i Interface) Address() (netip.Prefix, error) {
	_, address, err := i.find()
	return address, err
}

func (i Interface) find() (*net.Interface, netip.Prefix, error) {
	all, err := net.Interfaces()
	if err != nil {
		return nil, netip.Prefix{}, fmt.Errorf("listing the network interfaces, which needs AF_NETLINK: %w", err)
	}
	var names []string
	for _, device := range all {
		if device.Name == i.Name {
			address, err := i.addressOn(&device)
			return &device, address, err
		}
		names = append(names, device.Name)
	}
	return nil, netip.Prefix{}, fmt.Errorf("there is no network interface %q; this machine has %s",
		i.Name, strings.Join(names, ", "))
}

func (i Interface) addressOn(device *net.Interface) (netip.Prefix, error) {
	if device.Flags&net.FlagUp == 0 {
		return netip.Prefix{}, fmt.Errorf("network interface %s is down; try `sudo ip link set %[1]s up`", i.Name)
	}
	if device.Flags&(net.FlagMulticast|net.FlagLoopback) == 0 {
		return netip.Prefix{}, fmt.Errorf("network interface %s has no multicast, which DDS needs to find its peers",
			i.Name)
	}
	addresses, err := device.Addrs()
	if err != nil {
		return netip.Prefix{}, fmt.Errorf("listing the addresses of %s: %w", i.Name, err)
	}
	var others []string
	for _, a := range addresses {
		address, err := netip.ParsePrefix(a.String())
		if err != nil || !address.Addr().Is4() {
			continue
		}
		if !i.Toward.IsValid() || address.Contains(i.Toward) {
			return address, nil
		}
		others = append(others, address.String())
	}
	if len(others) == 0 {
		return netip.Prefix{}, fmt.Errorf(
			"network interface %s has no IPv4 address; give it one with `sudo ip address add ADDRESS/24 dev %[1]s`",
			i.Name)
	}
	return netip.Prefix{}, fmt.Errorf(
		"network interface %s has %s, and so cannot reach %s; give it an address on that subnet",
		i.Name, strings.Join(others, " and "), i.Toward)
}
