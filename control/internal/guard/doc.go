// Package guard holds the safety tests themselves; package control decides what follows from them.
//
// Readings are judged in three steps. Sensors refuses what no sensor could read. Encoders, Attitude and Repeats
// check each signal against the others and against its past. Travel compares each joint with the same
// joint of the other legs. On the way out, Limit keeps a joint's command within its range and its torque,
// and Push does that for a joint which is asked for a speed or a torque.
//
// No single signal is believed, since a sensor that has failed often still gives numbers that could be true.
// For the same reason a limit only takes effort away: one that steered toward a wrong reading would kick the joint.
//
// A position target is a way to ask for torque, and a policy with a soft kp asks for angles that its joints never
// near. Clamping those breaks its gait. So Reach lets a target lie past the range while the joint itself is far from
// the end stop. At the stop, the command is what a clamp gives.
//
// Streak and Window count how long and how often something has been wrong. edition0.go has the two tests that
// only the replay of old logs still runs.
//
// Every comparison is written so that NaN takes the safe branch. What is wrong is named with strings
// made beforehand, so as not to allocate.
package guard
