package kernel

import "golang.org/x/sys/cpu"

const vectorName = "avx2"

var haveVector = cpu.X86.HasAVX2 && cpu.X86.HasFMA
