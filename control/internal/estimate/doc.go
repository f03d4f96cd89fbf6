// Package estimate finds the base's velocity, which no motor bus reports. A Kalman filter with one variance
// predicts it from the accelerometer, if there is one, and corrects it by the velocity at which each foot would
// not slip.
//
// A foot counts by the load that its joints' torques imply. A robot that reports no torque is given what its PD law
// predicts. A leg that swings hard looks loaded too, so a foot counts for next to nothing if it both misses the
// prediction and jumps from one tick to the next. A wheel adds its rolling speed, along the plane through the
// loaded wheels.
//
// Doubt is the mean distance between the estimate and the loaded feet. It counts only while they bear over half of
// the weight, and cannot show an error that all of them share. A robot whose feet bear next to nothing is taken to
// hang, at rest. So is one whose torques read far too low.
package estimate
