// Package torchscript converts a TorchScript file to ONNX, without PyTorch.
//
// The file is a zip (package archive) with the modules and their weights in a pickle (package pickle), and their
// methods as text (package syntax). Nothing in it is executed. The converter reads forward's text with a stand-in
// for the observation that has a shape but no values. Numbers, lists and conditions are worked out on the way
// (eval.go, plain.go), and each operation on a tensor adds nodes to the ONNX graph (ops*.go). Only the operations
// in those files' tables exist, so the code can reach no file, network or process. The result is always that of
// evaluation mode.
//
// A tensor is a strided view of a storage, as in PyTorch, so that a write through one view shows in the others
// (tensor.go). What forward changes in its module, or takes as an argument and returns, is recurrent state, which
// becomes an input and an output (state.go). The file holds no input shape, so shapes are tried in dry runs, which
// write nothing (search.go).
package torchscript
