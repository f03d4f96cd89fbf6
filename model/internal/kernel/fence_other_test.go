//go:build !linux

package kernel

import (
	"slices"
	"testing"
)

func fenced(*testing.T) func([]float32) []float32 { return slices.Clone }
