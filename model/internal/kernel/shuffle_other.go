//go:build !amd64 && !arm64

package kernel

// Without assembly, vector is never set and these are never called.

func copyRows(_, _ *float32, _, _, _ int)      {}
func fillRows(_, _ *float32, _, _, _ int)      {}
func copyShortRows(_, _ *float32, _, _, _ int) {}
func fillShortRows(_, _ *float32, _, _, _ int) {}
func maxLanes(_, _, _ *float32, _ int)         {}
func transposeBand(_, _ *float32, _, _ int)    {}
