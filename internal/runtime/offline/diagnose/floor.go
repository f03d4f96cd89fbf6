package diagnose

import (
	"fmt"
	"math"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// minLoad is the share of the weight from which a foot's force is large enough to have a direction.
	minLoad = 0.15
	// minSlide is the share of model.speed, 0.12 m/s on a Go2, at which planted feet slide.
	minSlide = 0.06
	// Soft feet creep on a good floor too, in proportion to their sideways force over their load: in MuJoCo at up to
	// 0.35 of model.speed times that ratio. Sliding must be faster than maxCreep times it.
	maxCreep = 0.45
	// maxGrip is the most sideways force, over the normal one, on a floor that counts as slippery.
	// Walking takes 0.2 to 0.4, and feet that slide under more are being dragged.
	maxGrip = 0.25
)

// stances lists, for each step of a walk with two feet or more in mid-stance, how fast they slide against each other,
// and the mean of their sideways force over their normal force.
func (r *replica) stances(guess *flaws) (times, slides, grips []float64) {
	r.assume(guess)
	for k := 1; k+1 < len(r.steps); k++ {
		if r.steps[k+1].run < 2 || r.steps[k].from.mode != control.ModePolicy {
			continue
		}
		var planted []geom.Vec
		var slide, sideways, normal float64
		for f, loads := range r.loads {
			if min(loads[k-1].force.Z, loads[k].force.Z, loads[k+1].force.Z) < minLoad*r.weight {
				continue
			}
			v := r.soles[f][k].velocity
			for _, other := range planted {
				slide = max(slide, math.Hypot(v.X-other.X, v.Y-other.Y))
			}
			planted = append(planted, v)
			sideways += math.Hypot(loads[k].force.X, loads[k].force.Y)
			normal += loads[k].force.Z
		}
		if len(planted) >= 2 {
			times = append(times, r.steps[k].middle())
			slides = append(slides, slide)
			grips = append(grips, sideways/normal)
		}
	}
	return times, slides, grips
}

// testFloor looks for feet that slide under little sideways force. They slide under many flaws, so it comes last.
func (e *examination) testFloor(r *replica) {
	times, slides, grips := r.stances(&e.known)
	if len(times) < minSteps/2 {
		e.cannotJudge("too few steps were taken", Slippery)
		return
	}
	slide, most := median(slides), quantile(grips, 0.9)
	if slide < max(minSlide, maxCreep*most)*e.speed || most > maxGrip {
		return
	}
	// A foot that slides is at the limit of friction.
	var sliding []float64
	for k := range slides {
		if slides[k] >= slide {
			sliding = append(sliding, grips[k])
		}
	}
	evidence := fmt.Sprintf("feet in mid-stance slide against each other at %.2g m/s, "+
		"while their sideways force stays under %.2g of their load", slide, most)
	slippery := &fit{suspect: &suspect{kind: Slippery, joint: everyJoint}, size: median(sliding), flaws: e.known}
	e.found(slippery, evidence,
		timePlot("Sliding of the feet in mid-stance", "m/s", times, Series{"against each other", slides}),
		timePlot("Grip of the feet in mid-stance", "", times, Series{"sideways force ÷ load", grips}))
}
