// Package servo is what chains of position servos share. They have tables of
// registers, which one packet writes in all of them, or asks all of them to read out in turn.
//
// Opening reads each servo's model, mode and limits, because a servo stops short of a goal beyond its limits with no
// error. Each arming writes the gains and lifts the speed and acceleration profiles, which would make the servo lag.
// After each command one servo is asked whether its torque is still on, so one of twelve that drops out is named within
// 12 ticks.
//
// An emulated servo is a spring with the robot's stand gains, scaled by its P gain over the factory value. With its
// torque off it drags by the robot's damping kd. It has no backlash and no speed limit.
package servo
