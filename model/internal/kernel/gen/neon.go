package main

import "slices"

type neon struct{ source }

// neonAhead is how many bytes ahead of its loads each stream is prefetched.
// Four times that covers 200 ns of memory latency at 7 GB/s.
const neonAhead = 384

// neonLead is how many vectors loads run ahead of their use, for cores that issue in order.
const neonLead = 3

// General registers of eachBlock.
const (
	rCount    = 1
	rDst      = 2
	rOperands = 3  // to 5
	rTable    = 25 // which slideTiles leaves free too
)

// General registers of sumTile, beside rCount and rDst.
const (
	rStart   = 4
	rWeights = 7
	rStride  = 8
	rStep    = 9
	rRows    = 10 // to 15
	rStreams = 19 // to 22
)

func (*neon) overwrites(op opcode) []int {
	return map[opcode][]int{opFMA: {2}, opSelect: {0, 1, 2}}[op]
}

func (m *neon) emit(s step, dst int, r []int) {
	switch s.op {
	case opConstant:
		m.load(dst, rTable, 16*m.constant(s.imm))
	case opLoad:
		m.load(dst, rOperands+int(s.imm), 16*s.part)
	case opStore:
		m.store(r[0], rDst, 16*s.part)
	case opFMA:
		m.move(dst, r[2])
		m.three(fmla, dst, r[0], r[1])
	case opSelect:
		switch dst {
		case r[1]:
			m.three(bif, dst, r[2], r[0])
		case r[2]:
			m.three(bit, dst, r[1], r[0])
		default:
			m.move(dst, r[0])
			m.three(bsl, dst, r[1], r[2])
		}
	case opHalveInt:
		m.word(0x4f3f0400|fields(dst, r[0], 0), "sshr v%d.4s, v%d.4s, #1", dst, r[0])
	case opToExponent:
		m.word(0x4f375400|fields(dst, r[0], 0), "shl v%d.4s, v%d.4s, #23", dst, r[0])
	case opLess, opLessEq:
		m.three(neonInstructions[s.op], dst, r[1], r[0])
	default:
		m.three(neonInstructions[s.op], dst, r[0], r[1])
	}
}

func (m *neon) arguments(names ...string) {
	for i, name := range names {
		m.ins("MOVD %s+%d(FP), R%d", name, 8*i, i)
	}
}

func (m *neon) each() string {
	m.line("\nTEXT ·eachBlock(SB), NOSPLIT, $0-56")
	m.arguments("code", "n", "dst", "a", "b", "c")
	for i, name := range []string{"first", "second"} {
		m.ins("FMOVS %s+%d(FP), F%d", name, 48+4*i, i)
		m.ins("VDUP V%d.S[0], V%[1]d.S4", i)
	}
	m.ins("MOVD $constants<>(SB), R%d", rTable)
	for _, f := range formulas() {
		m.ins("CMP $%s, R0", f.code)
		m.ins("BEQ each%s", f.name)
	}
	m.ins("UNDEF")
	for _, f := range formulas() {
		m.label("each" + f.name)
		steps := interleave(f, 4)
		m.countDown(rCount, 16)
		if !compile(m, steps, 32) {
			panic(f.name + " needs too many registers")
		}
		for operand := range 3 {
			if slices.ContainsFunc(steps, func(s step) bool { return s.op == opLoad && int(s.imm) == operand }) {
				m.advance(rOperands+operand, 64)
			}
		}
		m.advance(rDst, 64)
		m.ins("BGT each%s", f.name)
		m.ins("RET")
	}
	return m.finish(4)
}

// spread points n registers, from first on, at base and at every step values after it.
func (m *neon) spread(first, n, base, step int) {
	m.ins("MOVD R%d, R%d", base, first)
	for r := first; r < first+n-1; r++ {
		m.ins("ADD R%d<<2, R%d, R%d", step, r, r+1)
	}
}

// loadWeights loads vector v of a panel.
func (m *neon) loadWeights(dst, v int) { m.load(dst, rStreams+v/4, 16*(v%4)) }

func (m *neon) tiles() string {
	m.line("\nTEXT ·sumTile(SB), NOSPLIT, $0-80")
	m.arguments("shape", "k", "y", "yStride", "start", "x", "xStride", "w", "wStride", "wStep")
	m.spread(rStreams, 4, rWeights, rStep)
	m.ins("LSL $2, R%d", rStride)
	m.spread(rRows, 6, 5, 6)
	for _, t := range shapes {
		m.ins("CMP $%#x, R0", t.code())
		m.ins("BEQ %s", t.label())
	}
	m.ins("UNDEF")
	for _, t := range shapes {
		m.tile(t)
	}
	m.read()
	return m.finish(1)
}

// tile keeps sums in v0 to v23, weights in v24 to v27 and inputs in v28 to v31.
func (m *neon) tile(t tile) {
	vectors, streams := t.cols/4, (t.cols+15)/16
	m.label(t.label())
	for sum := range t.rows * vectors {
		m.load(sum, rStart, 16*(sum%vectors))
	}
	m.label(t.label() + "loop")
	lead := min(vectors, neonLead)
	weight := func(v int) int { return 24 + v%4 }
	m.loadNext(28, rRows)
	for v := range lead {
		m.loadWeights(weight(v), v)
	}
	m.countDown(rCount, 1)
	for row := range t.rows {
		for v := range vectors {
			m.fmlaScalar(row*vectors+v, weight(v), 28+row%4)
			if v == 0 && row+1 < t.rows {
				m.loadNext(28+(row+1)%4, rRows+row+1)
			}
			if next := v + lead; row == 0 && next < vectors {
				m.loadWeights(weight(next), next)
			}
			if stream := v - vectors + streams; row == t.rows-1 && stream >= 0 {
				m.prefetch(rStreams+stream, neonAhead)
			}
		}
	}
	for stream := range streams {
		m.advanceBy(rStreams+stream, rStride)
	}
	m.ins("BNE %sloop", t.label())
	for row := range t.rows {
		if row > 0 {
			m.ins("ADD R3<<2, R%d", rDst)
		}
		for v := range vectors {
			m.store(row*vectors+v, rDst, 16*v)
		}
	}
	m.ins("RET")
}

func (m *neon) read() {
	m.line("\nTEXT ·readPanels(SB), NOSPLIT, $0-24")
	m.arguments("w", "rows", "bits")
	m.ins("LSL $4, R%d, R%d", rCount, rStep)
	m.spread(rStreams, 4, 0, rStep)
	for v := range 4 {
		m.three(neonInstructions[opXor], v, v, v)
	}
	m.label("readloop")
	const lead = neonLead + 1
	m.countDown(rCount, 1)
	for v := range 16 + lead {
		if v >= lead {
			m.three(orr, v%4, v%4, 16+v-lead)
		}
		if v < 16 {
			m.loadWeights(16+v, v)
		} else if v < 20 {
			m.prefetch(rStreams+v-16, neonAhead)
		}
	}
	for stream := range 4 {
		m.advance(rStreams+stream, 64)
	}
	m.ins("BNE readloop")
	for v := range 2 {
		m.three(orr, v, v, v+2)
		m.store(v, rDst, 16*v)
	}
	m.ins("RET")
}
