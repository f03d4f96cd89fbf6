package diagnose

import (
	"cmp"
	"math"
	"slices"
)

// fit is a suspect at the size that explains the log best.
type fit struct {
	*suspect
	size float64
	// flaws has this one added to those already known, and cost is what is then left unexplained.
	flaws flaws
	cost  float64
	// costs has an entry for each of the suspect's sizes.
	costs []float64
}

// costFunc says how badly a robot with some flaws fits the log.
type costFunc func(*flaws) float64

func (s *suspect) at(known *flaws, size float64) *flaws {
	guess := *known
	s.add(&guess, size)
	return &guess
}

// scan tries each of a suspect's sizes.
func scan(s *suspect, known *flaws, cost costFunc) fit {
	f := fit{suspect: s}
	if len(s.sizes) == 0 {
		f.flaws = *s.at(known, 0)
		f.cost = cost(&f.flaws)
		return f
	}
	f.flaws, f.cost = *known, math.Inf(1)
	for _, size := range s.sizes {
		guess := s.at(known, size)
		c := cost(guess)
		f.costs = append(f.costs, c)
		if c < f.cost {
			f.size = size
			f.flaws = *guess
			f.cost = c
		}
	}
	return f
}

// refine looks between the sizes on either side of the best one.
func (f *fit) refine(known *flaws, cost costFunc) {
	if len(f.sizes) == 0 {
		f.cost = cost(&f.flaws)
		return
	}
	// The details that were fitted so far stay as they are.
	base := *known
	for _, d := range f.details {
		*d.of(&base) = *d.of(&f.flaws)
	}
	f.flaws = *f.at(&base, f.size)
	f.cost = cost(&f.flaws)
	i, found := slices.BinarySearch(f.sizes, f.size)
	lo, hi := f.sizes[max(i-1, 0)], f.sizes[min(i, len(f.sizes)-1)]
	if found {
		hi = f.sizes[min(i+1, len(f.sizes)-1)]
	}
	// Seven rounds leave a fiftieth of the span.
	size, least := minimise(lo, hi, 7, func(size float64) float64 { return cost(f.at(&base, size)) })
	if least < f.cost {
		f.size = size
		f.flaws = *f.at(&base, size)
		f.cost = least
	}
}

// adjust moves one number to where the cost, which is now as given, is least within bounds.
func adjust(guess *flaws, now float64, number *float64, lo, hi float64, cost costFunc) float64 {
	was := *number
	const rounds = 5 // they leave about a twentieth of the span
	best, least := minimise(lo, hi, rounds, func(v float64) float64 {
		*number = v
		return cost(guess)
	})
	if least < now {
		*number = best
		return least
	}
	*number = was
	return now
}

// finalists is how many suspects are fitted closely. More would take longer, and rely less on the rough cost.
const finalists = 6

// rank tries every suspect by a rough cost, and returns the best few, fitted closely, in order.
func rank(suspects []suspect, known *flaws, rough, cost costFunc) []fit {
	fits := make([]fit, len(suspects))
	for i := range suspects {
		fits[i] = scan(&suspects[i], known, rough)
	}
	byCost := func(a, b fit) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(fits, byCost)
	fits = fits[:min(finalists, len(fits))]
	for i := range fits {
		f := &fits[i]
		f.refine(known, cost)
		for _, d := range f.details {
			f.cost = adjust(&f.flaws, f.cost, d.of(&f.flaws), -d.reach, d.reach, cost)
		}
		if f.details != nil {
			f.refine(known, cost)
		}
	}
	slices.SortStableFunc(fits, byCost)
	return fits
}

// settle fits what every robot has a little of, so that no suspect gets the credit for it. It returns the cost.
func (m *model) settle(guess *flaws, cost costFunc) float64 {
	now := cost(guess)
	// Up to 0.25 N·m·s/rad and 0.02 kg·m² on a Go2, which is twice what makers' own models give.
	now = adjust(guess, now, &guess.damping, 0, 0.004*m.torque, cost)
	now = adjust(guess, now, &guess.armature, -0.00008*m.torque, 0.0003*m.torque, cost)
	if guess.delay < minCommandDelay {
		now = adjust(guess, now, &guess.delay, 0, minCommandDelay/2, cost)
	}
	return now
}
