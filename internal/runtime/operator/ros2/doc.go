// Package ros2 makes a run a ROS 2 node, with no ROS: it is a DDS participant that follows ROS's rules for names.
//
// Attach adds the node to a session. Two goroutines then work beside the tick. That of package dds receives, and
// passes commands to the operator's desk (commands.go). The node's own publishes the session's latest status
// (sensors.go and diagnostics.go). The tick only takes a waiting request for a mode, from an atomic variable, so
// nothing on the network can hold it up. Neither goroutine allocates.
//
// names.go has the names of topics and types, messages.go their encodings, and graph.go the message by which the
// node appears in ROS's tools. problems.go counts and explains what was refused.
//
// ROS's tools refuse a topic with two types, so the node subscribes to cmd_vel with the type that it sees being
// published, and with Twist until then. The mode topic has a socket apart from cmd_vel and the external terms, so a
// flood on those cannot hold up a stop. Each of the three sockets gets about a fifth of a CPU at most.
package ros2
