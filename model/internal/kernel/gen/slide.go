package main

import "fmt"

// A slider is a tile that finds its inputs through a table of taps, and repeats along a line.
type slider struct {
	tile
	depthwise bool // each output has an input of its own
	wide      bool // in AVX-512
}

func sliders(wide bool, widths ...int) (all []slider) {
	for _, cols := range widths {
		for rows := 6; rows > 0; rows-- {
			all = append(all, slider{tile{rows, cols}, false, wide}, slider{tile{rows, cols}, true, wide})
		}
	}
	return all
}

func (s slider) label() string {
	kind := "slide"
	if s.depthwise {
		kind = "depthwise"
	}
	if s.wide {
		kind += "Wide"
	}
	return fmt.Sprintf("%s%dx%d", kind, s.rows, s.cols)
}

func (s slider) code() string {
	code := fmt.Sprintf("%#x", s.tile.code())
	if s.depthwise {
		code = "(const_ownInputs+" + code + ")"
	}
	if s.wide {
		code = "(const_wideTile+" + code + ")"
	}
	return code
}

func (m *avx2) slides() string {
	m.line("\nTEXT ·slideTiles(SB), NOSPLIT, $0-96")
	for _, arg := range []string{
		"shape+0(FP), AX", "k+8(FP), CX", "y+16(FP), DI", "yStride+24(FP), R8", "start+32(FP), BX",
		"x+40(FP), SI", "xStride+48(FP), R9", "wStride+64(FP), R10", "taps+72(FP), R12", "tiles+80(FP), R13",
	} {
		m.ins("MOVQ %s", arg)
	}
	m.ins("SHLQ $2, R10")
	m.ins("LEAQ (R12)(CX*4), R12") // the end of the taps
	m.ins("LEAQ (R9)(R9*2), R15")
	m.ins("MOVQ wStep+88(FP), R14")
	m.ins("ANDQ $~(const_rectified+const_swished), AX")
	narrow, wide := sliders(false, 16, 8), sliders(true, 32, 16)
	m.ins("TESTQ $const_wideTile, AX")
	m.ins("JNE wide")
	m.choose(narrow)
	m.label("wide")
	m.choose(wide)
	for _, s := range append(narrow, wide...) {
		m.slide(s)
	}
	return m.finish(1)
}

func (m *avx2) choose(among []slider) {
	for _, s := range among {
		m.ins("CMPQ AX, $%s", s.code())
		m.ins("JEQ %s", s.label())
	}
	m.ins("UD2")
}

func (m *avx2) slide(s slider) {
	kind, bytes, weights := "Y", 32, []string{avx2Weights(0), avx2Weights(1)}
	if s.wide {
		kind, bytes, weights = "Z", 64, []string{"(DX)", "(DX)(R14*4)"}
	}
	register := func(n int) string { return fmt.Sprint(kind, n) }
	vectors := 4 * s.cols / bytes
	m.label(s.label())
	for sum := range s.rows * vectors {
		m.ins("VMOVUPS %d(BX), %s", bytes*(sum%vectors), register(sum))
	}
	m.ins("MOVQ w+56(FP), DX")
	m.ins("MOVQ k+8(FP), CX")
	m.ins("NEGQ CX")
	m.ins("PCALIGN $32")
	m.label(s.label() + "loop")
	m.ins("MOVL (R12)(CX*4), AX")
	m.ins("LEAQ (SI)(AX*4), AX")
	if s.rows > 3 {
		m.ins("LEAQ (AX)(R15*4), R11")
	}
	for v := range vectors {
		m.ins("VMOVUPS %s, %s", weights[v], register(12+v))
	}
	for row, x := range []string{"(AX)", "(AX)(R9*4)", "(AX)(R9*8)", "(R11)", "(R11)(R9*4)", "(R11)(R9*8)"}[:s.rows] {
		if !s.depthwise {
			m.ins("VBROADCASTSS %s, %s", x, register(14+row%2))
		}
		for v := range vectors {
			input := register(14 + row%2)
			if s.depthwise {
				input = fmt.Sprint(bytes*v, x)
			}
			m.ins("VFMADD231PS %s, %s, %s", input, register(12+v), register(row*vectors+v))
		}
	}
	m.ins("ADDQ R10, DX")
	m.ins("INCQ CX")
	m.ins("JNE %sloop", s.label())
	m.activate(s, s.rows*vectors)
	for row := range s.rows {
		for v := range vectors {
			m.ins("VMOVUPS %s, %d(DI)", register(row*vectors+v), bytes*v)
		}
		m.ins("LEAQ (DI)(R8*4), DI")
	}
	m.ins("IMUL3Q $%d, R9, AX", 4*s.rows)
	m.ins("ADDQ AX, SI")
	m.ins("DECQ R13")
	m.ins("JNE %s", s.label())
	m.ret()
}

// activate applies to the sums whichever activation the shape has a flag for.
func (m *avx2) activate(s slider, sums int) {
	m.ins("TESTQ $const_swished, shape+0(FP)")
	m.ins("JEQ %srectify", s.label())
	if s.wide {
		m.swishWide(sums)
	} else {
		swish(m, sums)
	}
	m.label(s.label() + "rectify")
	m.ins("TESTQ $const_rectified, shape+0(FP)")
	m.ins("JEQ %sstore", s.label())
	if s.wide {
		m.rectifyWide(sums)
	} else {
		rectify(m, sums)
	}
	m.label(s.label() + "store")
}

// General registers of slideTiles, beside those of sumTile.
const (
	rTap      = 0
	rTaps     = 9
	rTiles    = 20
	rTapsLeft = 21
	rNextTap  = 22
	rInput    = 23
	rFlags    = 24
)

func (m *neon) slides() string {
	m.line("\nTEXT ·slideTiles(SB), NOSPLIT, $0-96")
	m.arguments("shape", "k", "y", "yStride", "start", "x", "xStride", "w", "wStride", "taps")
	m.ins("MOVD tiles+80(FP), R%d", rTiles)
	m.ins("LSL $2, R%d", rStride)
	m.ins("MOVD $constants<>(SB), R%d", rTable)
	m.ins("MOVD R0, R%d", rFlags)
	m.ins("BIC $const_rectified, R0")
	m.ins("BIC $const_swished, R0")
	for _, s := range sliders(false, 16, 8) {
		m.ins("CMP $%s, R0", s.code())
		m.ins("BEQ %s", s.label())
	}
	m.ins("UNDEF")
	for _, s := range sliders(false, 16, 8) {
		m.slide(s)
	}
	return m.finish(4)
}

// slide uses the vector registers as tile does.
func (m *neon) slide(s slider) {
	vectors := s.cols / 4
	m.label(s.label())
	m.spread(rRows, s.rows, 5, 6)
	m.ins("ADD R6<<2, R%d, R5", rRows+s.rows-1)
	m.ins("MOVD R%d, R%d", rWeights, rStreams)
	m.ins("MOVD R%d, R%d", rCount, rTapsLeft)
	m.ins("MOVD R%d, R%d", rTaps, rNextTap)
	for sum := range s.rows * vectors {
		m.load(sum, rStart, 16*(sum%vectors))
	}
	m.label(s.label() + "loop")
	m.loadIndex(rTap, rNextTap)
	for v := range vectors {
		m.loadWeights(24+v, v)
	}
	if s.depthwise {
		m.depthwiseTap(s.rows, vectors)
	} else {
		m.sharedTap(s.rows, vectors)
	}
	m.countDown(rTapsLeft, 1)
	m.advanceBy(rStreams, rStride)
	m.ins("BNE %sloop", s.label())
	m.activate(s, s.rows*vectors)
	for row := range s.rows {
		for v := range vectors {
			m.store(row*vectors+v, rDst, 16*v)
		}
		m.ins("ADD R3<<2, R%d", rDst)
	}
	m.countDown(rTiles, 1)
	m.ins("BNE %s", s.label())
	m.ins("RET")
}

func (m *neon) activate(s slider, sums int) {
	m.ins("TST $const_swished, R%d", rFlags)
	m.ins("BEQ %srectify", s.label())
	swish(m, sums)
	m.label(s.label() + "rectify")
	m.ins("TST $const_rectified, R%d", rFlags)
	m.ins("BEQ %sstore", s.label())
	rectify(m, sums)
	m.label(s.label() + "store")
}

func (m *neon) sharedTap(rows, vectors int) {
	m.loadAt(28, rRows, rTap)
	for row := range rows {
		if row+1 < rows {
			m.loadAt(28+(row+1)%4, rRows+row+1, rTap)
		}
		for v := range vectors {
			m.fmlaScalar(row*vectors+v, 24+v, 28+row%4)
		}
	}
}

func (m *neon) depthwiseTap(rows, vectors int) {
	for sum := range rows*vectors + neonLead {
		if used := sum - neonLead; used >= 0 {
			m.three(fmla, used, 24+used%vectors, 28+used%4)
		}
		if sum >= rows*vectors {
			continue
		}
		if sum%vectors == 0 {
			m.address(rInput, rRows+sum/vectors, rTap)
		}
		m.load(28+sum%4, rInput, 16*(sum%vectors))
	}
}
