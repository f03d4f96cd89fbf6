// Package witness tells a machine that stalled from a program that is at fault.
//
// The safety rules are right to stop a real-time run on a machine that stalls, but a fault's code cannot show that
// it did: a tick that is slow by itself gives the same one. So a process of its own, which shares nothing with the
// run, measures its own wake-ups on every CPU meanwhile. A run that failed is made again only if that process was
// held up too, only a few times, and never after an unsafe command.
//
// Tests use Supervise. Scripts use internal/tools/witnessed.
package witness
