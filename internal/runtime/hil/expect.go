package hil

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/yamlfile"
)

// watchdogTrips is a count that only an emulated device can give.
const watchdogTrips = "watchdog_trips"

var (
	timingKeys = []string{"from_s", "to_s", "within_s"}
	checkKeys  = []string{
		"mode", "fault", "warning", "message", "armed", "held", "exited", "command", "max_tilt_rad", "max_latency_s",
		"safe", "fell", "wheels_driven", "speed", "count",
	}
	axes = []string{"vx", "vy", "yaw_rate"}
)

func (s *Scenario) readExpectation(n *yamlfile.Node) {
	n.Keys(slices.Concat(timingKeys, checkKeys, []string{"only"})...)
	w := window{from: n.Get("from_s").Seconds(0, s.duration, 0), reach: n.Get("within_s").Present()}
	w.to = n.Get("to_s").Seconds(0, s.duration, s.duration)
	w.within = n.Get("within_s").Seconds(0, maxDuration, 0)
	switch {
	case w.from >= w.to:
		n.Fail("this covers no time: it is from %s to %s", seconds(w.from), seconds(w.to))
	case w.from+w.within > w.to:
		n.Get("within_s").Fail("this runs until %s, past the end at %s", seconds(w.from+w.within), seconds(w.to))
	case w.reach && !n.Get("to_s").Present():
		w.to = w.from
	}

	before := len(s.checks)
	for _, e := range n.Entries() {
		if slices.Contains(checkKeys, e.Key()) {
			s.readCheck(e.Required(), w)
		}
	}
	if len(s.checks) == before {
		n.Fail("this entry expects nothing; give one of: %s", strings.Join(checkKeys, ", "))
	}
	if !s.applies(n) {
		s.checks = s.checks[:before]
	}
}

func (s *Scenario) add(n *yamlfile.Node, needsTruth bool, judge func(*trace) string) {
	s.checks = append(s.checks, check{where: n.Where(), key: n.Key(), needsTruth: needsTruth, judge: judge})
}

func (s *Scenario) readCheck(n *yamlfile.Node, w window) {
	key := n.Key()
	onHost := func(want any, look func(tick) (bool, any)) {
		s.add(n, false, func(t *trace) string { return watch(t.ticks, w, fmt.Sprint(key, " ", want), look) })
	}
	onPlant := func(get func(truth) bool) {
		want := n.Bool()
		s.add(n, true, func(t *trace) string {
			look := func(t truth) (bool, any) { return get(t) == want, get(t) }
			return watch(t.truths, w, fmt.Sprint(key, " ", want), look)
		})
	}
	flag := func(get func(tick) bool) {
		want := n.Bool()
		onHost(want, func(t tick) (bool, any) { return get(t) == want, get(t) })
	}
	atMost := func(get func(tick) float64) {
		limit := n.FloatIn(0, math.MaxFloat32, 0)
		onHost(limit, func(t tick) (bool, any) { return get(t) <= limit, rounded(get(t)) })
	}

	switch key {
	case "mode":
		want := choose[control.Mode](n)
		onHost(want, func(t tick) (bool, any) { return t.mode == want, status{t.mode, t.fault} })
	case "fault":
		want := choose[control.FaultCode](n)
		onHost(want, func(t tick) (bool, any) { return t.fault.Code == want, status{t.mode, t.fault} })
	case "warning":
		// A warning lasts one tick, so it is something to reach; none is something to keep.
		want := choose[control.FaultCode](n)
		if want != control.FaultNone {
			if !w.reach {
				w.reach = true
				w.within = w.to - w.from
			}
			w.to = w.from
		}
		onHost(want, func(t tick) (bool, any) { return t.warning.Code == want, t.warning.Code })
	case "message":
		want := n.Text()
		onHost(fmt.Sprintf("with %q", want), func(t tick) (bool, any) {
			found := t.fault.Code != control.FaultNone && strings.Contains(t.fault.Message(), want)
			return found, status{t.mode, t.fault}
		})
	case "armed":
		flag(func(t tick) bool { return t.armed })
	case "held":
		flag(func(t tick) bool { return t.held })
	case "exited":
		flag(func(t tick) bool { return t.exited })
	case "max_tilt_rad":
		atMost(func(t tick) float64 { return t.tilt })
	case "max_latency_s":
		atMost(func(t tick) float64 { return t.latency.Seconds() })
	case "command":
		for _, e := range parts(n, axes) {
			axis := max(slices.Index(axes, e.Key()), 0) // an unknown one has failed the file
			want := readBounds(e)
			onHost(fmt.Sprint(e.Key(), " ", want), func(t tick) (bool, any) {
				return want.has(float64(t.velocity[axis])), rounded(t.velocity[axis])
			})
		}
	case "safe":
		onPlant(func(t truth) bool { return t.safe })
	case "fell":
		onPlant(func(t truth) bool { return t.fell })
	case "wheels_driven":
		onPlant(func(t truth) bool { return t.wheelsDriven })
	case "speed", "count":
		if w.reach {
			n.Fail("this is taken from `from_s` to `to_s`, so it cannot go with `within_s`; " +
				"give it an entry of its own")
		} else if key == "speed" {
			s.readSpeed(n, w)
		} else {
			s.readCounts(n, w)
		}
	}
}

func (s *Scenario) readSpeed(n *yamlfile.Node, w window) {
	for _, e := range parts(n, axes) {
		axis := max(slices.Index(axes, e.Key()), 0) // an unknown one has failed the file
		want := readBounds(e)
		s.add(n, true, func(t *trace) string {
			sum, count := total(t.truths, w, func(_, t truth) float64 { return t.velocity[axis] })
			return want.judge("a mean "+e.Key()+" of", sum/float64(count), w)
		})
	}
}

func (s *Scenario) readCounts(n *yamlfile.Node, w window) {
	rules := (^control.Rules(0)).Names()
	for _, e := range parts(n, append(rules, "missed_ticks", "link_errors", watchdogTrips)) {
		name, want := e.Key(), readBounds(e)
		s.add(e, name == watchdogTrips, func(t *trace) string {
			sum, _ := total(t.ticks, w, func(before, t tick) float64 {
				switch name {
				case "missed_ticks":
					return float64(t.missed)
				case "link_errors":
					return float64(t.linkErrors - before.linkErrors)
				}
				return float64(t.rules >> max(slices.Index(rules, name), 0) & 1)
			})
			if name == watchdogTrips {
				sum, _ = total(t.truths, w, func(before, t truth) float64 { return float64(t.trips - before.trips) })
			}
			return want.judge(name, sum, w)
		})
	}
}

// parts gives the entries of a map that must have at least one, and only known keys.
func parts(n *yamlfile.Node, known []string) []*yamlfile.Node {
	if len(n.Keys(known...).Entries()) == 0 {
		n.Fail("this expects nothing; give one of: %s", strings.Join(known, ", "))
	}
	return n.Entries()
}

// readBounds reads a number, [low, high], or {min: low, max: high} with either left out.
func readBounds(n *yamlfile.Node) (b bounds) {
	switch {
	case n.IsList():
		b.lo, b.hi = n.Range()
	case n.IsMap():
		b = bounds{math.Inf(-1), math.Inf(1)}
		for _, e := range parts(n, []string{"min", "max"}) {
			if e.Key() == "min" {
				b.lo = e.Float()
			} else {
				b.hi = e.Float()
			}
		}
	default:
		b.lo = n.Float()
		b.hi = b.lo
	}
	return b
}

// choose reads a mode or a fault's code by its name.
func choose[T interface {
	~uint8
	fmt.Stringer
}](n *yamlfile.Node) T {
	var names []string
	for v := T(0); v.String() != T(math.MaxUint8).String(); v++ {
		names = append(names, v.String())
	}
	return T(n.Choice(names...))
}

// status is a mode and its reason, for messages.
type status struct {
	mode  control.Mode
	fault control.Fault
}

func (s status) String() string {
	if s.fault.Code == control.FaultNone {
		return s.mode.String() + " with no fault"
	}
	return fmt.Sprintf("%v with %v (%s)", s.mode, s.fault.Code, s.fault.Message())
}
