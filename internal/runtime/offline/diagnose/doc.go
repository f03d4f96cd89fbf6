// Package diagnose names, from a log alone, the ways in which a robot differs from its description.
//
// A sampler keeps a few excerpts of the log. Each is examined by itself (examine.go):
//
//   - the gyro against the attitude (gyro.go);
//   - the reported torque against the commands (torque.go);
//   - the motion against the laws of mechanics (motion.go). A replica finds, by inverse dynamics, the forces on a robot
//     with given flaws that moved as logged, and misfit scores how far they break those laws. Each suspect is tried
//     at several sizes (search.go), and the one that lowers the score most is the cause;
//   - the floor's grip, if nothing else was found (floor.go).
//
// What enough excerpts agree on becomes a Cause, in words (cause.go) and with its fix (fix.go).
package diagnose
