// Package rehearse warms the caches just before a tick needs them.
//
// A step that follows a sleep takes several times as long as one that follows another step, since the weights, the
// code and the branch history have left the core. So a [Rehearsal] repeats the previous tick on a spare controller,
// which shares the weights and nothing that changes, and throws the result away.
//
// A [Timer] fits those runs in before a deadline; benchmarks use it too. A trial compares ticks with and without
// them from time to time, and switches them off where they gain nothing.
package rehearse
