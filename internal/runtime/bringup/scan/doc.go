// Package scan finds what is on a computer's serial ports and CAN interfaces, for `trot doctor --scan`.
//
// ports.go says where to look. probes.go lists each protocol's way to ask who is there, in the order of trial, and
// which of them change something. scan.go tries them on a port, and section.go writes the findings as robot.yaml.
package scan
