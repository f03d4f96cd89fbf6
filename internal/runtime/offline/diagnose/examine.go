package diagnose

import (
	"slices"

	"github.com/trotrt/trot/hal"
)

// finding is a flaw that one excerpt shows.
type finding struct {
	kind  Kind
	joint int
	pairs [][2]int
	size  float64
	// flaws is the robot with this flaw, and those found before it.
	flaws flaws
	// evidence is a clause that says what was seen.
	evidence string
	plots    []Plot
	// rival, unless nil, fits about as well.
	rival *finding
}

// examination is the work on one excerpt, and its outcome.
type examination struct {
	*model
	excerpt *excerpt
	period  float64 // s
	latency float64 // the host's usual delay, in s

	// known is the robot as it has been measured so far, with flaws too small to be causes.
	known    flaws
	findings []finding
	gaps     []Unjudged
	// torqueObeys reports that the motors' own readings bear out the gains and limits in known.
	torqueObeys bool
	// judged is the time, in s, whose motion was held to the laws.
	judged float64
	// level reports that the floor was found to be level.
	level bool
}

func examine(m *model, x *excerpt, period float64) *examination {
	var latencies []float64
	for i := range x.frames {
		latencies = append(latencies, x.frames[i].latency)
	}
	e := &examination{model: m, excerpt: x, period: period, latency: median(latencies)}
	e.known = sound(m.joints, e.latency)
	e.testGyro()
	if x.gives(hal.HasTorque) {
		e.testTorque()
	}
	e.testMotion()
	return e
}

func (e *examination) found(f *fit, evidence string, plots ...Plot) {
	found := f.finding()
	found.evidence, found.plots = evidence, plots
	e.findings = append(e.findings, found)
}

func (f *fit) finding() finding {
	return finding{kind: f.kind, joint: f.joint, pairs: f.pairs, size: f.size, flaws: f.flaws}
}

// has reports whether a flaw has been named already.
func (e *examination) has(s *suspect) bool {
	return slices.ContainsFunc(e.findings, func(f finding) bool { return f.kind == s.kind && f.joint == s.joint })
}

func (e *examination) cannotJudge(reason string, kinds ...Kind) {
	e.gaps = append(e.gaps, Unjudged{Kinds: kinds, Reason: reason})
}

func (e *examination) couldJudge(k Kind) bool {
	return !slices.ContainsFunc(e.gaps, func(gap Unjudged) bool { return slices.Contains(gap.Kinds, k) })
}

// scalesKd reports whether a wrong gain is the damping's too.
func (f *finding) scalesKd() bool { return f.flaws.joints[max(f.joint, 0)].kd != 1 }
