// Package perception gives a run the terms that no motor bus carries: height scans, depth images and other
// external terms. A program supplies any of them through the operator's desk. A height scan can also be
// measured in a simulator ([Scan], [Scanner]), or worked out from the legs where the floor is flat ([Floor]).
//
// All of these fill in control.Input.External, before the controller's step. So the log holds the values, the
// controller judges their age, and a replay needs none of this package.
package perception
