// Package bno085 is CEVA's BNO085 and BNO080, on a UART or on I2C. The chip has no registers: it exchanges packets.
//
// packet.go and report.go are those packets, and frame.go their framing on a UART. A hub holds the conversation,
// from the reset to the stream of reports, and does no I/O. A link carries its packets, and an IMU polls the two
// beside the tick. Chip is the emulator, which UARTChip and I2CChip put on a line.
package bno085
