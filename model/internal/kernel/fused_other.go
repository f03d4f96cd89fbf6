//go:build !arm

package kernel

const haveFused = false

func accumulateFused(_, _, _ []float32, _ int) int { return 0 }

func accumulateOwnFused(_, _ []float32, _ strided, _ []int32) int { return 0 }
