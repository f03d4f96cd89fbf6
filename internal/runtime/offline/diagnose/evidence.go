package diagnose

import (
	"fmt"
	"slices"
)

// lawWords put each law's error in words: a plot's title, a clause that the size completes, and the unit.
var lawWords = [laws]struct {
	title, clause, unit string
	per                 float64
}{
	forceLaw: {
		"Force that the feet do not explain",
		"the feet's forces miss the robot's weight and acceleration by", "N", 1,
	},
	momentLaw: {
		"Moment that the feet do not explain",
		"the moments of the feet's forces are out of balance by", "N·m", 1,
	},
	swingLaw: {
		"Torque that a swinging leg's motion does not explain",
		"a swinging leg's torques and motion disagree by", "N·m", 1,
	},
	heightLaw: {
		"Height of a foot that bears weight",
		"a foot that bears weight seems to be off the floor by", "mm", 1000,
	},
	slipLaw: {
		"Speed of a foot that bears weight",
		"a foot that bears weight seems to slide at", "m/s", 1,
	},
	velocityLaw: {
		"Velocity by the legs, less that by the IMU",
		"the body's velocity by the legs and by the IMU differ by", "m/s", 1,
	},
}

// signs are the laws that a kind of flaw breaks directly. It breaks the others too, but less clearly.
var signs = map[Kind]law{IMUDelay: velocityLaw, JointFriction: swingLaw, CommandDelay: swingLaw, Payload: forceLaw}

// evidence describes the law that is the flaw's sign, or else the one that it does most to restore.
func (r *replica) evidence(kind Kind, without, with *flaws, on ground) (string, Plot) {
	after := make([]residuals, len(r.steps))
	r.misfit(with, on, after)
	before := slices.Clone(after)
	for k := range before {
		before[k].decided = true
	}
	r.misfit(without, on, before)
	var restored [laws]float64
	for k := range after {
		for l := range laws {
			restored[l] += before[k].cost[l] - after[k].cost[l]
		}
	}
	l, ok := signs[kind]
	most := slices.Max(restored[:])
	if !ok || restored[l] < most/5 { // under a fifth of the best, the usual sign is no evidence here
		l = law(max(slices.Index(restored[:], most), 0))
	}
	b := lawWords[l]
	var times, was, is []float64
	for k := range after {
		if after[k].size[l] > 0 || before[k].size[l] > 0 {
			times = append(times, r.steps[k].middle())
			was = append(was, before[k].size[l]*b.per)
			is = append(is, after[k].size[l]*b.per)
		}
	}
	// One leg's flaw shows in only a part of each stride, which the median could miss.
	text := fmt.Sprintf("%s %s %s, and %s %[3]s with this allowed for",
		b.clause, figure(quantile(was, 0.75)), b.unit, figure(quantile(is, 0.75)))
	return text, timePlot(b.title, b.unit, times, Series{"as logged", was}, Series{"with this flaw allowed for", is})
}
