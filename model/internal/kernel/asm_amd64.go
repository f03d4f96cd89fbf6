package kernel

import "golang.org/x/sys/cpu"

const vectorName = "avx2"

var haveVector = cpu.X86.HasAVX2 && cpu.X86.HasFMA

var haveHalves = cpu.X86.HasF16C

// halvesAbove is the size of a level 1 cache. From any other, half the bytes come sooner.
const halvesAbove = 32 << 10
