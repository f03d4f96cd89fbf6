// Package conformance holds a device to docs/protocol.md, from the host's end of the line. It serves both
// `trot hil --conformance` and the tests of Trot's own devices, which can also see the motors.
//
// The motors may be real. So a sound command only damps, and a command that should be refused is made harmless in case
// it is obeyed: the limit that it breaks is first configured to be small, and a sound command follows it at once.
//
// run.go has the table of checks, link.go sends and awaits frames, and bench.go has the steps that checks are made
// of. Each other file has the checks of one part of the protocol.
package conformance
