// Package rehearse warms the caches just before a tick needs them.
//
// A step that follows a sleep takes several times as long as one that follows another step, since the weights, the
// code and the branch history have left the core. So a [Rehearsal] repeats the previous tick on a spare controller,
// which shares the weights and nothing that changes, and throws the result away.
//
// A [Timer] fits those runs in before a deadline; benchmarks use it too. The deadline is when the tick is due, or,
// if the driver lends out a wait that is long enough, the earliest of the state's recent arrivals. A run begins only
// if it should end well before that, and never once the state has come. The rest of the time goes to slices of the
// [Weights], each about a microsecond long, with a look at the line between any two.
//
// The timer learns how long a run and a slice take, and how late the core wakes from its sleep.
//
// A trial rehearses every other tick for 32 ticks, and switches the rehearsal off unless that saves a tenth of the
// time from state to command. It is repeated after 256 ticks, and then less often while the verdict holds.
// Frequent overruns switch it off too.
package rehearse
