package report

import (
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/record"
)

// maxExternals keeps room on the page for the other columns.
const maxExternals = 8

// external is an external term, as the script sees it.
type external struct {
	Name   string  `json:"name"`
	MaxAge float64 `json:"maxAge"` // ms
}

func externalsOf(h *record.Header) []external {
	shown := []external{}
	for _, e := range h.Externals[:min(len(h.Externals), maxExternals)] {
		shown = append(shown, external{shorten(e.Name), 1000 * e.MaxAge.Seconds()})
	}
	return shown
}

// sampleExternals gives each term its age, and its lowest and highest value.
func (s *sampler) sampleExternals(in *control.Input) {
	for i := range s.externals {
		age, low, high := nan, nan, nan
		if i < len(in.External) && in.External[i].Age >= 0 && len(in.External[i].Values) > 0 {
			e := &in.External[i]
			age = float32(e.Age) / 1e6
			low, high = slices.Min(e.Values), slices.Max(e.Values)
		}
		s.put("external_age", i, highest, age)
		s.put("external_low", i, lowest, only(fmath.Finite(low), low, nan))
		s.put("external_high", i, highest, only(fmath.Finite(high), high, nan))
	}
}
