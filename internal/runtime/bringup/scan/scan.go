package scan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/can"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/port"
)

// Kind is where a device goes in robot.yaml.
type Kind string

// The kinds.
const (
	Bus    Kind = "bus"
	IMU    Kind = "imu"
	Bridge Kind = "bridge"
)

// Device is what answered on a port. Type, Dialect and Carrier are as in robot.yaml.
type Device struct {
	Kind    Kind   `json:"kind"`
	Type    string `json:"type"`
	Dialect string `json:"dialect,omitempty"`
	Carrier string `json:"carrier,omitempty"`
	// Baud is 0 on a CAN interface.
	Baud     int     `json:"baud,omitempty"`
	Motors   []Motor `json:"motors,omitempty"`
	Firmware string  `json:"firmware,omitempty"`
}

// Motor is one that answered. Only servos tell their model.
type Motor struct {
	ID    int    `json:"id"`
	Model string `json:"model,omitempty"`
}

// Finding is the outcome for one port.
type Finding struct {
	Port Port   `json:"-"`
	Path string `json:"port"`
	// Device is nil if nothing answered, or if the port could not be scanned, which Error then explains.
	Device *Device `json:"device"`
	Error  string  `json:"error,omitempty"`
}

// Scanner looks at ports. On the real clock, it may look at several at once.
type Scanner struct {
	Clock clock.Clock
	// Dial opens a port at a rate.
	Dial func(p Port, baud int) (port.Conn, error)
	// Named are the names of the Risks that are taken.
	Named []string
}

// NewScanner is for real ports.
func NewScanner(named []string) (*Scanner, error) {
	var known []string
	for _, r := range Risks {
		known = append(known, r.Name)
	}
	for _, name := range named {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("found %q, expected some of %s; all other protocols are tried anyway",
				name, strings.Join(known, ", "))
		}
	}
	return &Scanner{Clock: clock.Real{}, Dial: dialReal, Named: named}, nil
}

func dialReal(p Port, baud int) (port.Conn, error) {
	if p.CAN {
		everything := []can.Filter{{}}
		return can.Socket(p.Path, can.SocketOptions{FD: p.FD, Filters: everything})()
	}
	// Whatever another program talks to is none of the robot's, or is in use.
	if holders := port.Holders(p.Path); holders != nil {
		return nil, errors.New(holders[0])
	}
	return port.Serial(p.Path, baud, nil)()
}

// LeftOut lists the risks that were not named.
func (s *Scanner) LeftOut() []Risk {
	return slices.DeleteFunc(slices.Clone(Risks), func(r Risk) bool { return slices.Contains(s.Named, r.Name) })
}

// Scan stops at the first protocol that is answered, so that a device gets as few foreign bytes as can be.
func (s *Scanner) Scan(p Port) Finding {
	device, err := s.listen(p)
	for _, probe := range probesFor(p) {
		if device != nil || err != nil {
			break
		}
		if probe.risk == "" || slices.Contains(s.Named, probe.risk) {
			device, err = s.try(p, probe)
		}
	}
	f := Finding{Port: p, Path: p.Path, Device: device}
	if err != nil {
		f.Device = nil
		f.Error = err.Error()
	} else if device != nil && device.Carrier == can.SocketCAN.Name {
		device.Baud = 0
	}
	return f
}

// listen comes before any request: a WitMotion's commands have no checksum, so others' bytes could pass for one.
func (s *Scanner) listen(p Port) (device *Device, err error) {
	streams := !p.CAN // at a wrong rate, a stream still gives some bytes
	ask := func(conn port.Conn, clk clock.Clock, _ *Device) (found bool, err error) {
		found, streams, err = witmotion.Hear(conn, clk)
		return found, err
	}
	for _, baud := range append(slices.Clone(witmotion.Bauds), witmotion.FactoryBaud) {
		if streams && device == nil && err == nil {
			device, err = s.try(p, probe{Device: Device{Kind: IMU, Type: "witmotion", Baud: baud}, ask: ask})
		}
	}
	return device, err
}

func (s *Scanner) try(p Port, probe probe) (*Device, error) {
	conn, err := s.Dial(p, probe.Baud)
	if errors.Is(err, port.ErrBaud) {
		return nil, nil // so nothing that runs at this rate can be on it
	}
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	found, err := probe.ask(conn, s.Clock, &probe.Device)
	if !found {
		return nil, err
	}
	return &probe.Device, err
}
