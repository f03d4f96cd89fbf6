// Package attitude finds which way is up from a gyro and an accelerometer.
//
// A walking robot's accelerometer seldom points up, but its velocity stays
// bounded. So the filter integrates the horizontal acceleration, and takes a
// velocity that keeps growing for a tilt. Nothing corrects yaw.
//
// The gyro's bias is taken from half a second of rest, up to 20 °/s on each axis, and is refined at every later rest.
package attitude
