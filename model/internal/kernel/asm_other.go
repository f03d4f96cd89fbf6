//go:build !amd64 && !arm64

package kernel

import "github.com/x448/float16"

const vectorName, haveVector = "", false

const haveHalves, halvesAbove = false, 0

var avx512 = false

const noAssembly = "kernel: no assembly for this CPU"

func eachBlock(_, _ int, _, _, _, _ *float32, _, _ float32) { panic(noAssembly) }

func sumTile(_, _ int, _ *float32, _ int, _, _ *float32, _ int, _ *float32, _, _ int) {
	panic(noAssembly)
}

func sumHalfTile(_, _ int, _, _, _ *float32, _ *float16.Float16, _, _ int) { panic(noAssembly) }

func slideTiles(_, _ int, _ *float32, _ int, _, _ *float32, _ int, _ *float32, _ int, _ *int32, _, _ int) {
	panic(noAssembly)
}

func readPanels(*float32, int, *[lanes]uint32) { panic(noAssembly) }
