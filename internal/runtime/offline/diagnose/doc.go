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
// The motion needs no torque or foot sensors. Inverse dynamics give the torque that each joint needed, and what its
// motor's command did not supply must have come from the floor. On a sound robot those foot forces carry the body,
// their moments balance, and each foot is either free of force or still on the floor. Thresholds scale with the
// robot's weight and the length of its legs. The first half of standing up is left out, and so are ticks with the
// belly on the floor or a large tilt, since a fall fits every flaw.
//
// What enough excerpts agree on becomes a Cause, in words (cause.go) and with its fix (fix.go). A cause must show in
// two excerpts, in half of the walking, or just before a fault.
package diagnose
