package backend

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/yamlfile"
)

// busName keeps a name fit to be a file's.
var busName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,31}$`)

func readDirect(n *yamlfile.Node, joints []string) (Backend, []Motor) {
	d := &Direct{}
	motors := d.readBuses(n.Get("buses"), n.Get("motors").Required(), joints)
	imu := n.Get("imu").Required()
	d.IMU = byType(imus, imu).read(imu, d.Buses)
	if stop := n.Get("emergency_stop"); stop.Present() {
		d.EmergencyStop = stop.Keys("gpio").Get("gpio").Text()
	}
	return d, motors
}

func (d *Direct) readBuses(buses, motorSection *yamlfile.Node, joints []string) []Motor {
	sections := buses.Entries()
	if len(sections) < 1 || len(sections) > hal.MaxJoints {
		buses.Fail("found %d buses; 1 to %d are supported", len(sections), hal.MaxJoints)
		return nil
	}
	for _, n := range sections {
		d.Buses = append(d.Buses, readBus(n, d.Buses))
	}
	names := d.busNames()
	motors := readMotors(motorSection, joints, func(n *yamlfile.Node) (int, Protocol) {
		index := n.Get("bus").Choice(names...)
		if len(names) > 1 {
			n.Get("bus").Required()
		}
		return index, d.Buses[index].Protocol
	})

	// A motor's reduction is its own, or else its bus's, or else that of its model.
	for i := range motors {
		m := &motors[i]
		usual := d.Buses[m.Bus].Protocol.traits(placeOnBus(*m, motors)).Reduction
		m.Reduction = cmp.Or(m.Reduction, readReduction(sections[m.Bus]), usual)
	}

	for i, n := range sections {
		if motorsOn(i, motors) == nil {
			n.Fail("no motor is on this bus; remove it, or name it under `motors`")
			continue
		}
		d.Buses[i].can = newCANPort(d.Buses[i].Protocol, motorsOn(i, motors))
	}
	return motors
}

func readBus(n *yamlfile.Node, earlier []Bus) Bus {
	if !busName.MatchString(n.Key()) || n.Key() == IMULine {
		n.Fail("a bus's name is up to 32 letters, digits, _ and -, and not %q", IMULine)
	}
	row := byType(protocols, n)
	b := Bus{Name: n.Key(), Type: row.name, Protocol: row.read(n)}
	b.Baud = n.Get("baud").IntOr(minBaud, maxBaud, b.Protocol.facts().baud)
	b.Port = readPort(n.Get("port"), earlier)
	b.ReplyTimeout = readReplyTimeout(n)
	return b
}

// readPort refuses a port that a bus has taken.
func readPort(n *yamlfile.Node, taken []Bus) string {
	path := optionalText(n)
	if i := slices.IndexFunc(taken, func(b Bus) bool { return b.Port == path }); i >= 0 && path != "" {
		n.Fail("bus %q has this port already", taken[i].Name)
	}
	return path
}
