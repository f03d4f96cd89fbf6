// Package gamepad reads a gamepad through Linux's evdev.
//
// layout.go says what each control does, and fit.go adapts that to a device: a pad with no stop button is refused, and
// one with the axes 2 and 5 but not 3 turns with axis 2, unless that rests off centre as a trigger does.
//
// A pad sends only changes, so one that is out of range looks like one whose sticks are held still. That is why its
// command lapses. When a pad is plugged in, or the kernel has dropped events, its state is read afresh, and of the
// buttons that are already held only a stop counts. While a stop is held, no other button counts.
package gamepad
