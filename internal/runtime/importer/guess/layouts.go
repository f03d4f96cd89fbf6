package guess

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// term is a part of an observation that the search knows.
type term int

const (
	linear term = iota
	gyro
	gravity
	command
	angles
	speeds
	action
	olderAction
	phase
	euler
	rollPitch
	legAngles // the angles, with no place for the wheels
	unknown   // values that the search cannot name, and holds constant
	scan
	termCount
)

var termNames = [termCount]string{
	"linear_velocity", "angular_velocity", "gravity", "command", "joint_position", "joint_velocity", "last_action",
	"last_action with delay 1", "phase", "euler_angles", "roll and pitch", "joint_position of the legs", "constant",
	"height_scan",
}

// Both legged_gym and Isaac Lab scan 17 by 11 points, after all other terms, and take 0.5 m off each height.
const scanPoints, scanHeight = 17 * 11, 0.5

// shape is the terms of a frame, in no order yet, and how many frames there are.
type shape struct {
	terms   []term
	unknown int // the width of that term
	frames  int
	cost    float64
	rare    bool // it has a term that few policies have, or lacks one that nearly all have
}

// layout is a shape with its terms in order, and its history arranged.
type layout struct {
	shape
	byTerm, newestFirst bool
	places              [termCount]*place // nil for a term that it lacks
}

func (l *layout) has(t term) bool { return l.places[t] != nil }

func (l *layout) String() string {
	var names []string
	for _, t := range l.terms {
		names = append(names, termNames[t])
	}
	words := strings.Join(names, " ")
	if l.frames == 1 {
		return words
	}
	by, first := "frame", "oldest"
	if l.byTerm {
		by = "term"
	}
	if l.newestFirst {
		first = "newest"
	}
	return fmt.Sprintf("%s, %d frames by %s, %s first", words, l.frames, by, first)
}

// differences counts the places at which another layout has another term, and one more for another history.
func (l *layout) differences(other *layout) (count int) {
	if len(l.terms) != len(other.terms) || l.frames != other.frames {
		return len(l.terms)
	}
	for i, t := range l.terms {
		if t != other.terms[i] {
			count++
		}
	}
	if l.byTerm != other.byTerm || l.newestFirst != other.newestFirst {
		count++
	}
	return count
}

// ingredient is one way to make a part of a frame. Its terms may be none.
type ingredient struct {
	cost    float64
	terms   []term
	unknown int
}

// ingredients has the choices for each part of a frame, with how rare each is among published policies.
var ingredients = [][]ingredient{
	{{}, {terms: []term{linear}}},
	{{terms: []term{gyro}}, {cost: 3}},
	{{terms: []term{gravity}}, {cost: 2.5, terms: []term{euler}}, {cost: 3, terms: []term{rollPitch}}},
	{{terms: []term{command}}},
	{{terms: []term{angles}}, {cost: 0.5, terms: []term{legAngles}}},
	{{terms: []term{speeds}}, {cost: 3}},
	{{terms: []term{action}}, {cost: 3, terms: []term{action, olderAction}}, {cost: 3.5}},
	{{}, {cost: 1, terms: []term{phase}}},
	{
		{}, {4, []term{unknown}, 1}, {5, []term{unknown}, 2}, {5, []term{unknown}, 3}, {5, []term{unknown}, 4},
	},
}

const (
	// mostFrames is a second at the usual rate. More would let too many shapes fit a wide input by chance.
	mostFrames = 50
	// An ingredient of this cost or more makes its shape rare.
	rareCost = 2.5
	// A frame with more than two oddities is not worth a walk.
	dearestShape = 8.5
	// mostTerms bounds the orders of a frame's terms at 40,320.
	mostTerms = 8
	// dearerShapes is how much more than the cheapest a shape may cost, since each has thousands of orders.
	dearerShapes = 8
)

func (b *body) width(t term, s *shape) int {
	switch t {
	case angles, speeds, action, olderAction:
		return b.joints
	case legAngles:
		return b.joints - b.wheels
	case phase, rollPitch:
		return 2
	case unknown:
		return s.unknown
	case scan:
		return scanPoints
	}
	return 3
}

// shapes lists those that fill an input, the likeliest first.
func (b *body) shapes(width int) (fitting []shape) {
	frames := []shape{{}}
	for _, choices := range ingredients {
		var longer []shape
		for _, s := range frames {
			for _, c := range choices {
				next := shape{
					terms: slices.Concat(s.terms, c.terms), unknown: s.unknown + c.unknown,
					cost: s.cost + c.cost, rare: s.rare || c.cost >= rareCost,
				}
				// Without wheels that is all the angles, and so it is with zeros in the wheels' places.
				pointless := slices.Contains(next.terms, legAngles) && (b.wheels == 0 || next.unknown == b.wheels)
				if next.cost <= dearestShape && len(next.terms) <= mostTerms && !pointless {
					longer = append(longer, next)
				}
			}
		}
		frames = longer
	}
	for _, s := range frames {
		frame := 0
		for _, t := range s.terms {
			frame += b.width(t, &s)
		}
		switch {
		case width == frame+scanPoints:
			s.terms = append(s.terms, scan)
			s.frames = 1
		case width%frame == 0 && width/frame <= mostFrames:
			s.frames = width / frame
		default:
			continue
		}
		fitting = append(fitting, s)
	}
	slices.SortStableFunc(fitting, func(a, b shape) int { return cmp.Compare(a.cost, b.cost) })
	return slices.DeleteFunc(slices.Clone(fitting), func(s shape) bool { return s.cost > fitting[0].cost+dearerShapes })
}

// usualOrders are those of legged_gym and Isaac Lab, of HIMLoco, and of mjlab and MuJoCo Playground. A frame that
// lacks some of the terms has the rest in the same order.
var usualOrders = [][]term{
	{linear, gyro, gravity, command, angles, speeds, action},
	{linear, command, gyro, gravity, angles, speeds, action},
	{linear, gyro, gravity, angles, speeds, action, command},
}

// kin is the usual term whose place a rarer one takes.
func (t term) kin() term {
	switch t {
	case euler, rollPitch:
		return gravity
	case legAngles:
		return angles
	}
	return t
}

// orderCost counts how often the terms break with the nearest of the usual orders.
func orderCost(terms []term) float64 {
	const (
		perBreak = 1.2
		// The older action nearly always follows the last one.
		loneOlderAction = 4
		// A phase or an unknown value is usually at an end of the frame, or after the command.
		oddPlace = 1.5
	)
	cost := 0.0
	var main [mostTerms]term
	count := 0
	for i, t := range terms {
		switch t {
		case olderAction:
			if i == 0 || terms[i-1] != action {
				cost += loneOlderAction
			}
		case phase, unknown:
			if i > 0 && i < len(terms)-1 && terms[i-1] != command && terms[i+1] != scan {
				cost += oddPlace
			}
		case scan:
		default:
			main[count] = t.kin()
			count++
		}
	}
	fewest := count
	for _, usual := range usualOrders {
		fewest = min(fewest, breaks(main[:count], usual))
	}
	return cost + perBreak*float64(fewest)
}

// breaks counts the terms that do not follow the one that they do in the usual order.
func breaks(terms, usual []term) (count int) {
	const start = termCount
	before := start
	for _, t := range usual {
		i := slices.Index(terms, t)
		if i < 0 {
			continue
		}
		if i == 0 && before != start || i > 0 && terms[i-1] != before {
			count++
		}
		before = t
	}
	return count
}

// keptLayouts is more than a search has walks for.
const keptLayouts = 200

// rank gives the cheapest layouts of these shapes.
func (e *evidence) rank(shapes []shape) (kept []layout) {
	const newestFirstByTerm = 1.5 // Isaac Lab, the one framework that stacks by term, has the oldest first
	worst := 0.0
	trim := func() {
		slices.SortStableFunc(kept, func(a, b layout) int { return cmp.Compare(a.cost, b.cost) })
		kept = kept[:min(len(kept), keptLayouts)]
		worst = kept[len(kept)-1].cost
	}
	for _, s := range shapes {
		histories := []layout{{}}
		if s.frames > 1 {
			histories = append(histories, layout{newestFirst: true}, layout{byTerm: true},
				layout{byTerm: true, newestFirst: true, shape: shape{cost: newestFirstByTerm}})
		}
		terms := slices.Clone(s.terms)
		free := terms
		if terms[len(terms)-1] == scan {
			free = terms[:len(terms)-1]
		}
		permute(free, func([]term) {
			cost := s.cost + orderCost(terms)
			for _, l := range histories {
				l.terms = terms
				l.unknown, l.frames, l.rare = s.unknown, s.frames, s.rare
				e.locate(&l)
				l.cost += cost + e.layoutCost(&l)
				if len(kept) >= keptLayouts && l.cost >= worst {
					continue
				}
				l.terms = slices.Clone(terms)
				kept = append(kept, l)
				if len(kept)%keptLayouts == 0 {
					trim()
				}
			}
		})
	}
	trim()
	return kept
}
