// Package witmotion reads and emulates a WitMotion IMU on a serial line.
//
// An IMU that does not stream acceleration, rates and angles at 200 Hz is set to do so at each start, even from its
// factory rate of 9600 baud. Its filter is always set to 94 Hz, and its magnetometer is left out. Nothing is saved in
// it. Some models take a new rate only once it is saved, and the user is then warned.
package witmotion
