package config

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/imu/witmotion"
	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/motor/m8010"
	"github.com/trotrt/trot/internal/yamlfile"
)

// The names of the lines that are not motor buses.
const (
	BridgeLine = "bridge"
	IMULine    = "imu"
)

// The types of IMU.
const (
	WitMotion = "witmotion"
	BNO055    = "bno055"
	ICM42688  = "icm42688"
	MPU6050   = "mpu6050"
)

const minBaud, maxBaud = 9600, 100_000_000

// Hardware is how a robot is wired. With no section in its file, it is a bridge with every default.
type Hardware struct {
	// Bridge is nil when the host drives Buses itself.
	Bridge *Bridge
	Buses  []Bus
	// Motors are in the order of the joints.
	Motors []Motor
	IMU    IMU
	// EmergencyStop is the name of a GPIO pin, or empty.
	EmergencyStop string
}

// Bridge is a microcontroller that speaks Trot's protocol.
type Bridge struct {
	Port string // may be empty
	Baud int
	// MaxKp and MaxKd are zero for the defaults.
	MaxKp, MaxKd float32
}

// IMU is the attitude sensor. Behind a bridge, only its Mounting is read.
type IMU struct {
	Type string
	// Port and Baud are for a serial IMU.
	Port string
	Baud int
	// Bus names an I2C bus or an SPI port, and is empty for the first. Address is for I2C.
	Bus      string
	Address  int
	Mounting bus.Mounting
}

// MotorsOn lists the motors of one bus.
func (h *Hardware) MotorsOn(index int) (motors []bus.Motor) {
	for _, m := range h.Motors {
		if m.Bus == index {
			motors = append(motors, m.Motor)
		}
	}
	return motors
}

// BehindBridge is what the bridge's firmware drives: GO-M8010-6 buses named bus0 and up, and a WitMotion IMU.
func (h *Hardware) BehindBridge() Hardware {
	behind := Hardware{Motors: h.Motors, IMU: IMU{Type: WitMotion, Baud: witmotion.Baud, Mounting: h.IMU.Mounting}}
	for _, m := range h.Motors {
		for len(behind.Buses) <= m.Bus {
			behind.Buses = append(behind.Buses, Bus{Name: fmt.Sprint("bus", len(behind.Buses)), Type: M8010, Baud: m8010.Baud})
		}
	}
	return behind
}

func readHardware(n *yamlfile.Node, joints []string) (h Hardware) {
	n.Keys("bridge", "buses", "motors", "imu", "emergency_stop")
	imu, stop := n.Get("imu"), n.Get("emergency_stop")
	if buses := n.Get("buses"); buses.Present() {
		if n.Get("bridge").Present() {
			n.Get("bridge").Fail("this cannot go with `buses`: either the host drives the motors, or a bridge does")
		}
		h.readBuses(buses, n.Get("motors").Required(), joints)
		h.readIMU(imu.Required())
		if stop.Present() {
			h.EmergencyStop = stop.Keys("gpio").Get("gpio").Text()
		}
	} else {
		b := n.Get("bridge").Keys("port", "baud", "max_kp", "max_kd")
		h.Bridge = &Bridge{
			optionalText(b.Get("port")), b.Get("baud").IntOr(minBaud, maxBaud, bridge.DefaultBaud),
			float32(b.Get("max_kp").FloatIn(1e-3, 1e6, 0)), float32(b.Get("max_kd").FloatIn(1e-3, 1e6, 0)),
		}
		h.readBridgeMotors(n.Get("motors"), joints)
		imu.Keys("mounting_deg")
		if stop.Present() {
			stop.Fail("behind a bridge, the stop circuit goes to the bridge's own pin; remove this")
		}
	}
	if mounting := imu.Get("mounting_deg"); mounting.Present() {
		h.IMU.Mounting = readMounting(mounting)
	}
	return h
}

func (h *Hardware) readIMU(n *yamlfile.Node) {
	types := []string{WitMotion, BNO055, ICM42688, MPU6050}
	imu := IMU{Type: types[n.Get("type").Required().Choice(types...)]}
	switch imu.Type {
	case WitMotion:
		n.Keys("type", "port", "baud", "mounting_deg")
		imu.Port, imu.Baud = h.readPort(n.Get("port")), n.Get("baud").IntOr(minBaud, maxBaud, witmotion.Baud)
		if !slices.Contains(witmotion.Bauds, imu.Baud) {
			n.Get("baud").Fail("found %d, expected one of %v: 200 samples a second need that much", imu.Baud, witmotion.Bauds)
		}
	case ICM42688:
		n.Keys("type", "bus", "mounting_deg")
	default:
		n.Keys("type", "bus", "address", "mounting_deg")
		imu.Address = n.Get("address").IntOr(0x08, 0x77, map[string]int{BNO055: 0x28, MPU6050: 0x68}[imu.Type])
	}
	imu.Bus = optionalText(n.Get("bus"))
	h.IMU = imu
}

// readMounting takes roll, pitch and yaw about the body's fixed axes, as a URDF does.
func readMounting(n *yamlfile.Node) bus.Mounting {
	var angles [3]float32
	for i, degrees := range n.Floats(3) {
		if math.Abs(degrees) > 360 {
			n.Fail("%g is over a turn; expected roll, pitch and yaw in degrees", degrees)
		}
		angles[i] = float32(degrees * math.Pi / 180)
	}
	return bus.Quaternion(angles)
}

func optionalText(n *yamlfile.Node) string {
	if !n.Present() {
		return ""
	}
	return n.Text()
}
