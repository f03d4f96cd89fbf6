package ops

import (
	"math"

	"github.com/trotrt/trot/model/internal/ir"
	"github.com/trotrt/trot/model/internal/prim"
)

// filter is how Resize makes a value from those around a position.
type filter struct {
	mode, rounding            string
	cubicA                    float64
	antialias, excludeOutside bool
}

func (c *call) filter() filter {
	f := filter{
		mode:           c.choice("mode", "nearest", "linear", "cubic"),
		cubicA:         float64(c.float("cubic_coeff_a", -0.75)),
		antialias:      c.flag("antialias"),
		excludeOutside: c.flag("exclude_outside"),
	}
	if !c.earlyResize() {
		f.rounding = c.choice("nearest_mode", "round_prefer_floor", "round_prefer_ceil", "floor", "ceil")
	}
	if t := c.in[0].Type; f.mode != "nearest" && !t.IsFloat() {
		prim.Refusef("cannot interpolate values of %v; cast them to a float first", t)
	}
	return f
}

func (f filter) nearest(s stretch, at float64) int {
	at = float64(float32(at)) // a scale such as 0.6 is no better than that, and 3 / 0.6 must be 5
	switch {
	case f.rounding == "round_prefer_floor":
		at = math.Ceil(at - 0.5)
	case f.rounding == "round_prefer_ceil":
		at = math.Floor(at + 0.5)
	case f.rounding == "ceil" || f.rounding == "" && s.to < s.from: // as ONNX Runtime shrinks at opset 10
		at = math.Ceil(at)
	default:
		at = math.Floor(at)
	}
	return int(max(0, min(at, float64(s.in-1))))
}

// weight is the share of a value at a distance from the position, before the shares are made to add up to 1.
func (f filter) weight(distance float64) float64 {
	d, a := math.Abs(distance), f.cubicA
	switch {
	case f.mode == "linear":
		return max(0, 1-d)
	case d < 1:
		return float64((float64((a+2)*d)-(a+3))*d*d) + 1
	case d < 2:
		return float64(a * (d - 1) * (d - 2) * (d - 2))
	}
	return 0
}

// taps is the weighted sum that makes each position along an axis. Beyond its ends the input repeats its edge.
func (c *call) taps(f filter, s stretch, transform string) [][]prim.Tap {
	width := 1.0 // of the filter, which antialiasing widens to take in all that is dropped
	if f.antialias {
		width = max(1, s.from/s.to)
	}
	reach := int(min(math.Ceil(width), ir.MaxElements))
	if f.mode == "cubic" {
		reach *= 2
	}
	const listSize, tapSize = 6, 2 // in values of 4 bytes
	c.Spend(whole(float32(s.out) * float32(listSize+2*reach*tapSize)))
	all := make([][]prim.Tap, s.out)
	for i := range all {
		at := max(-1, min(s.source(transform, i), float64(s.in))) // further out, it is replaced anyway
		below, total := int(math.Floor(at)), 0.0
		for k := below - reach + 1; k <= below+reach; k++ {
			inside := max(0, min(k, s.in-1))
			if w := f.weight((float64(k) - at) / width); w != 0 && (k == inside || !f.excludeOutside) {
				all[i] = append(all[i], prim.Tap{At: int32(inside), Weight: float32(w)})
				total += w
			}
		}
		for k, tap := range all[i] {
			all[i][k].Weight = float32(float64(tap.Weight) / total)
		}
	}
	return all
}
