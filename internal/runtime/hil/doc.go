// Package hil runs scenarios: a timeline of commands and injected faults, and what must come of them.
// A run only records; the expectations are judged afterwards, in the same way for every target.
//
// Reading: scenario.go loads a file, with its timeline (timeline.go, external.go), its expectations (expect.go) and
// what it needs of the robot (needs.go).
//
// Running: a Runner sets up a testbed for its target (target.go, firmware.go), and opens an ordinary session on it. A
// director plays the operator between the ticks. Each fault is a function of time in one schedule (fault.go), and
// acts at one of four places:
//
//   - on the frames of a line (link.go, datagram.go);
//   - on what the driver reads or writes (sensors.go);
//   - on the controller's input (director.go, external.go);
//   - on the simulated robot and its emulated devices (plant.go, can.go).
//
// Judging: the run leaves a trace of what the host saw and of what was true. judge.go holds the expectations against
// it. limits.go checks every command against the robot's limits, whatever the scenario expects.
package hil
