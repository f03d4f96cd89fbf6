package report

import (
	"fmt"
	"math"
	"time"
)

// Bins are spaced evenly in the logarithm, from 1 µs to 100 s.
const (
	binsPerDecade = 10
	binCount      = 8 * binsPerDecade
)

type bins [binCount]int64

func (b *bins) add(d time.Duration) {
	us := max(float64(d)/1e3, 1)
	b[min(int(binsPerDecade*math.Log10(us)), binCount-1)]++
}

// histogram is one latency, ready to draw.
type histogram struct {
	Title, Summary string
	Bars           []bar
	Labels         []string // one for each decade's edge
}

type bar struct {
	// Height is in percent, and by the logarithm of the count, since the rare slow ticks are what matter.
	Height float64
	Text   string
}

func (b *bins) bars() (bars []bar, labels []string) {
	first, last, most := binCount, 0, int64(0)
	for i, n := range b {
		if n > 0 {
			first = min(first, i)
			last = i
			most = max(most, n)
		}
	}
	edge := func(i int) string { return microseconds(math.Pow(10, float64(i)/binsPerDecade)) }
	// The bars cover whole decades.
	first = first / binsPerDecade * binsPerDecade
	last = (last/binsPerDecade + 1) * binsPerDecade
	for i := first; i < last; i++ {
		height := math.Round(100 * math.Log1p(float64(b[i])) / math.Log1p(float64(most)))
		bars = append(bars, bar{height, fmt.Sprintf("%s to %s: %d ticks", edge(i), edge(i+1), b[i])})
	}
	for i := first; i <= last; i += binsPerDecade {
		labels = append(labels, edge(i))
	}
	return bars, labels
}

// microseconds gives three digits, in the next unit where they would round up to 1000.
func microseconds(us float64) string {
	switch {
	case us >= 999.5e3:
		return fmt.Sprintf("%.3g s", us/1e6)
	case us >= 999.5:
		return fmt.Sprintf("%.3g ms", us/1e3)
	}
	return fmt.Sprintf("%.3g µs", us)
}
