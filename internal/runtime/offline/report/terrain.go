package report

import (
	"math"

	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/record"
)

// tileOf is nil for a log with no terrain, or with one that this version cannot make.
func tileOf(h *record.Header) *terrain.Tile {
	if h.Terrain == nil || h.Terrain.IsFlat() {
		return nil
	}
	spec, err := terrain.Parse(h.Terrain.String())
	if err != nil {
		return nil
	}
	return new(spec.Build(h.Terrain.Seed).Tile())
}

// samplePlace gives the base's place within the tile. Half precision needs the whole metres apart from the rest.
func (s *sampler) samplePlace(place [3]float32) {
	for i, v := range place {
		at := float64(v)
		marks := [3][]float32{s.tile.X, s.tile.Y, nil}[i] // the tile does not repeat upward
		if marks != nil {
			at = math.Mod(at, float64(marks[len(marks)-1]-marks[0]))
		}
		whole, part := math.Modf(at)
		s.put("metres", i, earliest, float32(whole))
		s.put("place", i, earliest, float32(part))
	}
}
