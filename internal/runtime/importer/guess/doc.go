// Package guess finds how a network was trained when no file says: its observation, joint order, gains and pose.
//
// Walks are the costly part, so the search first ranks what it might try. Every choice has a cost, which is roughly
// the negative logarithm of its chance:
//
//   - probe.go measures how each output of the network depends on each input.
//   - layouts.go lists the observations that fill the input, and evidence.go prices each by those measurements.
//   - body.go finds the robot's legs, and orders.go the ways to number their joints.
//   - settings.go lists the usual values of all else, with poses.go for the pose. hints.go adds the numbers in
//     any config beside the model.
//
// A candidate is one choice for each setting; spec.go makes it a policy, and walk.go walks that on bare physics.
// search.go draws cheap candidates, improves the best one setting at a time, and draws dearer ones until one walks
// well. verdict.go says how sure that is. The result depends neither on the number of cores nor on their speed,
// unless the time limit cuts the search short.
package guess
