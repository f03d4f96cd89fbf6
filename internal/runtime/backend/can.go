package backend

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// canLine is what every CAN protocol has: the way to its bus.
type canLine struct {
	carrier           *can.Carrier
	acceptsNoChecksum bool
}

// readCANLine allows the keys of every CAN bus and a protocol's own, and finds a carrier that takes its frames.
func readCANLine(n *yamlfile.Node, formats can.Formats, usual *can.Carrier, own ...string) canLine {
	busKeys(n, append(own, "carrier", "reduction", "motor_timeout_s", "accept_no_checksum")...)
	l := canLine{carrier: usual, acceptsNoChecksum: n.Get("accept_no_checksum").Bool()}
	var names, suitable []string
	for _, c := range can.Carriers {
		names = append(names, c.Name)
		if c.Takes&formats == formats {
			suitable = append(suitable, c.Name)
		}
	}
	if stated := n.Get("carrier"); stated.Present() {
		l.carrier = can.Carriers[stated.Choice(names...)]
	} else {
		stated.TakenAs(usual.Name)
	}
	if !slices.Contains(suitable, l.carrier.Name) {
		n.Get("carrier").Fail("%s cannot carry the %v of these motors; use one of %s",
			l.carrier.Name, formats, strings.Join(suitable, ", "))
	}
	if l.carrier == can.SocketCAN {
		checkInterface(n, suitable[1:]) // the first is SocketCAN itself
	}
	return l
}

// checkInterface refuses what only a serial port can have. adapters are the carriers that have one.
func checkInterface(n *yamlfile.Node, adapters []string) {
	if name := n.Get("port"); name.Present() && !can.ValidName(name.Text()) {
		name.Fail("found %.60q, expected a network interface such as can0\n"+
			"  for an adapter on a serial port, set `carrier` to one of %s", name.Text(), strings.Join(adapters, ", "))
	}
	if baud := n.Get("baud"); baud.Present() {
		baud.Fail("a network interface has no baud rate; `ip link` sets its bit rate, which must be %d", can.BitRate)
	}
}

// facts gives the facts that the carrier decides.
func (l canLine) facts() busFacts {
	return busFacts{
		baud: l.carrier.Baud, gear: 1, carrier: l.carrier,
		lacksChecksum: l.carrier != can.SocketCAN && !l.acceptsNoChecksum,
	}
}

func (l canLine) link(p canbus.Protocol, motors []bus.Motor) bus.Protocol {
	return canbus.NewLink(p, len(motors), l.carrier)
}

func (l canLine) ifSilent() string { return canbus.IfSilent(l.carrier) }

// motorOrBus is a key of a motor's entry, or else of its bus's section.
func motorOrBus(entry, section *yamlfile.Node, key string) *yamlfile.Node {
	if own := entry.Get(key); own.Present() {
		return own
	}
	return section.Get(key)
}

// canPort is how a CAN bus's line is dialled.
type canPort struct {
	carrier *can.Carrier
	socket  can.SocketOptions
}

// newCANPort is nil for a bus that is not CAN.
func newCANPort(p Protocol, motors []bus.Motor) *canPort {
	carrier := p.facts().carrier
	if carrier == nil {
		return nil
	}
	frames := p.driver(motors).(*canbus.Link).Frames()
	socket := can.SocketOptions{FD: frames.Formats&can.FD != 0, Filters: frames.Filters}
	return &canPort{carrier: carrier, socket: socket}
}

// usualInterface matches names that are surely meant as a network interface, and not as a serial port.
var usualInterface = regexp.MustCompile(`^(v|sl)?can[0-9]+$`)

// isInterface reports whether the line is a network interface, and not a simulator's pty in its place.
func (l Line) isInterface() bool {
	return l.can != nil && l.can.carrier == can.SocketCAN && can.ValidName(l.Path)
}

// Dialer opens the line's real port. warn is as for port.Serial.
func (l Line) Dialer(warn func(string)) port.Dialer {
	if l.isInterface() {
		return can.Socket(l.Path, l.can.socket)
	}
	dial := port.Serial(l.Path, l.Baud, warn)
	if l.can == nil {
		return dial
	}
	return func() (port.Conn, error) {
		if l.can.carrier == can.SocketCAN && !isPty(l.Path) {
			return nil, fmt.Errorf("%s is no line of `trot sim`; for a real CAN interface, leave --port out", l.Path)
		}
		conn, err := dial()
		if err != nil && usualInterface.MatchString(l.Path) {
			err = fmt.Errorf("%w\n  for a network interface, give the bus `carrier: socketcan`", err)
		}
		return conn, err
	}
}

func isPty(path string) bool {
	device, err := filepath.EvalSymlinks(path)
	return err == nil && filepath.Dir(device) == "/dev/pts"
}

// examineInterface looks at a network interface that has opened, and so is up and at the right rates.
func examineInterface(e Examiner, l Line) {
	info, known := can.Describe(l.Path)
	switch {
	case !known || info.BitRate == 0:
		e.OK("can", "line %s: %s does not tell its bit rate", l.Name, l.Path)
	case info.State != can.StateActive:
		fix := "check the motors' power, the cable, and that each end of the bus has 120 Ω\n" +
			"then " + can.SetUpAdvice(l.Path, l.can.socket.FD)
		e.Fail("can", fix, "line %s: %s has counted many errors", l.Name, l.Path)
	case info.RestartMillis == 0:
		e.OK("can", "line %s: %s runs at %d bit/s; after bus-off it must be set down and up",
			l.Name, l.Path, info.BitRate)
	default:
		e.OK("can", "line %s: %s runs at %d bit/s, and restarts %d ms after bus-off",
			l.Name, l.Path, info.BitRate, info.RestartMillis)
	}
}

// Carrier is nil for a bus that is not CAN.
func (b *Bus) Carrier() *can.Carrier { return b.Protocol.facts().carrier }

// HasCAN reports whether the host drives a CAN bus.
func (h *Hardware) HasCAN() bool {
	return slices.ContainsFunc(h.Backend.lines(0), func(l Line) bool { return l.can != nil })
}

// CAN is the emulated bus on the line, or nil if it is not CAN or its Device has been wrapped.
func (l EmulatedLine) CAN() *can.Emulator {
	e, _ := l.Device.(*can.Emulator)
	return e
}
