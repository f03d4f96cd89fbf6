// Package factory drives robots as their makers ship them: over a network, through the robot's own motor controller.
//
// Such a robot streams its state, wants a command every few milliseconds, and may keep its last one for ever. So
// what a bridge's firmware does is done here, by a sender beside the tick. It holds the arming interlock, repeats
// the tick's last command, and damps when the tick or the robot falls silent. Package watcher damps if this whole
// process dies or freezes. Nothing here can help once the cable is out.
//
// A [Protocol] holds all that differs between robots. The sender runs on a goroutine in real time and as a timer in
// virtual time, where a run is the same every time.
//
// robot.go is the tick's side and sender.go the sender's; they meet only through values that neither waits for.
// inbox.go takes the robot's states, examine.go is for `trot doctor`, and motors.go is what emulators share.
package factory
