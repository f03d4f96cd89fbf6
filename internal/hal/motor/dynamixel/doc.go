// Package dynamixel drives and emulates Dynamixel X-series servos, with Protocol 2.0.
//
// A servo keeps each error until it is rebooted, but cuts its torque only for those chosen in its Shutdown register.
// The driver takes those, and an encoder error, for a fault, one tick after the servo first signals them, and reboots
// the servo when the fault is cleared or a run starts. Any other error, which by default is a supply voltage out of
// range, gives one warning.
//
// The emulator likewise keeps an error after its cause has gone, and is silent for 0.3 s while it reboots. Its watchdog
// stops it where it is, with its torque on.
package dynamixel
