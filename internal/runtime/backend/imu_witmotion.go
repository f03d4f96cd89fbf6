package backend

import (
	"slices"

	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/yamlfile"
)

// witMotion is a WitMotion IMU on a serial line.
type witMotion struct {
	port string // may be empty
	baud int
}

func readWitMotion(n *yamlfile.Node, taken []Bus) IMU {
	n.Keys("type", "port", "baud", "mounting_deg")
	w := witMotion{
		port: readPort(n.Get("port"), taken),
		baud: n.Get("baud").IntOr(minBaud, maxBaud, witmotion.Baud),
	}
	if !slices.Contains(witmotion.Bauds, w.baud) {
		n.Get("baud").Fail("found %d, expected one of %v: 200 samples a second need that much", w.baud, witmotion.Bauds)
	}
	return w
}

func (w witMotion) line() Line { return Line{Name: IMULine, Path: w.port, Baud: w.baud} }

func (w witMotion) open(o *opening) (bus.IMU, error) {
	dial := func(baud int) port.Dialer { return o.dialer(IMULine, baud) }
	return witmotion.Open(o.Clock, witmotion.Config{
		Dial: dial, Baud: w.baud, ListenOnly: o.Inspect && !o.SetUpIMU, Warn: o.Warn,
	})
}

func (witMotion) emulator(bench *bus.Bench, mounting bus.Mounting) port.Device {
	return witmotion.NewEmulator(bench, mounting)
}

func (witMotion) ifSilent() string {
	return checkTheIMU + "\nor it has its factory settings, which this check leaves alone: " +
		"`trot calibrate` and `trot run` set it up until its power is cut"
}
