package diagnose

import (
	"math"
	"slices"
	"strconv"
)

// maxPoints is the most that a series has: three seconds at 50 Hz.
const maxPoints = 150

// Plot is a piece of evidence to draw: a few lines over one rising X, all finite.
type Plot struct {
	Title string `json:"title"`
	// XLabel is "time" for seconds since the log's first tick. A unit is "" for a pure number.
	XLabel string    `json:"x_label"`
	XUnit  string    `json:"x_unit"`
	YUnit  string    `json:"y_unit"`
	X      []float64 `json:"x"`
	Series []Series  `json:"series"`
}

// Series is a line, with a value for each of its plot's X.
type Series struct {
	Label string    `json:"label"`
	Y     []float64 `json:"y"`
}

// timePlot keeps the stretch in which the first series is furthest from the second, or from zero.
func timePlot(title, unit string, times []float64, series ...Series) Plot {
	apart := func(k int) float64 {
		if len(series) == 1 {
			return math.Abs(series[0].Y[k])
		}
		return math.Abs(series[0].Y[k] - series[1].Y[k])
	}
	first, lead, most := 0, 0.0, 0.0
	for k := maxPoints; k < len(times); k++ {
		lead += apart(k) - apart(k-maxPoints)
		if lead > most {
			first, most = k-maxPoints+1, lead
		}
	}
	end := min(first+maxPoints, len(times))
	p := Plot{Title: title, XLabel: "time", XUnit: "s", YUnit: unit, X: allRounded(times[first:end], 9)}
	for _, s := range series {
		p.Series = append(p.Series, Series{s.Label, allRounded(s.Y[first:end], 3)})
	}
	return p
}

// sizePlot shows how clearly one size of a flaw fits best. A flaw with no size has none.
func sizePlot(f *fit) []Plot {
	if len(f.sizes) == 0 {
		return nil
	}
	return []Plot{{
		Title: "Misfit for each size of the flaw", XLabel: "size", XUnit: units[f.kind], X: allRounded(f.sizes, 3),
		Series: []Series{{"misfit", allRounded(f.costs, 3)}},
	}}
}

func allRounded(values []float64, digits int) []float64 {
	out := slices.Clone(values)
	for i, v := range out {
		out[i] = rounded(v, digits)
	}
	return out
}

// rounded keeps that many significant digits. JSON has no NaN or infinity, so those become 0.
func rounded(v float64, digits int) float64 {
	if math.IsNaN(v) || math.IsInf(v, 0) || v == 0 {
		return 0
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64) // it reads what it wrote
	return v
}

// figure is a number to two significant digits, with no exponent.
func figure(v float64) string { return strconv.FormatFloat(rounded(v, 2), 'f', -1, 64) }
