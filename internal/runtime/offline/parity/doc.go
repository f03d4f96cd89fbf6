// Package parity checks a policy's pipeline against a trace from the training side, and
// works out from the numbers which convention differs. Each stage is fed the trace's own
// upstream values, so that one mistake does not hide behind another.
//
// csv.go reads a trace, and columns.go puts its columns in the policy's order. parity.go runs the pipeline on them.
// Throughout, "ours" is what Trot computed and "theirs" is what the trace holds. The stages are judged in order:
//
//   - the history's layout (history.go), and then each term's newest frame (observation.go). A height scan cannot be
//     computed afresh, so scan.go and relief.go test that its ground stays in place as the base moves;
//   - the action (network.go);
//   - the targets (targets.go).
//
// Each of those files tries the causes that are peculiar to its stage. explain.go has those that any stage can have,
// such as a sign, an order, a lag, a scale or an offset, and fit.go the lines that it fits.
package parity
