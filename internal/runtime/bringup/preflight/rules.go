package preflight

import (
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
)

// Unenforced is a safety rule that cannot act on a robot.
type Unenforced struct {
	// Rule is the code of the fault that it would give.
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
}

// String names the rule and the reason.
func (u Unenforced) String() string { return u.Rule + " (" + u.Reason + ")" }

// optionalRule is a rule that needs what only some robots have.
type optionalRule struct {
	Unenforced
	// keys are its thresholds under `safety` in robot.yaml.
	keys   []string
	canAct func(*Arming) bool
}

var optionalRules = []optionalRule{
	{
		Unenforced: Unenforced{control.FaultLowBattery.String(), "the robot gives no voltage"},
		keys:       []string{"battery_warn_v", "battery_limit_v"},
		canAct:     func(a *Arming) bool { return a.Signals&hal.HasVoltage != 0 },
	},
	{
		Unenforced: Unenforced{control.FaultHotMotor.String(), "the robot gives no motor temperatures"},
		keys:       []string{"temperature_warn_c", "temperature_limit_c"},
		canAct:     func(a *Arming) bool { return a.Signals&hal.HasTemperature != 0 },
	},
	{
		Unenforced: Unenforced{control.FaultEmergencyStop.String(), "the robot has no stop circuit"},
		canAct:     func(a *Arming) bool { return !a.Wired || a.Robot.Hardware.HasStop() },
	},
	{
		Unenforced: Unenforced{
			control.FaultCollapsed.String(), "no URDF gives the robot's feet and a collision shape of its base",
		},
		keys:   []string{"min_clearance_m"},
		canAct: func(a *Arming) bool { return len(a.Robot.Feet) > 0 && len(a.Robot.Bodies[0].Hull) > 0 },
	},
	{
		Unenforced: Unenforced{control.FaultJointStuck.String(), "no URDF gives the robot's legs"},
		keys:       []string{"min_travel_share"},
		canAct:     func(a *Arming) bool { return len(a.Robot.Feet) > 0 },
	},
}

// NotInForce lists the rules that cannot act on the robot. It is never nil.
func (a *Arming) NotInForce() []Unenforced {
	all := []Unenforced{}
	for _, rule := range optionalRules {
		if !rule.canAct(a) {
			all = append(all, rule.Unenforced)
		}
	}
	return all
}

// Listed puts rules that are not in force on one line.
func Listed(rules []Unenforced) string {
	var words []string
	for _, rule := range rules {
		words = append(words, rule.String())
	}
	return strings.Join(words, ", ")
}

// rules objects to each limit that somebody wrote down, and so counts on, and that cannot act.
func (f *Findings) rules(a *Arming) {
	level := Warning
	if a.Strict {
		level = Failure
	}
	var others []Unenforced
	for _, rule := range optionalRules {
		unstated := func(key string) bool { return !slices.Contains(a.Robot.StatedLimits, key) }
		stated := slices.DeleteFunc(slices.Clone(rule.keys), unstated)
		switch {
		case rule.canAct(a):
		case len(stated) == 0:
			others = append(others, rule.Unenforced)
		default:
			f.add("limits", level, "%s sets %s, but the rule %s cannot act: %s\n"+
				"  guard against that in another way, and remove the setting",
				a.Robot.Source, strings.Join(stated, " and "), rule.Rule, rule.Reason)
		}
	}
	if others != nil {
		f.add("limits", OK, "no limit is set for the rules that are not in force: %s", Listed(others))
	}
}
