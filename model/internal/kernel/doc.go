// Package kernel holds the inner loops of inference. Each exists in portable Go,
// and in AVX2 and NEON assembly that is chosen at start-up. All three give the
// same bits (NaNs count as equal), pass NaN on, and allocate nothing. On 32-bit ARM
// the Go ones call on the CPU's scalar fused multiply-add, if it has one.
//
// # Products
//
// Every output of a product starts from its bias and takes one fused
// multiply-add per input, in the order of the inputs. So a row gives the same
// bits through [Dense.Apply], [Dense.ApplyRows], [Dense.Slide] and, with no bias, [MatMul].
//
// [NewDense] packs constant weights once, at load:
//
//	d := NewDense(Matrix{w, in, out, 1, in}, bias, Activation{Kind: Elu, Alpha: 1}) // Gemm, transB=1
//	d := NewDense(Matrix{w, in, out, out, 1}, nil, Activation{})                    // MatMul
//	d.Apply(y, x)                     // one row
//	d.ApplyRows(y, out, x, in, rows)  // several rows, each side with its own stride
//	d.Accumulate(y, x)                // start from y, not from the bias
//
// Packed so, a layer reads four long streams, which keeps more cache misses in flight than one. On Linux the
// weights lie on transparent huge pages, if the kernel allows it.
//
// A recurrent cell is one Dense over the concatenation of x and h, or Apply on x
// and then Accumulate on h. A convolution is [Dense.Slide] over an image with
// its channels last: it reads its windows in place, and a depthwise one has a kernel of its own.
// [MatMul] multiplies two matrices that are only known at run time.
//
// [NewCompact] stores weights in 16 bits if they lose nothing by it. They are widened as
// they are read, so the sums are the same. [HalvesPay] says when that is faster.
//
// # Vectors
//
// [Activation.Apply], [Op.Apply] and its scalar forms, [Normalise], [Clip] and [Log]
// work on len(dst) elements. dst may be the same slice as an operand, but must
// not overlap one in any other way; the result of a product overlaps no operand.
// Slices need no padding or alignment. One that is too short is a panic.
//
// A fused step gives the bits of the separate steps: Swish is x * Sigmoid(x),
// and Normalise is Sub and then Div.
//
// # Choosing
//
// [Name] tells which kernels run. TROT_KERNEL=portable in the environment forces
// the Go ones, and so does [UsePortable] in a test. Packed weights suit all three.
//
// # Changing a kernel
//
// "go generate" writes the assembly for both CPUs from the descriptions in gen. An activation is a case in
// [Activation.At], which is the reference, and a formula in gen/formulas.go. The tests compare the assembly
// with the reference; run them for the other CPU too:
//
//	GOARCH=arm64 go test -exec qemu-aarch64 ./model/internal/kernel
package kernel
