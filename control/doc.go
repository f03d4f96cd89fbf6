// Package control decides, tick by tick, what a robot's motors are told: it holds the
// modes, the safety rules and the faults. It reads no clock, file or socket and starts no
// goroutine, so the robot, the simulator and a replay run the same function to the same bits.
//
// Make a [Controller] with [New], and call [Controller.Step] once a period. All that a tick depends on is in its
// [Input], and all that it decides, a [Fault] included, is in its [Output].
//
// # One step
//
// Step is in controller.go, and goes through the other files in this order:
//
//  1. sense.go decides whether the robot's state is good. A good one updates the base's velocity, in estimate.go.
//  2. modes.go applies the operator's request. A robot that is passive or damping gets its command at once.
//  3. checks.go applies the rules on the link. A bad state is then ridden out on the last command, for a while.
//  4. checks.go and motion.go apply the rules on the body and the legs.
//  5. Each joint gets a target: from the policy in walk.go, from a ramp in modes.go, or from the operator in jog.go.
//  6. command.go turns the targets into a command within the robot's limits. speed_torque.go holds what differs
//     for a joint whose target is not an angle.
//
// A rule has three ways to act. It may change the command and be counted in [Output.Rules], sit the robot down with
// a warning, or return a fault. A fault damps the robot until the operator clears it.
//
// # The rest
//
// The thresholds that users set are in limits.go, and the fixed ones stand beside their rules. binding.go fits a
// policy to a robot, once. snapshot.go lists all that Step remembers, so that a replay can start within a log.
// The tests of single readings and commands are in the package internal/guard.
//
// A log replays under the [Limits.Edition] that it ran with, so a rule that has changed keeps its earlier form too.
package control
