package backend

import (
	"math"
	"net/netip"

	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/factory/unitreedds"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

const unitreeDDSKey = "unitree_dds"

// unitreeDDS is a Go2 or a B2.
type unitreeDDS struct{ settings unitreedds.Settings }

func readUnitreeDDS(n *yamlfile.Node, joints []string) (Backend, []Motor) {
	own := n.Get(unitreeDDSKey)
	u := unitreeDDS{unitreedds.Settings{
		Address:   readAddress(own.Get("address"), unitreedds.Address),
		Domain:    own.Get("domain").IntOr(0, dds.MaxDomain, 0),
		MotorMode: uint8(own.Get("motor_mode").IntOr(1, math.MaxUint8, unitreedds.DriveMode)), // 0 is standby
	}}
	return readFactory(n, unitreeDDSKey, joints, u, "address", "domain", "motor_mode")
}

func (unitreeDDS) motors() (string, Ceiling) { return "motors of a Unitree robot on DDS", Ceiling{} }

// carriesWheels lets a robot have four joints more, after those of the legs.
func (unitreeDDS) carriesWheels() {}

func (unitreeDDS) noStop() string { return "" }

func (u unitreeDDS) address(network string) (netip.Prefix, error) {
	return u.settings.Interface(network).Address()
}

func (u unitreeDDS) connect(host factory.Host, network string, conn port.Conn) (factory.Protocol, error) {
	return unitreedds.Connect(host, u.settings, network, conn)
}

func (u unitreeDDS) emulator(motors *factory.Motors) (port.Station, func(string) (Listener, error)) {
	e := unitreedds.NewEmulator(motors, u.settings)
	return e, func(network string) (Listener, error) { return e.Serve(network) }
}
