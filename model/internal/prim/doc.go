// Package prim holds the few primitives that every ONNX operator is made of, and the builder that
// strings them into a program. Each primitive can run, and can bound its result given bounds on
// its operands. So an operator gets constant folding, range analysis and fusion without asking.
//
// program.go has the terms: a [Value] is a shaped [Span] of a [Buffer], and a [Step] fills one buffer with an [Op].
// The [Builder] has a method for each primitive, beside the Op that it emits:
//
//   - functions of elements, in unary.go, binary.go and select.go;
//   - rearrangements, in arrange.go, nearly all of which become a [Move];
//   - products, in dense.go, matmul.go and convolve.go;
//   - work along an axis, in reduce.go, scan.go, lines.go and resample.go.
//
// The bounds are each an [Interval]. They allow for rounding, so a bound that is finite proves the result finite.
package prim
