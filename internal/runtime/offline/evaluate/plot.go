package evaluate

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A plot is drawn for a phone's width, so that its text is never scaled down there.
const (
	plotWidth           = 320
	plotLeft, plotRight = 36, 308
	plotTop, plotBottom = 10, 140
	barPitch            = 14
	// Below the bars come the numbers of the x axis, and its name.
	footHeight = 36
)

// plot is a figure in the page's coordinates.
type plot struct {
	Title, XName   string
	Caption        []string
	XTicks, YTicks []tick
	Guides         []guide
	Series         []series
	Bars           []bar
	x, y           scale
}

type tick struct {
	At    float64
	Label string
}

// guide is a dashed line to read the curves against.
type guide struct{ X1, Y1, X2, Y2 float64 }

// series is one policy's curve. Crosses mark where a walk was not finished.
type series struct {
	Policy        int
	Dots, Crosses [][2]float64
}

// bar shows, along the x axis, how one policy's walks end.
type bar struct {
	Policy int
	Y      float64
	Spans  []span
}

type span struct {
	Class    string
	X, Width float64
}

// scale takes values from first to last, which may be the lesser, to places from start to end.
type scale struct {
	first, last, start, end float64
	logarithmic             bool
}

func (s scale) at(v float64) float64 {
	share := (v - s.first) / (s.last - s.first)
	if s.logarithmic {
		share = math.Log(v/s.first) / math.Log(s.last/s.first)
	}
	if !(share > 0) { // as for a scale of no length
		share = 0
	}
	return math.Round(10*(s.start+min(share, 1)*(s.end-s.start))) / 10
}

// ticks are round values, labelled as shown times themselves.
func (s scale) ticks(shown float64) (ticks []tick) {
	low, high := min(s.first, s.last), max(s.first, s.last)
	add := func(v float64) {
		v = digits(v, 6) // drops the rounding error of a multiple, which could put it outside the scale
		if low <= v && v <= high {
			ticks = append(ticks, tick{s.at(v), number(v * shown)})
		}
	}
	switch {
	case low == high:
		add(low)
	case s.logarithmic:
		multiples := []float64{1, 2, 5}
		if high/low < 10 {
			multiples = []float64{1, 2, 3, 5, 7}
		}
		for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
			for _, m := range multiples {
				add(m * math.Pow(10, power))
			}
		}
	default:
		const gaps = 4 // about as many as have room for their labels
		step := roundStep((high - low) / gaps)
		for n := int(math.Floor(low / step)); float64(n-1)*step < high; n++ {
			add(float64(n) * step)
		}
	}
	return ticks
}

// newPlot has room on its y axis for zero and all the values.
func newPlot(title, xName string, x scale, shown float64, values []float64) *plot {
	values = append(values, 0)
	low, high := slices.Min(values), slices.Max(values)
	const headroom = 0.08 // of the values' span, so that no dot sits on the frame
	room := cmp.Or(headroom*(high-low), 1)
	if low < 0 {
		low -= room
	}
	x.start, x.end = plotLeft, plotRight
	y := scale{first: low, last: high + room, start: plotBottom, end: plotTop}
	return &plot{Title: title, XName: xName, XTicks: x.ticks(shown), YTicks: y.ticks(1), x: x, y: y}
}

func (p *plot) place(x, y float64) [2]float64 { return [2]float64{p.x.at(x), p.y.at(y)} }

func (p *plot) addGuide(x1, y1, x2, y2 float64) {
	p.Guides = append(p.Guides, guide{p.x.at(x1), p.y.at(y1), p.x.at(x2), p.y.at(y2)})
}

// Floor is where the curves and the bars end.
func (p *plot) Floor() int {
	if p.Bars == nil {
		return plotBottom
	}
	return plotBottom + barPitch/2 + barPitch*len(p.Bars)
}

// ViewBox is the whole figure.
func (p *plot) ViewBox() string { return fmt.Sprintf("0 0 %d %d", plotWidth, p.Floor()+footHeight) }

// Line joins the dots.
func (s series) Line() string {
	var points []string
	for _, d := range s.Dots {
		points = append(points, fmt.Sprintf("%g,%g", d[0], d[1]))
	}
	return strings.Join(points, " ")
}
