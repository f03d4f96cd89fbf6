//go:build !amd64 && !arm64

package kernel

const vectorName, haveVector = "", false

const noAssembly = "kernel: no assembly for this CPU"

func eachBlock(_, _ int, _, _, _, _ *float32, _, _ float32) { panic(noAssembly) }

func sumTile(_, _ int, _ *float32, _ int, _, _ *float32, _ int, _ *float32, _, _ int) {
	panic(noAssembly)
}

func slideTiles(_, _ int, _ *float32, _ int, _, _ *float32, _ int, _ *float32, _ int, _ *int32, _ int) {
	panic(noAssembly)
}

func readPanels(*float32, int, *[lanes]uint32) { panic(noAssembly) }
