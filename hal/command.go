package hal

// Drive says how the motors treat a Command.
type Drive uint8

const (
	// Limp disarms the device and asks for no torque. A device that damps by itself goes on damping.
	Limp Drive = iota
	// Damp resists motion with Kd alone. It needs no arming and does not arm.
	Damp
	// Active follows the whole command. Only a change from Limp to Active arms
	// the device: one that disarmed itself ignores Active until that happens again.
	Active
)

// Command is what the motors are told: torque = Kp·(Position − q) + Kd·(Velocity − dq) + Torque.
type Command struct {
	Drive    Drive
	Position [MaxJoints]float32 // rad
	Velocity [MaxJoints]float32 // rad/s
	Kp       [MaxJoints]float32 // N·m/rad
	Kd       [MaxJoints]float32 // N·m·s/rad
	Torque   [MaxJoints]float32 // N·m
}

// Finite reports whether the first n joints hold only finite numbers.
func (c *Command) Finite(n int) bool {
	var sum float32
	for i := range n {
		// x-x is zero for a finite x and NaN for any other.
		sum += (c.Position[i] - c.Position[i]) + (c.Velocity[i] - c.Velocity[i]) +
			(c.Kp[i] - c.Kp[i]) + (c.Kd[i] - c.Kd[i]) + (c.Torque[i] - c.Torque[i])
	}
	return sum == 0
}
