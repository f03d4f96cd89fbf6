package main

import "fmt"

type avx2 struct{ source }

// avx2Weights is where vector v of a panel lies. No loop prefetches: with four
// streams the hardware does it well, and hints made a cold pass slower.
func avx2Weights(v int) string { return fmt.Sprint(32*(v%2), avx2Streams[v/2]) }

var avx2Streams = []string{"(DX)", "(DX)(R12*1)", "(DX)(R12*2)", "(DX)(R13*1)"}

var avx2Names = map[opcode]string{
	opAdd: "VADDPS", opSub: "VSUBPS", opMul: "VMULPS", opDiv: "VDIVPS",
	opLess: "VCMPPS $0x11,", opLessEq: "VCMPPS $0x12,",
	opAnd: "VANDPS", opOr: "VORPS", opXor: "VXORPS", opAddInt: "VPADDD", opSubInt: "VPSUBD",
}

// These take their arguments the other way round. For max and min that is what
// keeps NaN: they return their second source if either is one.
var avx2Swapped = map[opcode]string{opAtLeast: "VMAXPS", opAtMost: "VMINPS", opAndNot: "VANDNPS"}

func (*avx2) overwrites(op opcode) []int {
	if op == opFMA {
		return []int{0, 1, 2}
	}
	return nil
}

func (m *avx2) emit(s step, dst int, r []int) {
	switch s.op {
	case opConstant:
		m.ins("VBROADCASTSS constants<>+%d(SB), Y%d", 4*m.constant(s.imm), dst)
	case opLoad:
		m.ins("VMOVUPS %d(%s)(AX*4), Y%d", 32*s.part, []string{"SI", "R8", "R9"}[s.imm], dst)
	case opStore:
		m.ins("VMOVUPS Y%d, %d(DI)(AX*4)", r[0], 32*s.part)
	case opFMA:
		switch dst {
		case r[0]:
			m.ins("VFMADD213PS Y%d, Y%d, Y%d", r[2], r[1], dst)
		case r[1]:
			m.ins("VFMADD213PS Y%d, Y%d, Y%d", r[2], r[0], dst)
		default:
			if dst != r[2] {
				m.ins("VMOVAPS Y%d, Y%d", r[2], dst)
			}
			m.ins("VFMADD231PS Y%d, Y%d, Y%d", r[1], r[0], dst)
		}
	case opSelect:
		m.ins("VBLENDVPS Y%d, Y%d, Y%d, Y%d", r[0], r[1], r[2], dst)
	case opHalveInt:
		m.ins("VPSRAD $1, Y%d, Y%d", r[0], dst)
	case opToExponent:
		m.ins("VPSLLD $23, Y%d, Y%d", r[0], dst)
	case opAtLeast, opAtMost, opAndNot:
		m.ins("%s Y%d, Y%d, Y%d", avx2Swapped[s.op], r[0], r[1], dst)
	default:
		m.ins("%s Y%d, Y%d, Y%d", avx2Names[s.op], r[1], r[0], dst)
	}
}

func (m *avx2) ret() {
	m.ins("VZEROUPPER")
	m.ins("RET")
}

func (m *avx2) each() string {
	m.line("\nTEXT ·eachBlock(SB), NOSPLIT, $0-56")
	for i, arg := range []string{
		"code+%d(FP), DX", "n+%d(FP), CX", "dst+%d(FP), DI", "a+%d(FP), SI", "b+%d(FP), R8", "c+%d(FP), R9",
	} {
		m.ins("MOVQ "+arg, 8*i)
	}
	m.ins("VBROADCASTSS first+48(FP), Y0")
	m.ins("VBROADCASTSS second+52(FP), Y1")
	m.ins("XORL AX, AX")
	for _, f := range formulas() {
		m.ins("CMPQ DX, $%s", f.code)
		m.ins("JEQ each%s", f.name)
	}
	m.ins("UD2")
	for _, f := range formulas() {
		m.loops(f)
	}
	return m.finish(1)
}

// loops takes as many vectors at a time as the registers allow, since a formula is one long chain
// of steps that wait for each other. It then takes the rest one by one.
func (m *avx2) loops(f formula) {
	parts := 4
	for !compile(new(avx2), interleave(f, parts), 16) {
		parts--
	}
	m.label("each" + f.name)
	for i, n := range []int{parts, 1} {
		m.label(fmt.Sprint("each", f.name, i))
		m.ins("LEAQ %d(AX), DX", 8*n)
		m.ins("CMPQ DX, CX")
		m.ins("JGT each%s%d", f.name, i+1)
		compile(m, interleave(f, n), 16)
		m.ins("MOVQ DX, AX")
		m.ins("JMP each%s%d", f.name, i)
	}
	m.label("each" + f.name + "2")
	m.ret()
}

func (m *avx2) tiles() string {
	m.line("\nTEXT ·sumTile(SB), NOSPLIT, $0-80")
	for i, arg := range []string{
		"shape+%d(FP), AX", "k+%d(FP), CX", "y+%d(FP), DI", "yStride+%d(FP), R8", "start+%d(FP), BX",
		"x+%d(FP), SI", "xStride+%d(FP), R9", "w+%d(FP), DX", "wStride+%d(FP), R10", "wStep+%d(FP), R12",
	} {
		m.ins("MOVQ "+arg, 8*i)
	}
	m.ins("SHLQ $2, R10")
	m.ins("SHLQ $2, R12")
	m.ins("LEAQ (R12)(R12*2), R13")
	m.ins("LEAQ (R9)(R9*2), R11")
	m.ins("LEAQ (SI)(R11*4), R11") // row 3
	for _, t := range shapes {
		m.ins("CMPQ AX, $%#x", t.code())
		m.ins("JEQ %s", t.label())
	}
	m.ins("UD2")
	for _, t := range shapes {
		m.tile(t)
	}
	m.read()
	return m.finish(1)
}

func (m *avx2) tile(t tile) {
	vectors := t.cols / 8
	m.label(t.label())
	for sum := range t.rows * vectors {
		m.ins("VMOVUPS %d(BX), Y%d", 32*(sum%vectors), sum)
	}
	m.ins("PCALIGN $32")
	m.label(t.label() + "loop")
	weights := make([]string, vectors)
	for v := range weights {
		weights[v] = avx2Weights(v)
		if t.rows > 1 {
			m.ins("VMOVUPS %s, Y%d", weights[v], 12+v)
			weights[v] = fmt.Sprintf("Y%d", 12+v)
		}
	}
	for row, x := range []string{"(SI)", "(SI)(R9*4)", "(SI)(R9*8)", "(R11)", "(R11)(R9*4)", "(R11)(R9*8)"}[:t.rows] {
		m.ins("VBROADCASTSS %s, Y%d", x, 14+row%2)
		for v, w := range weights {
			m.ins("VFMADD231PS %s, Y%d, Y%d", w, 14+row%2, row*vectors+v)
		}
	}
	m.ins("ADDQ $4, SI")
	if t.rows > 3 {
		m.ins("ADDQ $4, R11")
	}
	m.ins("ADDQ R10, DX")
	m.ins("DECQ CX")
	m.ins("JNE %sloop", t.label())
	for row := range t.rows {
		if row > 0 {
			m.ins("LEAQ (DI)(R8*4), DI")
		}
		for v := range vectors {
			m.ins("VMOVUPS Y%d, %d(DI)", row*vectors+v, 32*v)
		}
	}
	m.ret()
}

func (m *avx2) read() {
	m.line("\nTEXT ·readPanels(SB), NOSPLIT, $0-24")
	m.ins("MOVQ w+0(FP), DX")
	m.ins("MOVQ rows+8(FP), CX")
	m.ins("MOVQ bits+16(FP), DI")
	m.ins("IMUL3Q $64, CX, R12")
	m.ins("LEAQ (R12)(R12*2), R13")
	for v := range 4 {
		m.ins("VXORPS Y%d, Y%[1]d, Y%[1]d", v)
	}
	m.ins("PCALIGN $32")
	m.label("readloop")
	for v := range 8 {
		m.ins("VORPS %s, Y%d, Y%[2]d", avx2Weights(v), v%4)
	}
	m.ins("ADDQ $64, DX")
	m.ins("DECQ CX")
	m.ins("JNE readloop")
	for v := 1; v < 4; v++ {
		m.ins("VORPS Y%d, Y0, Y0", v)
	}
	m.ins("VMOVUPS Y0, (DI)")
	m.ret()
}
