// Package record is the flight recorder, and reads its logs back. A log is an MCAP file
// that holds the configuration, the models, and every input and output of every tick.
//
// The [Recorder] copies each tick into a ring, with no lock, wait or allocation. Another goroutine writes the ring
// out and syncs the file. If the ring fills, ticks are lost and the log marks the gap; only in virtual time does the
// tick wait instead. A snapshot of the controller follows each gap, so that a replay can resume there.
//
// Chunks are uncompressed, and the file has every checksum and index of MCAP's specification. Each message also ends
// with a CRC-32 of its own, so a [Log] can read every whole tick of a chunk that a power cut has left unfinished.
//
// Under a budget, budget.go deletes older logs, and idle.go holds idle ticks in memory until something happens.
// A run that is killed while idle therefore lacks its last idle stretch.
package record
