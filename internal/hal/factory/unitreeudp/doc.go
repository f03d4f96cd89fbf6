// Package unitreeudp drives Unitree's Go1, A1 and Aliengo, which take their commands as plain UDP datagrams.
//
// There is no handshake. The robot answers each command with a state, is silent otherwise, and may keep its last
// command for ever. So even to read it, the driver must send something: it sends damping, and falls silent if
// the first answer shows that something else holds the robot up.
//
// layout.go, command.go and state.go are the datagrams, driver.go is a factory.Protocol, and emulator.go the robot.
package unitreeudp
