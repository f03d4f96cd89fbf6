// Package jog moves a robot that has no policy yet: one joint at a time, or to stand and sit.
//
// It is an ordinary session, so every safety rule and the log work as in a run. The controller has the mode and its
// rule. Plan stands in for the policy, an Operator takes the keys and the gamepad, and a Tour takes their place when
// nobody is there.
package jog
