// Package wire encodes and decodes the serial protocol of docs/protocol.md. It does no I/O,
// and the messages of a control cycle allocate nothing.
//
// frame.go finds frames in a stream of bytes, and checks their CRC. The payloads are in handshake.go for the start of a
// session, cycle.go for commands and states, offer.go for faster rates, and short.go for commands that leave fields
// out. fields.go reads and writes their numbers.
//
// firmware/core has the device's side in C. Both are tested against testdata/vectors.json.
package wire
