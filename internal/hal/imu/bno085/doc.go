// Package bno085 is CEVA's BNO085 and BNO080, on a UART or on I2C. The chip has no registers: it exchanges packets.
//
// packet.go and report.go are those packets, and frame.go their framing on a UART. A hub holds the conversation,
// from the reset to the stream of reports, and does no I/O. A link carries its packets, and an IMU polls the two
// beside the tick. Chip is the emulator, which UARTChip and I2CChip put on a line.
//
// The chip is reset at each start, and nothing is saved in it. It is asked for the gyro and the attitude without the
// magnetometer at 200 Hz, and for the acceleration at 100 Hz. A chip that restarts has a new heading, so that is a
// fault. Neither link has a checksum: sampler.go drops what cannot be true, but a flipped bit in a value's low byte, up
// to 0.25 rad/s on the gyro, cannot be seen.
//
// The emulator grants other rates than were asked for, joins reports, splits reads, restarts, holds the I2C clock,
// flips bits, and loses bytes that come too fast.
package bno085
