package main

import "math"

// The activations that a slider applies to its sums before it stores them.

// rectify applies Relu to the first n registers, and overwrites the two after them.
func rectify(m machine, n int) {
	zero, mask := n, n+1
	m.emit(step{op: opXor}, zero, []int{zero, zero})
	for sum := range n {
		m.emit(step{op: opLessEq}, mask, []int{sum, zero})
		m.emit(step{op: opAndNot}, sum, []int{sum, mask})
	}
}

// rectifyWide is rectify in AVX-512, where a comparison gives a mask register.
func (m *avx2) rectifyWide(n int) {
	m.ins("VPXORD Z%d, Z%[1]d, Z%[1]d", n)
	for sum := range n {
		m.ins("VCMPPS $0x16, Z%d, Z%d, K1", n, sum) // not less or equal, which NaN is too
		m.ins("VMOVAPS.Z Z%d, K1, Z%[1]d", sum)
	}
}

// The usual HardSwish is x times its gate, which is slope x + middle, limited to [0, 1]. The gate is never -0,
// so the CPUs agree on its maximum with 0.
const slope, middle = 1.0 / 6, 0.5

// swish applies HardSwish to the first n registers, and overwrites the four after them.
func swish(m machine, n int) {
	alpha, gamma, gate, limit := n, n+1, n+2, n+3
	number := func(dst int, x float32) { m.emit(step{op: opConstant, imm: math.Float32bits(x)}, dst, nil) }
	number(alpha, slope)
	number(gamma, middle)
	for sum := range n {
		m.emit(step{op: opMul}, gate, []int{sum, alpha})
		m.emit(step{op: opAdd}, gate, []int{gate, gamma})
		number(limit, 0) // AVX2 has no register left for each limit
		m.emit(step{op: opAtLeast}, gate, []int{gate, limit})
		number(limit, 1)
		m.emit(step{op: opAtMost}, gate, []int{gate, limit})
		m.emit(step{op: opMul}, sum, []int{sum, gate})
	}
}

// swishWide is swish in AVX-512, and overwrites five registers.
func (m *avx2) swishWide(n int) {
	alpha, gamma, zero, one, gate := n, n+1, n+2, n+3, n+4
	for i, x := range []float32{slope, middle, 0, 1} {
		m.ins("VBROADCASTSS constants<>+%d(SB), Z%d", 4*m.constant(math.Float32bits(x)), n+i)
	}
	for sum := range n {
		m.ins("VMULPS Z%d, Z%d, Z%d", alpha, sum, gate)
		m.ins("VADDPS Z%d, Z%d, Z%[2]d", gamma, gate)
		m.ins("VMAXPS Z%d, Z%d, Z%[1]d", gate, zero)
		m.ins("VMINPS Z%d, Z%d, Z%[1]d", gate, one)
		m.ins("VMULPS Z%d, Z%d, Z%[2]d", gate, sum)
	}
}
