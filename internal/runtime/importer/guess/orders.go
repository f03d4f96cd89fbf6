package guess

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/internal/safetext"
)

// order is a way in which training may have numbered the joints.
type order struct {
	option
	joints []int
}

type arrangement int

const (
	legByLeg arrangement = iota
	wheelsLast
	partByPart
)

var arrangementNames = [...]string{"leg by leg", "leg by leg, wheels last", "part by part"}

// usualLegs are the costs of Isaac Gym's order, Unitree's, and those that ANYmal's names and their mirror sort into.
var usualLegs = map[[legCount]int]float64{{0, 1, 2, 3}: 0, {1, 0, 3, 2}: 0.3, {0, 2, 1, 3}: 1, {1, 3, 0, 2}: 2.5}

// unusualLegs is the cost of any other order of the legs.
const unusualLegs = 5

// arrange lists the joints, with the legs in the given order.
func (b *body) arrange(a arrangement, legs [legCount]int) (joints []int) {
	for _, leg := range legs {
		joints = append(joints, b.legs[leg]...)
	}
	slices.SortStableFunc(joints, func(i, j int) int {
		first, second := b.parts[i].role, b.parts[j].role
		switch a {
		case partByPart:
			return int(first - second)
		case wheelsLast:
			return int(first/wheel - second/wheel)
		}
		return 0
	})
	return joints
}

func (b *body) orders(given []string, hints Hints) ([]order, error) {
	if given != nil {
		joints, ok := b.numbers(given)
		if !ok {
			return nil, safetext.Errorf("with --guess, --joints must list the joints of robot %s's legs: %s",
				b.robot.Name, strings.Join(b.names(slices.Concat(b.legs[:]...)), ", "))
		}
		return []order{{joints: joints}}, nil
	}
	var all []order
	add := func(o order) {
		i := slices.IndexFunc(all, func(other order) bool { return slices.Equal(other.joints, o.joints) })
		if i < 0 {
			all = append(all, o)
		} else if o.cost < all[i].cost {
			all[i].cost, all[i].file = o.cost, o.file
		}
	}
	for a, name := range arrangementNames {
		permute([]int{0, 1, 2, 3}, func(legs []int) {
			cost, usual := usualLegs[[legCount]int(legs)]
			if !usual {
				cost = unusualLegs
			}
			words := fmt.Sprintf("%s: %s %s %s %s", name,
				legNames[legs[0]], legNames[legs[1]], legNames[legs[2]], legNames[legs[3]])
			add(order{option{words: words, cost: cost}, b.arrange(arrangement(a), [legCount]int(legs))})
		})
	}
	own := slices.Sorted(slices.Values(slices.Concat(b.legs[:]...)))
	add(order{option{words: "the robot's own order", cost: 1}, own})
	// A config may as well list the hardware's order, so its word counts for little.
	for _, h := range hints.orders {
		if joints, ok := b.numbers(h.names); ok {
			add(order{option{words: "the order in " + h.file, file: h.file}, joints})
		}
	}
	return all, nil
}

// numbers gives the joints of these names, and reports whether they are exactly those of the legs.
func (b *body) numbers(names []string) (joints []int, ok bool) {
	for _, name := range names {
		joints = append(joints, slices.Index(b.robot.JointNames(), name))
	}
	all := slices.Concat(b.legs[:]...)
	return joints, slices.Equal(slices.Sorted(slices.Values(joints)), slices.Sorted(slices.Values(all)))
}

// permute calls visit with each order of the values, in a slice that it reuses.
func permute[T any](values []T, visit func([]T)) {
	var from func(i int)
	from = func(i int) {
		if i == len(values) {
			visit(values)
		}
		for j := i; j < len(values); j++ {
			values[i], values[j] = values[j], values[i]
			from(i + 1)
			values[i], values[j] = values[j], values[i]
		}
	}
	from(0)
}
