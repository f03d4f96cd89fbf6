// Package model runs ONNX networks on one thread, with no allocation and with the same bits on
// every CPU. It is useful without the rest of Trot.
//
// Loading checks the file, fixes every shape and packs the weights. The resulting [Model] never
// changes, and goroutines may share it. Each runs it through a [Session] of its own.
//
// All values are float32, whatever their type in the file. Integers are exact up to 2^24, and
// booleans are 0 and 1.
package model
