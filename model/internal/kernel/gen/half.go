package main

import (
	"fmt"
	"slices"
)

// halfWidths lists the one-row tiles over float16 weights, the most used first.
var halfWidths = []int{64, 16, 8, 32, 24, 40, 48, 56}

func halfLabel(width int) string { return fmt.Sprint("half", width) }

func (m *avx2) halves() string {
	m.line("\nTEXT ·sumHalfTile(SB), NOSPLIT, $0-64")
	for i, arg := range []string{
		"width+%d(FP), AX", "k+%d(FP), CX", "y+%d(FP), DI", "start+%d(FP), BX",
		"x+%d(FP), SI", "w+%d(FP), DX", "wStride+%d(FP), R10", "wStep+%d(FP), R12",
	} {
		m.ins("MOVQ "+arg, 8*i)
	}
	m.ins("SHLQ $1, R10")
	m.ins("SHLQ $1, R12")
	m.ins("LEAQ (R12)(R12*2), R13")
	m.ins("CMPQ AX, $const_widePanel")
	m.ins("JEQ wide")
	m.ins("CMPQ AX, $const_widePair")
	m.ins("JEQ pair")
	for _, width := range halfWidths {
		m.ins("CMPQ AX, $%d", width)
		m.ins("JEQ %s", halfLabel(width))
	}
	m.ins("UD2")
	for _, width := range halfWidths {
		m.half(halfLabel(width), width/8, "Y", 8)
	}
	m.half("wide", 4, "Z", 16)
	m.half("pair", 8, "Z", 16)
	return m.finish(1)
}

// half works on vectors of so many lanes: Y registers, or the Z ones of AVX-512.
// It keeps sums in 0 to 7, widened weights in 8 to 11 and the input in 14.
func (m *avx2) half(label string, vectors int, kind string, lanes int) {
	register := func(n int) string { return fmt.Sprint(kind, n) }
	m.label(label)
	for v := range vectors {
		m.ins("VMOVUPS %d(BX), %s", 4*lanes*v, register(v))
	}
	streams := avx2Streams
	paired := vectors*lanes > 64
	if paired { // the next panel follows this one in each stream
		streams = slices.Concat(streams, []string{"(R8)", "(R8)(R12*1)", "(R8)(R12*2)", "(R8)(R13*1)"})
		m.ins("MOVQ R10, R8")
		m.ins("IMULQ CX, R8")
		m.ins("ADDQ DX, R8")
	}
	m.ins("PCALIGN $64")
	m.label(label + "loop")
	m.ins("VBROADCASTSS (SI), %s", register(14))
	for v := range vectors {
		m.ins("VCVTPH2PS %d%s, %s", 2*(v*lanes%16), streams[v*lanes/16], register(8+v%4))
		m.ins("VFMADD231PS %s, %s, %s", register(8+v%4), register(14), register(v))
	}
	m.ins("ADDQ $4, SI")
	m.ins("ADDQ R10, DX")
	if paired {
		m.ins("ADDQ R10, R8")
	}
	m.ins("DECQ CX")
	m.ins("JNE %sloop", label)
	for v := range vectors {
		m.ins("VMOVUPS %s, %d(DI)", register(v), 4*lanes*v)
	}
	m.ret()
}

func (m *neon) halves() string {
	m.line("\nTEXT ·sumHalfTile(SB), NOSPLIT, $0-64")
	registers := []int{0, rCount, rDst, rStart, rRows, rStreams, rStride, rStep}
	for i, name := range []string{"width", "k", "y", "start", "x", "w", "wStride", "wStep"} {
		m.ins("MOVD %s+%d(FP), R%d", name, 8*i, registers[i])
	}
	m.ins("LSL $1, R%d", rStride)
	for r := rStreams; r < rStreams+3; r++ {
		m.ins("ADD R%d<<1, R%d, R%d", rStep, r, r+1)
	}
	for _, width := range halfWidths {
		m.ins("CMP $%d, R0", width)
		m.ins("BEQ %s", halfLabel(width))
	}
	m.ins("UNDEF")
	for _, width := range halfWidths {
		m.half(width)
	}
	return m.finish(1)
}

// half keeps sums in v0 to v15, widened weights in v16 to v23, stored ones in v24 to v27 and the input in v28.
// Each load of eight weights is widened two turns later, and used two turns after that, for cores that issue in order.
func (m *neon) half(width int) {
	const lag = 2
	loads, streams, label := width/8, (width+15)/16, halfLabel(width)
	m.label(label)
	for sum := range 2 * loads {
		m.load(sum, rStart, 16*sum)
	}
	m.label(label + "loop")
	m.loadNext(28, rRows)
	m.countDown(rCount, 1)
	for turn := range loads + 2*lag {
		if turn < loads {
			m.load(24+turn%4, rStreams+turn/2, 16*(turn%2))
		} else if stream := turn - loads; stream < streams {
			m.prefetch(rStreams+stream, neonAhead)
			m.advanceBy(rStreams+stream, rStride)
		}
		if n := turn - lag; n >= 0 && n < loads {
			m.widen(16+2*n%8, 24+n%4)
		}
		if n := turn - 2*lag; n >= 0 {
			m.fmlaScalar(2*n, 16+2*n%8, 28)
			m.fmlaScalar(2*n+1, 17+2*n%8, 28)
		}
	}
	m.ins("BNE %sloop", label)
	for sum := range 2 * loads {
		m.store(sum, rDst, 16*sum)
	}
	m.ins("RET")
}
