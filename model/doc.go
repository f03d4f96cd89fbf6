// Package model runs ONNX networks on one thread, with no allocation and with the same bits on
// every CPU. It is useful without the rest of Trot.
//
// Loading checks the file, fixes every shape and packs the weights. The resulting [Model] never
// changes, and goroutines may share it. Each runs it through a [Session] of its own.
//
// All values are float32, whatever their type in the file. Integers are exact up to 2^24 and never wrap,
// booleans are 0 and 1, and a cast between floats does not round. An integer divided by zero gives NaN or Inf.
//
// A session keeps nothing between runs. For a recurrent network, copy the state outputs to the state inputs.
//
// # Inside
//
// A file passes through the packages under internal in this order:
//
//   - decode checks the wire format, inlines functions and branches, and reads the tensors. onnx-go decodes the nodes.
//   - ir is the graph as the file has it, and the limits.
//   - ops is the table of operators, each written in primitives.
//   - prim has the primitives. Each can run, and can bound its result.
//   - plan fuses steps, composes copies, cancels transposes, lays out memory, traces and proves.
//   - kernel has the inner loops.
//
// To add an operator, add its entry to a table in ops. Folding, fusion and range analysis follow from the
// primitives that it uses. The optimised plan gives the same bits as the plain one, which is how
// [Session.FirstNonFinite] can name a node that was fused away.
//
// The proof carries an interval for each value, and does not know how two values relate, so it doubts Sqrt(x - x).
// It does follow a comparison with a number into a Where.
package model
