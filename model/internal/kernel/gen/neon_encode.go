package main

import "fmt"

// Go's arm64 assembler lacks most vector float instructions, so loops are written
// as WORDs, each with its mnemonic. mca.sh analyses those mnemonics, and a test
// assembles them to check the words.

func (m *neon) word(code int64, format string, args ...any) {
	m.ins("WORD $0x%08x // %s", code, fmt.Sprintf(format, args...))
}

// An instruction is of the form "name d, n, m".
type instruction struct {
	name, lanes string
	code        int64
}

var (
	fmla = instruction{"fmla", "4s", 0x4e20cc00}
	bsl  = instruction{"bsl", "16b", 0x6e601c00}
	bit  = instruction{"bit", "16b", 0x6ea01c00}
	bif  = instruction{"bif", "16b", 0x6ee01c00}
	orr  = instruction{"orr", "16b", 0x4ea01c00}
)

var neonInstructions = map[opcode]instruction{
	opAdd:     {"fadd", "4s", 0x4e20d400},
	opSub:     {"fsub", "4s", 0x4ea0d400},
	opMul:     {"fmul", "4s", 0x6e20dc00},
	opDiv:     {"fdiv", "4s", 0x6e20fc00},
	opAtLeast: {"fmax", "4s", 0x4e20f400}, // unlike fmaxnm, it keeps NaN
	opAtMost:  {"fmin", "4s", 0x4ea0f400},
	opLess:    {"fcmgt", "4s", 0x6ea0e400}, // arguments swapped
	opLessEq:  {"fcmge", "4s", 0x6e20e400}, // likewise
	opAnd:     {"and", "16b", 0x4e201c00},
	opAndNot:  {"bic", "16b", 0x4e601c00},
	opOr:      orr,
	opXor:     {"eor", "16b", 0x6e201c00},
	opAddInt:  {"add", "4s", 0x4ea08400},
	opSubInt:  {"sub", "4s", 0x6ea08400},
}

// fields places three register numbers.
func fields(d, n, m int) int64 { return int64(m<<16 | n<<5 | d) }

func (m *neon) three(i instruction, d, a, b int) {
	m.word(i.code|fields(d, a, b), "%s v%d.%s, v%d.%[3]s, v%[5]d.%[3]s", i.name, d, i.lanes, a, b)
}

func (m *neon) move(d, a int) {
	if d != a {
		m.three(orr, d, a, a)
	}
}

// fmlaScalar adds a times the first lane of b to d.
func (m *neon) fmlaScalar(d, a, b int) {
	m.word(0x4f801000|fields(d, a, b), "fmla v%d.4s, v%d.4s, v%d.s[0]", d, a, b)
}

func (m *neon) load(d, base, offset int) {
	m.word(0x3dc00000|int64(offset/16<<10)|fields(d, base, 0), "ldr q%d, [x%d, #%d]", d, base, offset)
}

func (m *neon) store(d, base, offset int) {
	m.word(0x3d800000|int64(offset/16<<10)|fields(d, base, 0), "str q%d, [x%d, #%d]", d, base, offset)
}

// loadNext loads one float and steps base past it.
func (m *neon) loadNext(d, base int) {
	m.word(0xbc404400|fields(d, base, 0), "ldr s%d, [x%d], #4", d, base)
}

// loadIndex loads an int32 that is not negative, and steps base past it.
func (m *neon) loadIndex(d, base int) {
	m.word(0xb8404400|fields(d, base, 0), "ldr w%d, [x%d], #4", d, base)
}

// loadAt loads the float base[index].
func (m *neon) loadAt(d, base, index int) {
	m.word(0xbc607800|fields(d, base, index), "ldr s%d, [x%d, x%d, lsl #2]", d, base, index)
}

// address points d at the float base[index].
func (m *neon) address(d, base, index int) {
	m.word(0x8b000800|fields(d, base, index), "add x%d, x%d, x%d, lsl #2", d, base, index)
}

func (m *neon) prefetch(base, offset int) {
	m.word(0xf9800000|int64(offset/8<<10)|fields(0, base, 0), "prfm pldl1keep, [x%d, #%d]", base, offset)
}

func (m *neon) advance(base, bytes int) {
	m.word(0x91000000|int64(bytes<<10)|fields(base, base, 0), "add x%d, x%[1]d, #%d", base, bytes)
}

func (m *neon) advanceBy(base, stride int) {
	m.word(0x8b000000|fields(base, base, stride), "add x%d, x%[1]d, x%d", base, stride)
}

// countDown subtracts n from the counter and sets the flags.
func (m *neon) countDown(counter, n int) {
	m.word(0xf1000000|int64(n<<10)|fields(counter, counter, 0), "subs x%d, x%[1]d, #%d", counter, n)
}

// widen turns the eight float16 values of a into float32 ones in d and the register after it.
func (m *neon) widen(d, a int) {
	m.word(0x0e217800|fields(d, a, 0), "fcvtl v%d.4s, v%d.4h", d, a)
	m.word(0x4e217800|fields(d+1, a, 0), "fcvtl2 v%d.4s, v%d.8h", d+1, a)
}
