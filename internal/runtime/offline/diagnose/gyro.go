package diagnose

import (
	"fmt"
	"math"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

const (
	// gyroSpan, in s, is long enough for a turn to stand out from the attitude's noise, and short against a stride.
	gyroSpan = 0.1
	// minGyroError is the factor, either way, from which a gyro's scale is a cause. Gyros are good to a few per cent,
	// but one reading a tick misses part of each jolt.
	minGyroError = 1.25
	// minTurning, in rad/s, is the RMS rate under which an attitude's drift and noise could pass for turning.
	minTurning = 0.03
	// minAgreement is the correlation under which the two are not the same motion at all, whatever the scale.
	minAgreement = 0.5
)

const degreesPerRadian = 180 / math.Pi

// turn is how far the body turned over a span, by two accounts.
type turn struct {
	time, span         float64
	byGyro, byAttitude geom.Vec
	// reference is the attitude's turn over a span that is a tick longer at each end. Its noise is in neither account.
	reference geom.Vec
}

func (e *examination) turns() (turns []turn) {
	frames := e.excerpt.frames
	n := max(int(math.Round(gyroSpan/e.period)), 1)
	sensed := 0
	for last := range frames {
		sensed++
		if !frames[last].sensed {
			sensed = 0
		}
		if sensed < n+3 {
			continue
		}
		outer, inner := frames[last-n-2:last+1], frames[last-n-1:last]
		t := turn{
			time: inner[n/2].time, span: inner[n].time - inner[0].time,
			byAttitude: turnBetween(inner[0].attitude, inner[n].attitude),
			reference:  turnBetween(outer[0].attitude, outer[n+2].attitude),
		}
		for i := range n {
			t.byGyro = t.byGyro.Add(mix(inner[i].gyro, inner[i+1].gyro, 0.5).Scale(inner[i+1].time - inner[i].time))
		}
		// The trapezium rule loses a seventh of a shaking at 10 Hz. Euler and Maclaurin's end correction restores most.
		slopes := outer[n+2].gyro.Sub(outer[n].gyro).Sub(outer[2].gyro.Sub(outer[0].gyro))
		t.byGyro = t.byGyro.Sub(slopes.Scale(e.period / 24))
		if t.span < 2*float64(n)*e.period { // else too many ticks were missed within it
			turns = append(turns, t)
		}
	}
	return turns
}

// testGyro compares the gyro with the change of the attitude. It needs no model. Least squares would shrink the ratio
// by the noise of whichever it divides by, so both are projected on the reference instead.
func (e *examination) testGyro() {
	turns := e.turns()
	var gyro, attitude, gyroSquared, spans float64
	for _, t := range turns {
		gyro += t.byGyro.Dot(t.reference)
		attitude += t.byAttitude.Dot(t.reference)
		gyroSquared += t.byGyro.Dot(t.byGyro)
		spans += t.span * t.span
	}
	if len(turns) < minSteps || attitude < square(minTurning)*spans {
		e.testStillGyro(turns)
		return
	}
	scale := gyro / attitude
	if 1/minGyroError < scale && scale < minGyroError {
		return
	}
	// A gyro that reads far too little shows mostly noise, and need not agree.
	if math.Abs(scale) > 1 && math.Abs(gyro) < minAgreement*math.Sqrt(gyroSquared*attitude) {
		e.cannotJudge("the gyro and the attitude show different motions; check that they use the same axes", GyroScale)
		return
	}
	// Near these factors one account is close to its noise, and the scale is in doubt by a tenth or two.
	// But only a mistake of units makes them.
	const doubt = 0.3
	for _, mistake := range []float64{degreesPerRadian, 1 / degreesPerRadian} {
		if math.Abs(scale/mistake-1) < doubt {
			scale = mistake
		}
	}
	rate := math.Sqrt(attitude / spans)
	evidence := fmt.Sprintf("while the attitude turned at %.2g rad/s, the gyro read %.2g", rate, rate*scale)
	e.foundGyro(scale, evidence, turns)
}

// testStillGyro is for a body that hardly turned. A gyro in degrees causes a fault at the first small movement.
func (e *examination) testStillGyro(turns []turn) {
	var byGyro, byAttitude []float64
	for _, t := range turns {
		byGyro = append(byGyro, t.byGyro.Norm()/t.span)
		byAttitude = append(byAttitude, t.byAttitude.Norm()/t.span)
	}
	// The attitude must be alive, and the gyro quiet for most of the time, or it is a frozen attitude or a bias.
	const (
		// minPeak is what a gyro in degrees reads at half of minTurning.
		minPeak = minTurning * degreesPerRadian / 2
		// minContrast is how far the peak must stand above the rest.
		minContrast = 5
	)
	peak := quantile(byGyro, 1)
	alive := median(byAttitude) > 0
	quiet := max(quantile(byGyro, 0.25), median(byAttitude))
	if !e.excerpt.faulted || !alive || peak < minPeak || peak < minContrast*quiet {
		e.cannotJudge("the body hardly turned", GyroScale)
		return
	}
	evidence := fmt.Sprintf("it read %.2g rad/s while the attitude kept still, "+
		"which is too still to measure the factor, so this is the likeliest one", peak)
	e.foundGyro(degreesPerRadian, evidence, turns)
}

func (e *examination) foundGyro(scale float64, evidence string, turns []turn) {
	e.known.imu.gyroScale = scale
	f := fit{suspect: &suspect{kind: GyroScale, joint: everyJoint}, size: scale, flaws: e.known}
	e.found(&f, evidence, gyroPlot(turns))
}

// gyroPlot shows the axis that turned most.
func gyroPlot(turns []turn) Plot {
	var turned [3]float64
	for _, t := range turns {
		for i, v := range t.byAttitude.Array() {
			turned[i] += v * v
		}
	}
	axis := 0
	for i := range turned {
		if turned[i] > turned[axis] {
			axis = i
		}
	}
	var times, gyro, attitude []float64
	for _, t := range turns {
		times = append(times, t.time)
		gyro = append(gyro, t.byGyro.Array()[axis]/t.span)
		attitude = append(attitude, t.byAttitude.Array()[axis]/t.span)
	}
	title := [...]string{"Roll", "Pitch", "Yaw"}[axis] + " rate"
	return timePlot(title, "rad/s", times, Series{"by the gyro", gyro}, Series{"by the attitude", attitude})
}
