// Package sim is a simulated robot: a physics engine behind hal.Robot, moved on by its caller's clock.
//
// [Options.Open] makes a [World] on package physics, or on MuJoCo. A World is bare motors and sensors, which is what an
// emulated device stands in front of. [World.Robot] adds the arming interlock, for a controller with no such device.
//
// The engines' motors and sensors are ideal. The flaws of package flaw are acted out around them, and so alike on both:
// delay.go holds commands and readings back, motor.go changes what the motors do, imu.go what the IMU reads, and
// noise.go adds noise. Only payload, friction and a lower torque limit are left to the engine.
//
// truth.go and effort.go judge a walk by what really happened, and published.go shares some of that with other
// goroutines.
package sim
