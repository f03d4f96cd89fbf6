// Package operator gathers what people and programs ask of the robot, from any goroutine, and hands it to the tick,
// which never waits for them.
//
// Everything meets at the Desk: requests for a mode, the choice of policy, external terms (external.go) and the
// velocity. A velocity belongs to a Source (source.go), and goes to zero when that is lost. After a pause of the whole
// process, what has waited is refused (pause.go).
//
// On each tick the Desk is polled first, then Calls, for programs that wait for a request's outcome, and last the
// Pilot, which starts an automatic run and ends every run.
//
// The sources of commands are in the packages below: keyboard, gamepad, socket, ros2 and monitor. gamepad.go and
// remote.go bring a gamepad and a factory robot's handset to the Desk.
package operator
