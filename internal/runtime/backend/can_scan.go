package backend

import (
	"github.com/trotrt/trot/internal/hal/motor/canbus"
	"github.com/trotrt/trot/internal/hal/motor/mitcan"
	"github.com/trotrt/trot/internal/hal/motor/moteus"
	"github.com/trotrt/trot/internal/hal/motor/robstride"
)

// CANFamily is motors that answer the same roll call.
type CANFamily struct {
	// Type and Dialect are the bus's keys in robot.yaml. Dialect may be empty.
	Type, Dialect string
	// RollCall is for canbus.Scan. It is nil if the motors answer nothing but commands.
	RollCall *canbus.RollCall
	// ByCommand then finds them, by switching them off.
	ByCommand *canbus.RollCall
}

// CANFamilies has every CAN protocol. Those with FD frames come last, and suit only a bus with no classic node.
var CANFamilies = []CANFamily{
	{Type: "robstride", RollCall: robstride.RollCall},
	{Type: "mit_can", Dialect: "damiao", RollCall: mitcan.Damiao.RollCall()},
	{Type: "mit_can", Dialect: "cubemars", ByCommand: mitcan.CubeMars.RollCallByCommand()},
	{Type: "mit_can", Dialect: "mit", ByCommand: mitcan.MIT.RollCallByCommand()},
	{Type: "moteus", RollCall: moteus.RollCall},
}
