// Package lite3 drives DeepRobotics' Lite3, which takes its commands as plain UDP datagrams.
//
// The robot does not answer: it streams its state to one address, which a file on it names. It obeys commands once
// its joints have been homed, which moves the legs, and control has been taken. After a second without commands it
// takes control back and damps.
//
// codec.go is the datagrams, driver.go is a factory.Protocol, and emulator.go the robot.
package lite3
