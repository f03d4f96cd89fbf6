// Package chip is what IMUs on I2C and SPI share: their registers, a poller that
// keeps them off the control thread, and a fake on periph's interfaces.
//
// The tick takes the newest sample, so a slow bus makes the state older and never the tick later. A chip that gives
// nothing new for a second is reset and set up again, as one that lost power must be. One that is set up already is not
// reset at the start.
//
// The fakes have their chips' reset times, ranges, bias and noise, the ICM-42688-P's sticking gyro, and the identities
// of the MPU-6050's relatives. `trot sim` serves the body's true motion on the line imu.sim, and the real driver and
// filter then run on a fake that feels it.
package chip
