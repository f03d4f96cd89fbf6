// Package plan turns a program into something that runs: it optimises the steps, gives each
// buffer a place in one arena, and traces values or their ranges through the steps.
//
// A model has two plans, which share their inputs and outputs. The fast one comes from [Optimise], which joins and
// drops steps without changing a bit of the result, and then [ForRunning]. [Plan.FindEarly] finds the part of it that
// can be done before all inputs are known.
//
// The plain one comes from [ForTracing], and keeps each ONNX node's steps apart so that it can name one. On it, a
// [Tracer] finds where a NaN came from, [Prove] shows that none can arise from inputs within given ranges, and
// [Search] looks for an input that makes one where that proof fails.
package plan
