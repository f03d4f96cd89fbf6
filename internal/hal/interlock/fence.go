package interlock

import "github.com/trotrt/trot/hal"

// fenceTime is how far ahead a joint is taken to be: a few rounds of a motor bus.
const fenceTime = 0.01 // s

// Fence keeps a joint that follows a speed or a torque off its end stops, for whatever sees it more often than the
// host's tick does. If the host stalls, such a command stands until the watchdog trips, and unlike an angle it never
// comes to rest. At a stop, whatever pushes toward it is dropped, and motion toward it is damped.
type Fence struct{ Min, Max, DampKd float32 }

// Apply changes joint i of an Active command, given the joint's angle and speed.
func (f Fence) Apply(c *hal.Command, i int, angle, speed float32) {
	var outward float32 // the direction of the stop that the joint is at, or 0
	ahead := angle + speed*fenceTime
	switch {
	case c.Kp[i] != 0:
		return
	case ahead >= f.Max:
		outward = 1
	case ahead <= f.Min:
		outward = -1
	}
	if c.Torque[i]*outward > 0 {
		c.Torque[i] = 0
	}
	if c.Velocity[i]*outward > 0 {
		c.Velocity[i] = 0
	}
	if speed*outward > 0 && c.Velocity[i] == 0 {
		c.Kd[i] = max(c.Kd[i], f.DampKd)
	}
}
