// Package calibrate finds a robot's zeros, directions, swapped motors and the IMU's mounting from what a person does to
// it by hand, and saves them in its robot.yaml. No motor is ever driven.
//
// A Guide asks a User for one pose or movement at a time: guide.go has the steps, motors.go the one that finds each
// joint's motor, and joint.go a short form for one joint. watch.go reads the limp robot meanwhile. The prompts are
// worked out from the robot's geometry, in words.go and pose.go, so that they suit any URDF.
//
// The result is Findings. changes.go and mounting.go turn those into values for robot.yaml, and save.go writes them
// into the user's own text, with a backup.
package calibrate
