// Package config reads the two files that describe a run: policy.yaml and robot.yaml. It also holds the built-in
// robots and the demo policy, in builtin/.
//
// policy.go finds a policy's folder. policy_spec.go and policy_terms.go read its file into a policy.Spec, which
// package policy then checks. Its errors are given the line of the key that they name.
//
// robot.go opens a preset, a robot.yaml or a bare URDF. A file with a `base` is read over that preset's own. Then:
//
//   - robot_body.go takes the joints, bodies and feet from the URDF, and puts the joints in the hardware's order;
//   - robot_joints.go reads the limits, poses and gains, and derives from the body those that no file states;
//   - robot_wheels.go tells wheels from feet;
//   - robot_factory.go chooses the hardware, which package backend reads;
//   - safety.go and gamepad.go each read their section.
//
// The first mistake in a YAML file sticks to it, and later reads give harmless values. So the readers check for
// errors only before a step that needs sound values.
package config
