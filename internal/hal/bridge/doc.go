// Package bridge is both ends of the serial protocol: the hal.Robot that the
// host drives, and a Device that stands in for the firmware in front of a simulator.
//
// docs/protocol.md has the rules. On the host, robot.go polls and commands, handshake.go starts a session, rate.go
// raises the baud rate, and short.go leaves unchanged fields out of commands. The files named device are the other
// end. Both ends add to the link errors, so one bad frame can count more than once.
//
// The two ends always find each other again after a change of rate. A host that exits switches back. After one that was
// killed, the next host's hellos are garbage to the device, which falls back and answers the third. A device that was
// reset or has fallen back is found by polls at the starting rate, so a run sees missing states before it learns of the
// reset. If the line no longer carries the rate, the new trial finds a slower one.
//
// A [Device] checks the joints' count, names and order, where the firmware knows no names and checks its ceilings. It
// leaves the limit on the total torque to its motors.
package bridge
