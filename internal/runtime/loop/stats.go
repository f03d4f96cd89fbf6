package loop

import (
	"math/bits"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"

	"github.com/trotrt/trot/control"
)

// Counts are running totals over ticks.
type Counts struct {
	Ticks, PolicyTicks, MissedTicks, FailedWrites int64
	rules                                         [16]int64
}

// Observe counts a tick.
func (c *Counts) Observe(t *Tick) {
	c.Ticks++
	c.MissedTicks += int64(t.Missed)
	if t.Out.Mode == control.ModePolicy {
		c.PolicyTicks++
	}
	if t.WriteFailed {
		c.FailedWrites++
	}
	for set := uint16(t.Out.Rules); set != 0; set &= set - 1 {
		c.rules[bits.TrailingZeros16(set)]++
	}
}

// Rule is the number of ticks on which one rule acted.
func (c *Counts) Rule(r control.Rules) int64 { return c.rules[bits.TrailingZeros16(uint16(r))] }

// Rules gives that number for every rule, by name.
func (c *Counts) Rules() map[string]int64 {
	out := map[string]int64{}
	for i, name := range (^control.Rules(0)).Names() {
		out[name] = c.rules[i]
	}
	return out
}

// Latency is a distribution of durations in constant memory, good to 1%.
type Latency struct {
	histogram *hdrhistogram.Histogram
	longest   time.Duration
}

const longestLatency = time.Minute

// NewLatency returns an empty distribution.
func NewLatency() *Latency { return &Latency{histogram: hdrhistogram.New(1, int64(longestLatency), 2)} }

// Add records one duration.
func (l *Latency) Add(d time.Duration) {
	l.longest = max(l.longest, d)
	_ = l.histogram.RecordValue(int64(min(max(d, 0), longestLatency))) // in range, so it cannot fail
}

// Percentiles summarise a Latency in microseconds.
type Percentiles struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
}

// Percentiles are all zero for an empty distribution.
func (l *Latency) Percentiles() Percentiles {
	at := func(percent float64) float64 {
		return float64(min(l.histogram.ValueAtPercentile(percent), int64(l.longest))) / 1e3
	}
	return Percentiles{at(50), at(99), float64(l.longest) / 1e3}
}

// Stats is an Observer that counts ticks and times them.
type Stats struct {
	Counts
	// Step covers only the ticks that ran the networks.
	WakeLate, Step, Delay *Latency
	// So does Response.
	Response *Latency
}

// NewStats returns empty statistics.
func NewStats() *Stats {
	return &Stats{WakeLate: NewLatency(), Step: NewLatency(), Delay: NewLatency(), Response: NewLatency()}
}

// Observe counts and times a tick.
func (s *Stats) Observe(t *Tick) {
	s.Counts.Observe(t)
	s.WakeLate.Add(t.WakeLate)
	if t.In.Link == control.LinkOK {
		s.Delay.Add(t.Delay)
	}
	if t.Out.Inferred {
		s.Step.Add(t.Step)
		s.Response.Add(t.Response)
	}
}
