package diagnose

import (
	"math"
	"slices"
	"strings"
)

const (
	// minSteps is half a second's. Less can fit any flaw.
	minSteps = 25
	// maxFindings bounds the flaws that one test looks for, each with the ones before it undone.
	maxFindings = 3

	// A cause must lower the misfit by minBenefit, and by minShare of it. Simulated sound robots score 1.5 to 7.
	// Flaws of the sizes that every robot has take off a few tenths, and the least that matter about 1.
	// What is left beside one flaw is rougher, so a further cause needs twice as much.
	minBenefit = 0.8
	minShare   = 0.08
	// poorFit is a misfit that no sound robot on a floor was seen to reach.
	poorFit = 15
	// maxUnevenness is how much of the misfit the heights of the loaded feet may make on a level floor.
	// That is about two tolerances for one foot.
	maxUnevenness = 1.6
	// minSupport is the share of the weight under which the feet are not what carries the robot.
	minSupport = 0.3
	// minGyroScale is the scale under which a corrected gyro is mostly noise.
	minGyroScale = 0.15
)

// byMotion are the kinds that need the robot's bodies, and the robot on its feet.
var byMotion = []Kind{IMUDelay, JointSign, JointOffset, JointsSwapped, IMUMounting, Payload, Slippery}

// testMotion holds the motion to the laws of mechanics.
func (e *examination) testMotion() {
	giveUp := func(reason string) {
		kinds := append(slices.Clone(byMotion), JointFriction)
		if !e.torqueObeys {
			kinds = append(kinds, Gain, WeakMotor)
		}
		if !e.torqueObeys || e.hasBodies() {
			kinds = append(kinds, CommandDelay)
		}
		e.cannotJudge(reason, kinds...)
	}
	if !e.hasBodies() {
		giveUp("the log does not describe the robot's bodies and feet; give its robot.yaml a `urdf` or a `base`")
		return
	}
	if math.Abs(e.known.imu.gyroScale) < minGyroScale {
		giveUp("the gyro reads too little to show the motion; mend that first")
		return
	}
	steps := stepsOf(e.excerpt, e.period, func(f *frame) bool { return f.judged && !e.lying(f) })
	if len(steps) < minSteps {
		giveUp("the robot was up for under half a second")
		return
	}
	r := newReplica(e.model, e.excerpt, steps, e.latency)
	if score := r.misfit(&e.known, levelFloor, nil); math.IsNaN(score) || math.IsInf(score, 0) {
		giveUp("the robot's masses and inertias give no finite forces")
		return
	}
	for _, s := range steps {
		e.judged += s.dt
	}

	on := e.searchEachGround(r)
	e.level = on == levelFloor
	if on == hanging {
		e.cannotJudge("the feet bore no weight, as on a stand", byMotion...)
		return
	}
	if on == anyGround {
		e.cannotJudge("the feet that bore weight were not level, as on uneven ground, " +
			"so a small offset can be missed; if the floor was level, some joint's angle is wrong")
		e.cannotJudge("uneven ground pushes the feet sideways", Slippery)
	}
	if !r.hasAccelerometer {
		e.cannotJudge("the log has no acceleration, so a late or turned IMU is harder to see")
	}
	if e.hasWheels() {
		e.cannotJudge("wheels skid in every turn", Slippery)
	} else if e.level && len(e.findings) == 0 {
		e.testFloor(r)
	}
	if !e.walked(r) {
		e.cannotJudge("the legs hardly moved", CommandDelay, IMUDelay, JointFriction, Slippery)
	}
	if still := e.nearRest(r); still != nil {
		names := strings.Join(still, ", ")
		e.cannotJudge("these stayed near their rest angles, where a reversal changes nothing: "+names, JointSign)
	}
	if len(e.findings) == 0 && r.misfit(&e.known, on, nil) > poorFit {
		e.cannotJudge("the motion fits the robot's description badly, and no known flaw explains that; " +
			"it may have been held or pushed, more than its feet may have touched, or the URDF's masses may be wrong")
	}
}

// searchEachGround searches on the likeliest ground first, and starts again if the outcome contradicts it.
func (e *examination) searchEachGround(r *replica) ground {
	known, before := e.known, len(e.findings)
	again := func(on ground) ground {
		e.known, e.findings = known, e.findings[:before]
		e.search(r, on)
		return on
	}
	consistent := e.search(r, levelFloor)
	if r.support(&e.known) < minSupport {
		return again(hanging)
	}
	if !consistent || r.misfit(&e.known, levelFloor, nil)-r.misfit(&e.known, anyGround, nil) > maxUnevenness {
		return again(anyGround)
	}
	return levelFloor
}

// search adds the flaws that explain the motion, one at a time. It reports false on meeting one that only levels
// the feet, and does not balance the forces better: that is a slope or a step, which no flaw of the robot's would do.
func (e *examination) search(r *replica, on ground) bool {
	cost := func(guess *flaws) float64 { return r.misfit(guess, on, nil) }
	few := newReplica(e.model, e.excerpt, spread(r.steps), e.latency)
	rough := func(guess *flaws) float64 { return few.misfit(guess, on, nil) }
	suspects := e.suspects()
	if on == hanging {
		suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return slices.Contains(byMotion, s.kind) })
	}

	settled := e.known
	now := e.settle(&settled, cost)
	for range maxFindings {
		suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return e.has(&s) })
		// What settle fits could take up a part of any flaw, so the suspects are first ranked without it.
		unsettled := cost(&e.known)
		fits := rank(suspects, &e.known, rough, cost)
		needed := max(minBenefit, minShare*now)
		if len(e.findings) > 0 {
			needed *= 2
		}
		fits = slices.DeleteFunc(fits, func(f fit) bool { return unsettled-f.cost < needed/2 })
		for i := range fits {
			fits[i].cost = e.settle(&fits[i].flaws, cost)
		}
		f := e.likeliest(fits, now)
		if f == nil || e.benefit(f, now) < needed {
			break
		}

		base := e.known
		base.damping = f.flaws.damping
		base.armature = f.flaws.armature
		base.delay = f.flaws.delay
		f.refine(&base, cost)
		if on == levelFloor && r.misfit(&f.flaws, anyGround, nil) > r.misfit(&settled, anyGround, nil) {
			return false
		}
		if e.matters(f) {
			evidence, plot := r.evidence(f.kind, &settled, &f.flaws, on)
			e.found(f, evidence, append([]Plot{plot}, sizePlot(f)...)...)
			e.findings[len(e.findings)-1].rival = e.rival(f, fits, now)
		}
		e.known, settled = f.flaws, f.flaws
		now = f.cost
	}

	e.known = settled
	if e.known.delay < minCommandDelay { // too small to be a cause, but worth knowing
		adjust(&e.known, now, &e.known.delay, 0, minCommandDelay, cost)
	}
	return true
}

// benefit is how much a fit lowers the cost, discounted where another explanation should come first.
func (e *examination) benefit(f *fit, now float64) float64 {
	benefit := now - f.cost
	if f.kind == WeakMotor && f.joint == everyJoint {
		benefit *= 0.8 // it fits as well as one weak motor, if the others were never asked for as much
	}
	if f.kind == Gain && f.flaws.joints[max(f.joint, 0)].kd != 1 {
		benefit *= 0.7 // it mimics most flaws that sag, and gains unfairly from shrinking every error with the torques
	}
	if len(f.pairs) > 1 {
		benefit *= 0.9 // on a symmetric robot, legs that are all swapped are an IMU that is turned round
	}
	if e.torqueObeys && (f.kind == Gain || f.kind == WeakMotor) {
		benefit *= 0.5 // the motors say otherwise, though some report what they were asked for
	}
	return benefit
}

func (e *examination) likeliest(fits []fit, now float64) (best *fit) {
	for i := range fits {
		f := &fits[i]
		if f.cost < now && (best == nil || e.benefit(f, now) > e.benefit(best, now)) {
			best = f
		}
	}
	// The discounts are for choosing between causes, and not between the forms of one.
	for i := range fits {
		f := &fits[i]
		if best != nil && f.kind == Gain && best.kind == Gain && f.joint == best.joint && f.cost < best.cost {
			best = f
		}
	}
	return best
}

// rival is another flaw that explains the motion about as well as the best, or nil.
func (e *examination) rival(best *fit, fits []fit, now float64) *finding {
	others := slices.DeleteFunc(slices.Clone(fits), func(f fit) bool {
		return f.kind == best.kind && f.joint == best.joint || !e.matters(&f)
	})
	const asWell = 0.85 // of the best one's benefit; less would name more rivals, and weaker ones
	f := e.likeliest(others, now)
	if f == nil || e.benefit(f, now) < asWell*e.benefit(best, now) {
		return nil
	}
	return new(f.finding())
}

// support is the share of the robot's described weight that its feet usually carry.
func (r *replica) support(guess *flaws) float64 {
	r.assume(guess)
	shares := make([]float64, len(r.steps))
	for _, loads := range r.loads {
		for k, l := range loads {
			shares[k] += l.force.Z / r.weight
		}
	}
	return median(shares)
}

// walked reports whether some joint moved briskly on enough steps to show its timing and its friction.
func (e *examination) walked(r *replica) bool {
	const brisk = 2 // rad/s; standing up is slower
	steps := 0
	for k := range r.steps {
		if slices.ContainsFunc(r.paths, func(p []path) bool { return math.Abs(p[k].meanSpeed) > brisk }) {
			steps++
		}
	}
	return steps >= minSteps/2
}

// nearRest names the joints that a reversal would move by less than the least offset that can be seen.
func (e *examination) nearRest(r *replica) (names []string) {
	for j, described := range e.joints {
		var away []float64
		for _, p := range r.paths[j] {
			away = append(away, math.Abs(p.meanAngle-float64(described.Rest)))
		}
		if !described.Unbounded && 2*quantile(away, 0.9) < minAngle {
			names = append(names, e.name(j))
		}
	}
	return names
}
