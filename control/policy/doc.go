// Package policy turns sensor readings into joint targets as training did:
// observation terms, history, networks, and action scaling. It applies no safety rule.
//
// A [Spec] is what a policy.yaml says. [New] checks it, loads its models and lays out its observations, which gives
// a [Policy] that never changes. A [Pipeline] holds all that does change, and runs each tick in three steps:
//
//  1. [Pipeline.Observe] computes each term from the [Readings], and stacks it with its history (observation.go).
//  2. [Pipeline.Infer] runs the networks in order, and leaves the raw action (infer.go).
//  3. [Pipeline.Commit] turns that action into targets, and makes the tick part of the past (action.go).
//
// A caller that finds the action bad leaves out the third step, and the tick then leaves no trace.
//
// Each kind of term is a row of table.go, whose functions are in the term_*.go files and in supplied.go. network.go
// wires the networks' inputs. slow.go is for networks that run beside the tick, and early.go for the work that can
// be done before the state arrives.
package policy
