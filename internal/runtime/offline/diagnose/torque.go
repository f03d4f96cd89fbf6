package diagnose

import (
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/internal/safetext"
)

const (
	// maxDelay, in s, is the longest that is looked for. No policy stands with more.
	maxDelay = 0.2
	// A flaw must change the expected torque on this many ticks, and leave this share of the error there at most.
	minChangedTicks = 5
	maxErrorLeft    = 0.4
	// A fit that leaves more than this share of the error gains too little to tell from noise.
	maxCostLeft = 0.98
	// Readings bear the commands out if they differ from them by less than this share of their size.
	maxDisobedience = 0.25
)

// eachTorque visits every reading of torque, with what a robot with these flaws would have read.
func (e *examination) eachTorque(guess *flaws, visit func(f *frame, joint int, expected float64)) {
	frames := e.excerpt.frames
	// A reading shows only which tick's command the motor had.
	lag := int(guess.delay/e.period) + 1
	for k := int(maxDelay/e.period) + 1; k < len(frames); k++ {
		f, c := &frames[k], &frames[max(k-lag, 0)]
		if !f.sensed {
			continue
		}
		for j := range e.joints {
			angle, speed := float64(f.angle[j]), float64(f.speed[j])
			visit(f, j, guess.joints[j].torque(float64(c.drive[j]), float64(c.kp[j]), float64(c.kd[j]), angle, speed))
		}
	}
}

// torqueError is the sum of the absolute errors, which a few late ticks do not sway.
func (e *examination) torqueError(guess *flaws) (sum float64) {
	e.eachTorque(guess, func(f *frame, j int, expected float64) {
		sum += math.Abs(float64(f.torque[j]) - expected)
	})
	return sum
}

// testTorque compares the torque that the motors report with what their commands ask for. It needs no model.
func (e *examination) testTorque() {
	late := delaySuspect()
	late.sizes = nil
	for ticks := 0.5; ticks*e.period < maxDelay; ticks += math.Ceil(stepTime / 4 / e.period) {
		late.sizes = append(late.sizes, ticks*e.period)
	}
	suspects := append(e.motorSuspects(), late)
	before, guess := len(e.findings), e.known
	for range maxFindings + 1 { // one may go on the delay
		now := e.torqueError(&guess)
		fits := rank(suspects, &guess, e.torqueError, e.torqueError)
		f := e.likeliest(fits, now)
		if f == nil || f.cost > maxCostLeft*now {
			break
		}
		// The motion gives the delay more finely, if it can be judged.
		judgedHere := f.kind != CommandDelay || !e.hasBodies() && f.size > e.period
		if e.matters(f) && !e.has(f.suspect) && judgedHere {
			borneOut := e.reportTorque(&guess, f)
			if !borneOut {
				break
			}
		}
		guess = f.flaws
	}

	var size, read float64
	e.eachTorque(&guess, func(f *frame, j int, expected float64) {
		size += math.Abs(expected)
		read += math.Abs(float64(f.torque[j]))
	})
	// Readings that are all zero, or noise, would pass for motors with no strength.
	e.torqueObeys = read > 0 && e.torqueError(&guess) < maxDisobedience*size
	if !e.torqueObeys {
		e.findings = e.findings[:before]
		e.cannotJudge("the reported torque follows the commands too loosely to be of use, and was left out")
		return
	}
	e.known.joints = guess.joints
	if !e.hasBodies() {
		e.known.delay = guess.delay
	}
}

// reportTorque makes a finding of a fit, if the ticks on which it makes a difference bear it out.
func (e *examination) reportTorque(known *flaws, f *fit) bool {
	n := len(e.joints)
	var times []float64
	asked := table[float64](n, 0)
	flawed := table[float64](n, 0)
	read := table[float64](n, 0)
	e.eachTorque(known, func(at *frame, j int, expected float64) {
		if j == 0 {
			times = append(times, at.time)
		}
		asked[j] = append(asked[j], expected)
		read[j] = append(read[j], float64(at.torque[j]))
	})
	e.eachTorque(&f.flaws, func(_ *frame, j int, expected float64) { flawed[j] = append(flawed[j], expected) })

	var ticks, errorWith float64
	errorWithout := make([]float64, n)
	for j := range n {
		for k := range times {
			if math.Abs(flawed[j][k]-asked[j][k]) > swingTolerance*e.torque {
				ticks++
				errorWithout[j] += math.Abs(read[j][k] - asked[j][k])
				errorWith += math.Abs(read[j][k] - flawed[j][k])
			}
		}
	}
	total := 0.0
	for _, v := range errorWithout {
		total += v
	}
	if ticks < minChangedTicks || errorWith > maxErrorLeft*total {
		return false
	}
	j := slices.Index(errorWithout, slices.Max(errorWithout))
	evidence := fmt.Sprintf("the reported torque is %s N·m from what the commands ask for, "+
		"and %s N·m with this allowed for", figure(total/ticks), figure(errorWith/ticks))
	if f.kind == WeakMotor {
		evidence = fmt.Sprintf("the reported torque follows the commands, but goes flat there in %.0f readings, "+
			"where they ask for up to %.3g N·m", ticks, max(slices.Max(asked[j]), -slices.Min(asked[j])))
	}
	e.found(f, evidence, timePlot(safetext.Sprintf("Torque of %s", e.joints[j].Name), "N·m", times,
		Series{"asked for", asked[j]}, Series{"reported", read[j]}, Series{"expected with this flaw", flawed[j]}))
	return true
}
