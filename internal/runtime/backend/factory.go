package backend

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// NetworkLine is the name by which Options.Dial is asked for a factory robot's network. It carries datagrams.
const NetworkLine = "network"

// Factory is a robot as its maker ships it, on a network.
type Factory struct {
	// Interface may be empty.
	Interface string
	maker     maker
}

// maker is one protocol of factory robots, with its settings.
type maker interface {
	// motors says what they are, for messages, and gives the largest gains that a command carries.
	motors() (name string, ceiling Ceiling)
	// noStop is the advice for a robot whose states carry no remote with a stop, and otherwise "".
	noStop() string
	// address is ours on the named interface. Its error says what to mend. It sends nothing.
	address(network string) (netip.Prefix, error)
	// connect talks through conn, in virtual time, or else on the named interface.
	connect(host factory.Host, network string, conn port.Conn) (factory.Protocol, error)
	// emulator gives the robot, and a way to serve it in real time on a named interface.
	emulator(motors *factory.Motors) (port.Station, func(network string) (Listener, error))
}

// omissions are what a protocol does not carry. A maker that has any gives them by a method of this name.
type omissions struct {
	signals                   hal.Signals
	motorSilence, motorErrors bool
}

func (f *Factory) omissions() omissions {
	if m, has := f.maker.(interface{ omissions() omissions }); has {
		return m.omissions()
	}
	return omissions{}
}

// readFactory takes a `hardware` section whose key names a protocol. That protocol's own keys are listed in own.
func readFactory(n *yamlfile.Node, key string, joints []string, m maker, own ...string) (Backend, []Motor) {
	section := n.Get(key).Keys(append([]string{"interface"}, own...)...)
	for _, other := range []string{"motors", "imu", "emergency_stop"} {
		if n.Get(other).Present() {
			n.Get(other).Fail("a factory robot's own controller knows its wiring; remove this")
		}
	}
	checkJointCount(section, m, len(joints))
	var motors []Motor
	for i := range joints {
		motors = append(motors, Motor{Motor: bus.Motor{Joint: i, ID: i, Gear: 1}})
	}
	return &Factory{Interface: optionalText(section.Get("interface")), maker: m}, motors
}

func checkJointCount(section *yamlfile.Node, m maker, joints int) {
	const withWheels = factory.Joints + factory.Legs
	_, carriesWheels := m.(interface{ carriesWheels() })
	switch {
	case joints == factory.Joints:
	case carriesWheels && joints == withWheels:
	case carriesWheels:
		section.Fail("this protocol carries %d joints, or %d with wheels, and the robot has %d",
			factory.Joints, withWheels, joints)
	default:
		section.Fail("this protocol carries %d joints, and the robot has %d", factory.Joints, joints)
	}
}

// readAddress takes a robot's IPv4 address.
func readAddress(n *yamlfile.Node, usual netip.Addr) netip.Addr {
	if !n.Present() {
		return usual
	}
	address, err := netip.ParseAddr(n.Text())
	if err != nil || !address.Is4() || address.IsMulticast() || address.IsUnspecified() {
		n.Fail("found %q, expected one host's IPv4 address, such as %v", n.Text(), usual)
	}
	return address
}

// IsFactory reports whether the robot is reached over a network, through its maker's protocol.
func (h *Hardware) IsFactory() bool {
	_, isFactory := h.Backend.(*Factory)
	return isFactory
}

func (*Factory) lines(int) []Line { return nil }

// network is the interface to use.
func (f *Factory) network(o *opening) (string, error) {
	name := cmp.Or(o.Network, f.Interface)
	switch {
	case o.Port != "" || o.Baud != 0:
		return "", fmt.Errorf("robot %s is on a network, and has no serial port; "+
			"give --network, and no --port or --baud", o.source)
	case name == "" && o.Dial == nil:
		return "", fmt.Errorf("robot %s names no network interface; give --network, such as --network eth0", o.source)
	}
	return name, nil
}

func (f *Factory) open(o *opening) (hal.Robot, error) {
	network, err := f.network(o)
	if err != nil {
		return nil, err
	}
	connect := func(host factory.Host) (factory.Protocol, error) {
		if o.Dial == nil {
			return f.maker.connect(host, network, nil)
		}
		conn, err := o.Dial(NetworkLine)()
		if err != nil {
			return nil, err
		}
		return f.maker.connect(host, network, conn)
	}
	r, err := factory.Open(factory.Config{
		Description: o.description, Clock: o.Clock, Connect: connect,
		Inspect: o.Inspect, HandBack: o.HandBack, Note: o.Announce,
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (f *Factory) emulate(_ *Hardware, d *hal.Description, plant hal.Robot) Emulator {
	motors := factory.NewMotors(plant, d)
	station, listen := f.maker.emulator(motors)
	return Emulator{
		Lines: []EmulatedLine{{Name: NetworkLine}}, EmulatedMotors: motors, Station: station,
		listen: func(_ []EmulatedLine, network string) (Listener, error) {
			if network == "" {
				return nil, errors.New("an emulated factory robot is served only on an interface that --network names")
			}
			return listen(network)
		},
	}
}

func (f *Factory) examine(o *opening, e Examiner) {
	network, err := f.network(o)
	if err != nil {
		e.FailWith("port", err.Error())
		return
	}
	if o.Dial != nil {
		e.OK("port", "the network is emulated")
		return
	}
	address, err := f.maker.address(network)
	switch {
	case err != nil:
		e.FailWith("port", err.Error())
	case e.Setting("sys/class/net/"+network+"/carrier") == "0":
		e.Fail("port", "plug the cable in, and switch the robot on", "network interface %s has no link", network)
	default:
		e.OK("port", "network interface %s is up, with the address %v", network, address)
	}
}

func (f *Factory) advice() Advice {
	return Advice{
		OpenStop: "let go of the remote's buttons", NoStop: f.maker.noStop(), SilentIMU: "switch the robot off and on",
	}
}

func (*Factory) traits(*Hardware, Motor) Traits { return Traits{Scale: 1} }

func (f *Factory) abilities(_ *Hardware, d *hal.Description) Abilities {
	name, ceiling := f.maker.motors()
	o := f.omissions()
	a := Abilities{Motors: name, Lacks: o.signals, HidesSilence: o.motorSilence, HidesErrors: o.motorErrors}
	for range d.Joints {
		a.Ceilings = append(a.Ceilings, ceiling)
	}
	return a
}

func (*Factory) busNames() []string { return nil }

func (*Factory) idlePeriod(usual time.Duration) time.Duration { return usual }

func (*Factory) behindBridge(*Hardware) *Direct { return nil }
