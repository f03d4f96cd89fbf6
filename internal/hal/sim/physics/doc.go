// Package physics moves a floating tree of rigid bodies on a ground that stands still.
//
// A step is one of semi-implicit Euler, and allocates nothing. It builds the joint-space mass matrix (body.go),
// factors it along the tree (factor.go), and finds the impulses of motors, joint friction, end stops (joint.go) and
// contacts (contact.go) together, by warm-started Gauss-Seidel sweeps. The velocities are the base's linear and
// angular ones, in the world's axes, and then one per body.
//
// Contact is rigid and inelastic, with a round friction cone, between the ground and each body's deepest few points
// (collide.go). A foot can touch a tread and a riser at once, and rolls round an edge. Edges also meet rods along
// the limbs and the trunk (rod.go). A wheel is a cylinder that touches at its rims, with no rolling resistance
// beyond its joint's friction (wheel.go). The robot's own parts never collide with each other.
//
// The same inputs give the same bits on one CPU architecture. Between architectures the last bits differ, so a long
// walk drifts apart.
package physics
