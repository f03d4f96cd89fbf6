// Package replay runs a log's ticks through a controller again, and compares what comes out.
//
// Run (replay.go) hands each tick to one of two players:
//
//   - rerun.go uses the log's own policies. compare.go demands the same bits, unless a tolerance applies, and names
//     the first field that differs. After a gap in the log, it goes on from the next snapshot.
//   - shadow.go runs another policy on the logged states, and tally.go sums up how its targets differ.
//
// batch.go replays many logs at once.
//
// A log can also be exported. arrays.go writes every tick as it was logged, and trace.go writes one walk as a trace
// for package parity.
package replay
