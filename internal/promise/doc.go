// Package promise holds today's Trot to what its releases promised. It is for tests alone.
//
// testdata has a folder for each release, named by its commit and never changed. Its lists folder states the release's
// flags, JSON fields, socket protocol and codes, one fact to a line. The package that owns each of those describes
// today's in the same lines, with the help of [Fields] and [Values], and passes them to [Keep]. The folder's other
// files are samples from that release, which this package's own tests open and replay.
package promise
