package kernel

import "golang.org/x/sys/cpu"

// The NEON of 32-bit ARM flushes subnormals to zero, so only the scalar instruction gives the right bits.
// It came with VFPv4, which a Cortex-A8 or A9 lacks.
var haveFused = cpu.ARM.HasVFPv4

// fusedSums16 and fusedSums4 are accumulate for so many outputs and k > 0 inputs.
//
//go:noescape
func fusedSums16(k int, y, x, w *float32, stride int)

//go:noescape
func fusedSums4(k int, y, x, w *float32, stride int)

// fusedOwnSums is accumulateOwn for lanes outputs and k > 0 taps.
//
//go:noescape
func fusedOwnSums(k int, y, x, w *float32, stride int, taps *int32)

// accumulateFused is accumulate for the first outputs, if the instruction is in use. It returns how many.
func accumulateFused(y, x, w []float32, stride int) (done int) {
	if !fused || len(x) == 0 || len(y) == 0 {
		return 0
	}
	_ = w[(len(x)-1)*stride+len(y)-1]
	for ; done+16 <= len(y); done += 16 {
		fusedSums16(len(x), &y[done], &x[0], &w[done], stride)
	}
	for ; done+4 <= len(y); done += 4 {
		fusedSums4(len(x), &y[done], &x[0], &w[done], stride)
	}
	return done
}

// accumulateOwnFused is the same for accumulateOwn. Slide has checked that the taps lie within x.
func accumulateOwnFused(y, x []float32, w strided, taps []int32) (done int) {
	for ; fused && done+lanes <= len(y); done += lanes {
		fusedOwnSums(len(taps), &y[done], &x[done], &w.data[done], w.stride, &taps[0])
	}
	return done
}
