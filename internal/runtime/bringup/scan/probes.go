package scan

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/imu/bno085"
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/dynamixel"
	"github.com/trotrt/trot/internal/hal/motor/feetech"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/backend"
)

// Risk is a protocol that cannot be probed harmlessly, and is left out unless it is named.
type Risk struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Risks lists them.
var Risks = []Risk{
	{"m8010", "GO-M8010-6 motors answer only a command, which makes them limp"},
	{"mit", "motors of this MIT dialect answer only a command, which switches them off"},
	{"cubemars", "the same, for CubeMars motors in MIT mode"},
	{"moteus", "its FD frames disturb a classic bus, so it was tried only on FD interfaces and fdcanusb adapters"},
}

// probe is one way to ask who is on a line.
type probe struct {
	// Device is what an answer means, as far as that is known beforehand.
	Device
	// risk is the name of a Risk, or "".
	risk string
	// ask reports whether anything answered, and adds to d what it learnt.
	ask func(conn port.Conn, clk clock.Clock, d *Device) (bool, error)
}

// probesFor lists those that suit a port: the quick and the likely first, and the risky ones last.
func probesFor(p Port) (all []probe) {
	if p.CAN || p.Pty {
		all = canProbes(can.SocketCAN, p.FD || p.Pty)
	}
	if p.CAN {
		return all
	}
	all = append(all,
		probe{Device: Device{Kind: IMU, Type: "bno085", Baud: bno085.Baud}, ask: askBNO085},
		probe{Device: Device{Kind: Bridge, Type: "bridge", Baud: bridge.DefaultBaud}, ask: askBridge},
		dynamixelAt(dynamixel.Baud), feetechAt(feetech.Baud),
	)
	for _, carrier := range can.Carriers {
		if carrier != can.SocketCAN {
			all = append(all, canProbes(carrier, carrier == can.Fdcanusb)...)
		}
	}
	// The servos' other usual rates. A new Dynamixel has the first.
	for _, baud := range []int{57_600, 2_000_000, 3_000_000, 4_000_000, 115_200} {
		all = append(all, dynamixelAt(baud))
	}
	for _, baud := range []int{500_000, 250_000, 115_200} {
		all = append(all, feetechAt(baud))
	}
	all = append(all, probe{Device: Device{Kind: Bus, Type: "m8010", Baud: m8010.Baud}, risk: "m8010", ask: askM8010})

	var harmless, risky []probe
	for _, probe := range all {
		if probe.risk == "" {
			harmless = append(harmless, probe)
		} else {
			risky = append(risky, probe)
		}
	}
	return append(harmless, risky...)
}

// canProbes are for one carrier. fd says that the bus is known to be meant for FD frames.
func canProbes(carrier *can.Carrier, fd bool) (all []probe) {
	var last []probe
	for _, family := range backend.CANFamilies {
		call := cmp.Or(family.RollCall, family.ByCommand)
		p := probe{Device: Device{
			Kind: Bus, Type: family.Type, Dialect: family.Dialect, Carrier: carrier.Name, Baud: carrier.Baud,
		}}
		if family.RollCall == nil || call.Formats&can.FD != 0 && !fd {
			p.risk = cmp.Or(family.Dialect, family.Type)
		}
		p.ask = func(conn port.Conn, clk clock.Clock, d *Device) (bool, error) {
			ids, err := canbus.Scan(conn, clk, carrier, *call)
			return d.addMotors(ids), err
		}
		switch {
		case carrier.Takes&call.Formats != call.Formats:
		case fd && call.Formats == can.Standard:
			last = append(last, p) // a moteus could take the data of these for a write, so it is asked first
		default:
			all = append(all, p)
		}
	}
	return append(all, last...)
}

func (d *Device) addMotors(ids []int) (some bool) {
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		d.Motors = append(d.Motors, Motor{ID: id})
	}
	return len(ids) > 0
}

func askM8010(conn port.Conn, clk clock.Clock, d *Device) (bool, error) {
	ids, err := m8010.ScanByCommand(conn, clk)
	return d.addMotors(ids), err
}

func askBNO085(conn port.Conn, clk clock.Clock, d *Device) (bool, error) {
	p, found := bno085.Identify(conn, clk)
	d.Firmware = fmt.Sprintf("%d.%d.%d", p.Major, p.Minor, p.Patch)
	return found, nil
}

func askBridge(conn port.Conn, clk clock.Clock, d *Device) (bool, error) {
	info, err := bridge.Greet(conn, clk)
	if info != nil {
		d.Firmware = fmt.Sprintf("%q, protocol %d", info.Name, info.Version)
	}
	return info != nil, err
}

func dynamixelAt(baud int) probe {
	return servoProbe("dynamixel", baud, dynamixel.Scan, dynamixel.ModelName)
}

func feetechAt(baud int) probe { return servoProbe("feetech", baud, feetech.Scan, feetech.ModelName) }

type servoScan func(conn port.Conn, clk clock.Clock, baud int) (models map[int]uint32, _ error)

func servoProbe(name string, baud int, scan servoScan, modelName func(uint32) string) probe {
	ask := func(conn port.Conn, clk clock.Clock, d *Device) (bool, error) {
		models, err := scan(conn, clk, baud)
		for _, id := range slices.Sorted(maps.Keys(models)) {
			model := cmp.Or(modelName(models[id]), fmt.Sprint("model ", models[id]))
			d.Motors = append(d.Motors, Motor{ID: id, Model: model})
		}
		return len(models) > 0, err
	}
	return probe{Device: Device{Kind: Bus, Type: name, Baud: baud}, ask: ask}
}
