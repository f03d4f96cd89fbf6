package report

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
)

// maxCauses is how many of the likeliest the page shows. More would push the charts far down it.
const maxCauses = 8

// cause is one of diagnose's, as the page shows it.
type cause struct {
	diagnose.Cause
	Claim, Evidence string
	At              jump
}

// causeSignals are shown for a cause that names no joint.
var causeSignals = map[diagnose.Kind]string{
	diagnose.IMUDelay: bodySignals, diagnose.IMUMounting: bodySignals, diagnose.GyroScale: "attitude tilt velocity2",
	diagnose.Slippery: velocitySignals, diagnose.Payload: "height attitude velocity0",
}

func (r *run) causes() (all []cause) {
	if r.diagnosis == nil {
		return nil
	}
	for _, c := range r.diagnosis.Causes[:min(len(r.diagnosis.Causes), maxCauses)] {
		claim, evidence, _ := strings.Cut(c.Message, ": ")
		signals, ok := causeSignals[c.Kind]
		if !ok {
			signals = ofJoint(jointSignals, r.jointOf(&c))
		}
		all = append(all, cause{c, shorten(claim), shorten(evidence), jump{middleOf(&c), signals}})
	}
	return all
}

// jointOf is the joint that a cause names, or else the one that worked hardest.
func (r *run) jointOf(c *diagnose.Cause) (joint int) {
	for i, j := range r.joints {
		if c.Joint != nil && j.Name == *c.Joint {
			return i
		}
		if j.PeakTorque > r.joints[joint].PeakTorque {
			joint = i
		}
	}
	return joint
}

// middleOf is a time at which a cause's evidence shows.
func middleOf(c *diagnose.Cause) time.Duration {
	seconds := c.From
	overTime := func(p diagnose.Plot) bool { return p.XLabel == "time" && len(p.X) > 0 }
	if i := slices.IndexFunc(c.Plots, overTime); i >= 0 {
		seconds = c.Plots[i].X[len(c.Plots[i].X)/2]
	}
	return time.Duration(seconds * float64(time.Second))
}

func (r *run) causeFindings() (all []finding) {
	for _, c := range r.causes() {
		all = append(all, finding{warningLevel, "Diagnosis: " + c.Claim, &c.At})
	}
	return all
}

// diagnosisNotes say how much the diagnosis saw, and what it could not judge.
func (r *run) diagnosisNotes() (summary string, unjudged []string) {
	d := r.diagnosis
	if d == nil {
		return "Not diagnosed", nil
	}
	summary = fmt.Sprintf("Diagnosed: %s, judging %.1f of the %.1f s for which the robot was driven",
		counted(int64(len(d.Causes)), "cause"), d.Judged, d.Driven)
	for _, u := range d.NotJudged {
		what := "Note"
		if len(u.Kinds) == len(diagnose.Kinds()) {
			what = "Nothing could be judged"
		} else if len(u.Kinds) > 0 {
			var kinds []string
			for _, k := range u.Kinds {
				kinds = append(kinds, strings.ReplaceAll(string(k), "_", " "))
			}
			what = "Not judged (" + strings.Join(kinds, ", ") + ")"
		}
		unjudged = append(unjudged, what+": "+shorten(u.Reason))
	}
	return summary, unjudged
}
