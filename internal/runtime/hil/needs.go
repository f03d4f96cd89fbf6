package hil

import (
	"slices"

	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// need is something without which a scenario's expectations cannot hold, so that it is skipped.
type need struct {
	name string
	// unmet says why the scenario's robot or policy does not have it, or is "".
	unmet func(*Scenario) string
}

var needs = []need{
	{"watchdog", noWatchdog},
	{"cable_watchdog", func(s *Scenario) string {
		if s.robot.Hardware.IsFactory() {
			return "this robot's watchdog runs on the host, and cannot damp it while the cable is out"
		}
		return noWatchdog(s)
	}},
	{"demo_robot", func(s *Scenario) string {
		if s.robot.Name != config.Demo {
			return "its figures hold only for the demo robot's body"
		}
		return ""
	}},
	{"demo_policy", func(s *Scenario) string {
		if !s.demoPolicy {
			return "its figures hold only for the demo policy"
		}
		return ""
	}},
}

func noWatchdog(s *Scenario) string {
	if s.robot.Hardware.Abilities(&s.robot.Description).NoWatchdog {
		return "this robot's motors have no watchdog, and keep their last command"
	}
	return ""
}

// readNeeds notes the first that is not met.
func (s *Scenario) readNeeds(n *yamlfile.Node) {
	var names []string
	for _, row := range needs {
		names = append(names, row.name)
	}
	for _, item := range oneOrMore(n) {
		reason := needs[item.Required().Choice(names...)].unmet(s)
		if s.unmet == "" {
			s.unmet = reason
		}
	}
}

// applies reports whether an entry's `only`, if it has one, names the robot's kind of back end.
func (s *Scenario) applies(entry *yamlfile.Node) bool {
	kinds := []string{"bridge", "buses", "network"}
	own := "buses"
	if _, bridged := s.robot.Hardware.BehindBridge(); bridged {
		own = "bridge"
	} else if s.robot.Hardware.IsFactory() {
		own = "network"
	}
	only := entry.Get("only")
	var named []string
	for _, item := range oneOrMore(only) {
		named = append(named, kinds[item.Required().Choice(kinds...)])
	}
	if only.Present() && named == nil {
		only.Fail("this entry would apply to no robot; name one or more of bridge, buses and network")
	}
	return named == nil || slices.Contains(named, own)
}

// oneOrMore takes a list, or a single value in its place.
func oneOrMore(n *yamlfile.Node) []*yamlfile.Node {
	if n.Present() && !n.IsList() {
		return []*yamlfile.Node{n}
	}
	return n.Items()
}
