// Package control decides, tick by tick, what a robot's motors are told: it holds the
// modes, the safety rules and the faults. It reads no clock, file or socket and starts no
// goroutine, so the robot, the simulator and a replay run the same function to the same bits.
package control
