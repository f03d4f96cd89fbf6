//go:build !linux

package kernel

func useHugePages([]float32) {}
