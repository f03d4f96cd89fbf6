// Package doctor checks a computer and the robot on it. It only reads: no command is sent to any motor.
//
// Examine goes from the computer (host.go) over its ports (links.go) to the robot, which it reads for a second
// (robot.go). That survey is then judged part by part: the motors and the battery (motors.go), the link's timing
// (timing.go), the IMU (imu.go) and the stop circuit (stop.go). Last come the checks that a run makes before it arms
// (arming.go). A failure stops only the checks that depend on it, so that one run shows as much as it can.
package doctor
