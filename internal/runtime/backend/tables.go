package backend

import (
	"github.com/trotrt/trot/internal/hal/imu/bno055"
	"github.com/trotrt/trot/internal/hal/imu/icm42688"
	"github.com/trotrt/trot/internal/hal/imu/mpu6050"
	"github.com/trotrt/trot/internal/yamlfile"
)

// backends are chosen by which key the `hardware` section has.
var backends = []backendRow{
	{key: bridgeKey, driver: "a bridge", read: readBridge},
	{key: "buses", driver: "the host", read: readDirect},
	{key: unitreeDDSKey, driver: "a Unitree robot's own computer", read: readUnitreeDDS},
	{key: unitreeUDPKey, driver: "its own motor controller", read: readUnitreeUDP},
	{key: lite3Key, driver: "its own motor controller", read: readLite3},
}

// protocols are chosen by a bus's `type`.
var protocols = []protocolRow{
	{name: "m8010", read: readM8010},
	{name: "dynamixel", read: readDynamixel},
	{name: "feetech", read: readFeetech},
	{name: "mit_can", read: readMITCAN},
	{name: "robstride", read: readRobStride},
	{name: "moteus", read: readMoteus},
}

// imus are chosen by the `type` under hardware.imu.
var imus = []imuRow{
	{name: "witmotion", read: readWitMotion},
	{name: "bno055", read: i2cChip(&bno055.Model, &bno055.Silicon, 0x28)},
	{name: "bno085", read: readBNO085},
	{name: "icm42688", read: spiChip(&icm42688.Model, &icm42688.Silicon)},
	{name: "mpu6050", read: i2cChip(&mpu6050.Model, &mpu6050.Silicon, 0x68)},
}

type backendRow struct {
	key string
	// driver names what drives the motors, for messages.
	driver string
	// read takes the whole `hardware` section, and gives a motor for each joint.
	read func(n *yamlfile.Node, joints []string) (Backend, []Motor)
}

type protocolRow struct {
	name string
	// read takes a bus's section, and checks its keys with busKeys.
	read func(n *yamlfile.Node) Protocol
}

type imuRow struct {
	name string
	// read takes the `imu` section. taken are the buses, whose ports the IMU cannot have.
	read func(n *yamlfile.Node, taken []Bus) IMU
}

func (r backendRow) word() string  { return r.key }
func (r protocolRow) word() string { return r.name }
func (r imuRow) word() string      { return r.name }

// row is known in robot.yaml by a word.
type row interface{ word() string }

func words[R row](table []R) (all []string) {
	for _, r := range table {
		all = append(all, r.word())
	}
	return all
}

// byType is the row that a section's `type` names. Any other type fails the file.
func byType[R row](table []R, n *yamlfile.Node) R {
	return table[n.Get("type").Required().Choice(words(table)...)]
}
