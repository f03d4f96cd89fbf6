package report

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// maxText bounds a text from the log, in characters.
const maxText = 300

func shorten(s string) string {
	if runes := []rune(s); len(runes) > maxText {
		return string(runes[:maxText]) + "…"
	}
	return s
}

// clock is a length of time, or a time since the first tick.
func clock(d time.Duration) string {
	d = d.Round(10 * time.Millisecond)
	seconds := fmt.Sprintf("%.2f s", (d % time.Minute).Seconds())
	switch {
	case d >= time.Hour:
		return fmt.Sprintf("%d h %d min %s", d/time.Hour, d%time.Hour/time.Minute, seconds)
	case d >= time.Minute:
		return fmt.Sprintf("%d min %s", d/time.Minute, seconds)
	}
	return seconds
}

// fixed has two decimals, and is never -0.00.
func fixed(v float64) string {
	if math.Abs(v) < 0.005 {
		v = 0
	}
	return fmt.Sprintf("%.2f", v)
}

// percent rounds nothing but zero to 0%.
func percent(share float64) string {
	if share > 0 && share < 0.01 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// counted takes a noun whose plural ends in s.
func counted(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// span is a part of a sentence.
type span struct {
	Text string
	Code bool
}

// spans splits a text at the backquotes that mark code.
func spans(text string) (all []span) {
	for i, part := range strings.Split(text, "`") {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}
