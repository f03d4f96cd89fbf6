// Package session puts one run together. Every command and the public API start one in the same way:
// fill in a [Plan], and [Open] it. That checks the policies against the robot, reaches the robot through
// the plan's [Connector], and wires the controller, the operator's desk and the loop. The caller may
// then add a log, operators and observers, and calls [Session.Run].
package session
