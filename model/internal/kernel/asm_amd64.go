package kernel

import "golang.org/x/sys/cpu"

const vectorName = "avx2"

var haveVector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

var haveHalves = cpu.X86.HasF16C

// avx512 doubles the vectors of the loops that memory does not limit: those that slide, and those over halves.
// Asking for VBMI2 leaves out the first CPUs that had AVX-512, which lower their clock for it.
var avx512 = cpu.X86.HasAVX512F && cpu.X86.HasAVX512VBMI2

// halvesAbove is the size of a level 1 cache. From any other, half the bytes come sooner.
const halvesAbove = 32 << 10
