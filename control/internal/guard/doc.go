// Package guard holds the safety tests themselves; package control decides what follows from them.
//
// Readings are judged in three steps. Sensors refuses what no sensor could read. Encoders and Attitude
// check each signal against the others and against its past. Travel compares each joint with the same
// joint of the other legs. On the way out, Limit keeps a joint's command within its range and its torque,
// and Push does that for a joint which is asked for a speed or a torque.
//
// Every comparison is written so that NaN takes the safe branch. What is wrong is named with strings
// made beforehand, so as not to allocate.
package guard
