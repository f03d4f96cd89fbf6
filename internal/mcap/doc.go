// Package mcap writes and reads the part of the MCAP container that Trot's logs use: uncompressed
// chunks of CDR messages, attachments, every checksum, and the index. See https://mcap.dev/spec.
//
// A file is a header, then attachments and chunks, each chunk followed by an index of its messages, and last a
// summary. The [Writer] sends a chunk and its indexes in one write, so a file that is cut off loses little.
//
// The [Reader] goes through a file from its start, and needs no summary. It checks each record as it comes
// (verify.go). At damage it returns a [*Damage], and goes on from the next chunk that it can find.
//
// [CDR] encodes and decodes the messages themselves, and writes their schemas.
package mcap
