package guess

import (
	"fmt"
	"math"
	"slices"
)

// setting is one thing that a candidate chooses.
type setting int

// A sweep tries them in this order.
const (
	layoutSetting setting = iota
	orderSetting
	commandScale
	gyroScale
	speedScale
	linearScale
	absoluteAngles
	phasePeriod
	phaseDirection
	phaseRest
	scanKind
	poseSetting
	actionScale
	hipShare
	kp
	kd
	calfGains
	wheelScale
	wheelKd
	torque
	armature
	rate
	clamped
	splay
	frontThighs
	rearThighs
	frontCalves
	rearCalves
	settingCount
)

// candidate holds the index of an option for each setting.
type candidate [settingCount]int16

// option is one value of a setting.
type option struct {
	value float64
	// yaw is a command's scale for its yaw rate.
	yaw  float64
	cost float64
	// words stand in for the value in messages, if set.
	words string
	// file is the config that suggested it, if one did. A kd from there is itself, and any other a share of kp.
	file string
}

// last is the scale of a term's last value.
func (o *option) last() float64 {
	if o.yaw != 0 {
		return o.yaw
	}
	return o.value
}

// values makes options from pairs of a value and its cost.
func values(pairs ...float64) (options []option) {
	for pair := range slices.Chunk(pairs, 2) {
		options = append(options, option{value: pair[0], cost: pair[1]})
	}
	return options
}

// either makes the options 0 and 1.
func either(usual, other string, cost float64) []option {
	return []option{{words: usual}, {value: 1, words: other, cost: cost}}
}

var usualScales = [termCount][]option{
	linear: values(1, 0, 2, 0),
	gyro:   values(0.25, 0, 1, 0.3, 0.2, 1, 0.5, 2.5),
	speeds: values(0.05, 0, 1, 0.3, 0.1, 2),
	command: {
		{value: 1, yaw: 1}, {value: 2, yaw: 0.25}, {value: 2, yaw: 1, cost: 2}, {value: 1, yaw: 0.25, cost: 2.5},
		{value: 2, yaw: 0.5, cost: 3}, {value: 3, yaw: 0.5, cost: 3.5},
	},
}

// shifts, in radians, are added to the pose.
var shifts = values(0, 0, -0.1, 2, 0.1, 2, -0.2, 2.5, 0.2, 2.5, -0.3, 3, 0.3, 3)

// row describes a setting.
type row struct {
	key string // in policy.yaml
	// format spells a value in a message.
	format string
	// term is one that the layout must have, for the setting to count.
	term    *term
	options []option
	// scales marks the scale of that term.
	scales bool
	// fine marks what only improves a walk, and so is not drawn at first.
	fine bool
}

const (
	observationKey = "observations.obs"
	jointsKey      = "joints"
	poseKey        = "default_pose"
)

func needs(t term) *term { return &t }

func scaleRow(t term) row {
	return row{key: observationKey, format: termNames[t] + " × %g", term: &t, options: usualScales[t], scales: true}
}

// rows lacks the options that depend on the robot; see fillOptions.
var rows = [settingCount]row{
	layoutSetting: {key: observationKey},
	orderSetting:  {key: jointsKey},
	commandScale:  scaleRow(command),
	gyroScale:     scaleRow(gyro),
	speedScale:    scaleRow(speeds),
	linearScale:   scaleRow(linear),
	absoluteAngles: {
		key: observationKey, options: either("joint_position less the pose", "an absolute joint_position", 4),
	},
	phasePeriod: {
		key: observationKey, format: "a phase of %g s", term: needs(phase),
		options: values(0.5, 0, 0.6, 0, 0.4, 0.3, 0.8, 0.5, 0.7, 1, 1, 1.5, 0.3, 1.5, 0.35, 2, 0.45, 2, 0.64, 2),
	},
	phaseDirection: {
		key: observationKey, term: needs(phase), options: either("the phase's sine first", "its cosine first", 2),
	},
	phaseRest: {
		key: observationKey, format: "a phase with zero_below %g", term: needs(phase), options: values(0, 0, 0.1, 0.3),
		fine: true,
	},
	scanKind: {
		key: observationKey, term: needs(scan),
		options: either("Isaac Lab's height scan", "legged_gym's height scan", 0),
	},
	poseSetting: {key: poseKey},
	actionScale: {
		key: "action.scale", format: "%g",
		options: values(0.25, 0, 0.5, 1, 0.3, 2.2, 0.2, 2.5, 1, 2.5, 0.35, 3, 0.4, 3, 0.75, 3, 0.15, 3.5, 0.1, 3.5),
	},
	hipShare:  {key: "action.scale", format: "hips × %g", options: values(1, 0, 0.5, 0.7)},
	kp:        {key: "gains.kp", format: "%g"},
	kd:        {key: "gains.kd", options: values(0.025, 0, 0.02, 0, 0.033, 1.5, 0.05, 1.2, 0.0143, 1.5, 0.064, 2)},
	calfGains: {key: "gains.kp", format: "calves × %g", options: values(1, 0, 2, 2.2)},
	wheelScale: {
		key: "action.scale", format: "wheels %g", options: values(5, 0, 10, 1, 8, 1.5, 2.5, 2, 20, 2.5),
	},
	wheelKd: {key: "gains.kd", format: "wheels %g", options: values(0.5, 0, 1, 0.7, 2, 1.5, 0.3, 2, 3, 2)},
	torque:  {key: "action.control", options: either("position", "torque", 4)},
	armature: {
		key: "armature", format: "%g",
		options: append([]option{{words: "the robot's own"}}, values(0.03, 3.5, 0.1, 3.5)...),
	},
	rate:        {key: "rate_hz", format: "%g", options: values(50, 0, 100, 4)},
	clamped:     {key: "action.beyond_range", options: either("torque", "clamp", 4), fine: true},
	splay:       {key: poseKey, format: "hips %+g outward", options: shifts[:5], fine: true},
	frontThighs: {key: poseKey, format: "front thighs %+g", options: shifts, fine: true},
	rearThighs:  {key: poseKey, format: "rear thighs %+g", options: shifts, fine: true},
	frontCalves: {key: poseKey, format: "front calves %+g", options: shifts, fine: true},
	rearCalves:  {key: poseKey, format: "rear calves %+g", options: shifts, fine: true},
}

var roundGains = []float64{
	1, 1.5, 2, 3, 4, 5, 7.5, 10, 15, 20, 25, 30, 35, 40, 50, 60, 80, 100, 120, 160, 200, 250, 300, 400, 500,
}

// stiffnesses are the round numbers within a factor of six of what suits the robot.
func stiffnesses(suiting float64) (options []option) {
	for _, value := range roundGains {
		if ratio := math.Abs(math.Log(value / suiting)); ratio < math.Log(6) {
			options = append(options, option{value: value, cost: min(3*ratio, 2+ratio)})
		}
	}
	if options == nil {
		return values(suiting, 0)
	}
	return options
}

// hintCost makes a number from a config likelier than any usual value.
const hintCost = -2

func (sp *space) fillOptions(hints Hints) {
	for s := range rows {
		sp.options[s] = slices.Clone(rows[s].options)
	}
	for i := range sp.layouts {
		l := &sp.layouts[i]
		sp.options[layoutSetting] = append(sp.options[layoutSetting], option{words: l.String(), cost: l.cost})
	}
	for _, o := range sp.orders {
		sp.options[orderSetting] = append(sp.options[orderSetting], o.option)
	}
	for _, p := range sp.poses {
		sp.options[poseSetting] = append(sp.options[poseSetting], p.option)
	}
	sp.options[kp] = stiffnesses(sp.usualKp())
	for _, h := range hints.numbers {
		h.cost = hintCost
		same := func(o option) bool { return o.value == h.value && o.yaw == h.yaw && (h.setting != kd || o.file != "") }
		if i := slices.IndexFunc(sp.options[h.setting], same); i >= 0 {
			sp.options[h.setting][i] = h.option
		} else {
			sp.options[h.setting] = append(sp.options[h.setting], h.option)
		}
	}
	fix := func(fixed bool, s setting, value float64) {
		if fixed {
			sp.options[s] = values(value, 0)
		}
	}
	fix(sp.given.RateHz != 0, rate, sp.given.RateHz)
	fix(sp.given.PhasePeriod != 0, phasePeriod, sp.given.PhasePeriod)
	fix(sp.given.Kp != nil, kp, 0)
	fix(sp.given.Kp != nil, calfGains, 1)
	fix(sp.given.Kp != nil, torque, 0)
	fix(sp.given.Kd != nil, kd, 0)
	fix(sp.wheels == 0 || sp.given.Kd != nil, wheelKd, 0)
	fix(sp.wheels == 0, wheelScale, 0)
}

// open reports whether a setting has a choice that makes a difference to the candidate.
func (sp *space) open(c candidate, s setting) bool {
	t := rows[s].term
	return len(sp.options[s]) > 1 && (t == nil || sp.layout(c).has(*t))
}

func (sp *space) layout(c candidate) *layout            { return &sp.layouts[c[layoutSetting]] }
func (sp *space) option(c candidate, s setting) *option { return &sp.options[s][c[s]] }
func (sp *space) value(c candidate, s setting) float64  { return sp.option(c, s).value }

// overrules reports whether a candidate passes over what a config says. Its list of joints may be the hardware's.
func (sp *space) overrules(c candidate, s setting) bool {
	hinted := func(o option) bool { return o.file != "" }
	return s != orderSetting && !hinted(*sp.option(c, s)) && slices.ContainsFunc(sp.options[s], hinted)
}

// costs gives that of each option of a setting, with the candidate's layout. The cheapest is 0.
func (sp *space) costs(c candidate, s setting) []float64 {
	const absoluteOffset = 0.6 // rad; absolute angles have means near the pose, about 1, and relative ones near 0
	l, e := sp.layout(c), sp.evidence
	costs := make([]float64, len(sp.options[s]))
	for i, o := range sp.options[s] {
		costs[i] = o.cost
		switch {
		case s == orderSetting:
			costs[i] += e.orderCost(l, sp.orders[i].joints)
		case rows[s].scales && l.has(*rows[s].term):
			costs[i] += e.scaleCost(l, *rows[s].term, o.value, o.last())
		case s == absoluteAngles && e.mean != nil && (l.angles().offset > absoluteOffset) != (o.value == 1):
			costs[i] += contradiction
		}
	}
	cheapest := slices.Min(costs)
	for i := range costs {
		costs[i] -= cheapest
	}
	return costs
}

// words spells a candidate's choice.
func (sp *space) words(c candidate, s setting) string {
	o := sp.option(c, s)
	switch {
	case o.words != "":
		return o.words
	case s == commandScale:
		return fmt.Sprintf("command × [%g, %g, %g]", o.value, o.value, o.yaw)
	case s == kd:
		_, damping := sp.gains(c, 0, thigh)
		return fmt.Sprint(damping)
	}
	return fmt.Sprintf(rows[s].format, o.value)
}
