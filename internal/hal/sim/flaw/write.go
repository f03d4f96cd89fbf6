package flaw

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/trotrt/trot/internal/yamlfile"
)

// Lines gives each flaw as a line of YAML, such as "gain: 0.5", for under Section.
// A value that all of the robot's joints share is written once.
func (s *Set) Lines(joints []string) (lines []string) {
	for _, k := range s.keys() {
		if text := k.text(joints); text != "" {
			lines = append(lines, k.name()+": "+text)
		}
	}
	return lines
}

// YAML is the whole section, to be added to a robot.yaml, or "" if there is no flaw.
func (s *Set) YAML(joints []string) string {
	if !s.Any() {
		return ""
	}
	return Section + ":\n  " + strings.Join(s.Lines(joints), "\n  ") + "\n"
}

func number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func (k delayKey) text([]string) string {
	return numberKey{value: new(k.value.Seconds())}.text(nil)
}

func (k numberKey) text([]string) string {
	if *k.value == 0 {
		return ""
	}
	return number(*k.value)
}

func (k jointKey) text(joints []string) string {
	values := *k.values
	if len(values) == 0 {
		return ""
	}
	distinct := slices.Compact(slices.Sorted(maps.Values(values)))
	if len(values) == len(joints) && len(distinct) == 1 {
		return number(distinct[0])
	}
	var entries []string
	for _, joint := range slices.Sorted(maps.Keys(values)) {
		entries = append(entries, yamlfile.Quote(joint)+": "+number(values[joint]))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

func (k vectorKey) text([]string) string {
	v := *k.value
	if v == [3]float64{} {
		return ""
	}
	return fmt.Sprintf("[%s, %s, %s]", number(v[0]), number(v[1]), number(v[2]))
}

func (k swapsKey) text([]string) string {
	if len(*k.pairs) == 0 {
		return ""
	}
	var pairs []string
	for _, pair := range *k.pairs {
		pairs = append(pairs, "["+yamlfile.Quote(pair[0])+", "+yamlfile.Quote(pair[1])+"]")
	}
	return "[" + strings.Join(pairs, ", ") + "]"
}
