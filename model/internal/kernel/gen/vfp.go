package main

import "fmt"

// vfp writes the scalar loops of 32-bit ARM. Go's assembler names only every other single register,
// and has no load of several, so those instructions are WORDs, as on arm64.
type vfp struct{ source }

// General registers of the loops.
const (
	vfpCount, vfpY, vfpX, vfpWeights, vfpStride, vfpTaps, vfpAt = 1, 2, 3, 4, 5, 6, 7
)

// vfpGroup is how many weights one instruction loads.
const vfpGroup = 8

func (m *vfp) word(code int64, format string, args ...any) {
	m.ins("WORD $0x%08x // %s", code, fmt.Sprintf(format, args...))
}

// single places a register's number, whose lowest bit lies apart from the rest.
func single(register, high, low int) int64 { return int64(register>>1<<high | register&1<<low) }

// transfer is vldmia or vstmia for n registers from first on. With advance, it steps base past them.
func (m *vfp) transfer(name string, base int, advance bool, first, n int) {
	code, mark := map[string]int64{"vldmia": 0xec900a00, "vstmia": 0xec800a00}[name], ""
	if advance {
		code, mark = code|1<<21, "!"
	}
	m.word(code|int64(base<<16|n)|single(first, 12, 22), "%s r%d%s, {s%d-s%d}", name, base, mark, first, first+n-1)
}

func (m *vfp) fma(sum, a, b int) {
	m.word(0xeea00a00|single(sum, 12, 22)|single(a, 16, 7)|single(b, 0, 5), "vfma.f32 s%d, s%d, s%d", sum, a, b)
}

func (m *vfp) begin(name string, arguments ...string) {
	m.line("\nTEXT ·%s(SB), NOSPLIT, $0-%d", name, 4*len(arguments))
	for i, argument := range arguments {
		m.ins("MOVW %s+%d(FP), R%d", argument, 4*i, vfpCount+i)
	}
}

// loop keeps so many sums in s0 onwards, while body adds one input to them.
func (m *vfp) loop(label string, width int, body func()) {
	m.transfer("vldmia", vfpY, false, 0, width)
	m.label(label)
	body()
	m.ins("ADD R%d<<2, R%d", vfpStride, vfpWeights)
	m.ins("SUB.S $1, R%d", vfpCount)
	m.ins("BNE %s", label)
	m.transfer("vstmia", vfpY, false, 0, width)
	m.ins("RET")
}

// sums keeps weights in s16 to s23, and inputs from s24 on.
func (m *vfp) sums() string {
	for _, width := range []int{16, 4} {
		m.begin(fmt.Sprint("fusedSums", width), "k", "y", "x", "w", "stride")
		m.loop("loop", width, func() {
			m.transfer("vldmia", vfpX, true, 24, 1)
			m.ins("MOVW R%d, R%d", vfpWeights, vfpAt)
			for sum := range width {
				if sum%vfpGroup == 0 {
					m.transfer("vldmia", vfpAt, true, 16, min(width, vfpGroup))
				}
				m.fma(sum, 16+sum%vfpGroup, 24)
			}
		})
	}
	m.begin("fusedOwnSums", "k", "y", "x", "w", "stride", "taps")
	m.loop("loop", vfpGroup, func() {
		m.ins("MOVW.P 4(R%d), R%d", vfpTaps, vfpAt)
		m.ins("ADD R%d<<2, R%d, R%[1]d", vfpAt, vfpX)
		m.transfer("vldmia", vfpWeights, false, 16, vfpGroup)
		m.transfer("vldmia", vfpAt, false, 24, vfpGroup)
		for sum := range vfpGroup {
			m.fma(sum, 16+sum, 24+sum)
		}
	})
	return m.finish(1)
}
