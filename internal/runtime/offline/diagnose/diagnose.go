package diagnose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/record"
)

// Options are all optional.
type Options struct {
	// Hardware is that of the robot.yaml which the run used, with the log's joints. The fixes then start from it.
	Hardware *backend.Hardware
	// Progress hears now and then what share of the log has been read.
	Progress func(share float64)
}

// Result is what `trot diagnose --json` prints.
type Result struct {
	// Causes has the likeliest first. It is empty, not nil, for a healthy run.
	Causes    []Cause    `json:"causes"`
	NotJudged []Unjudged `json:"not_judged"`
	// Fault is the run's last fault, or else a refusal to stand up, in the controller's words. It may be "".
	Fault string `json:"fault,omitempty"`
	// Driven is how long the robot was standing up, standing or walking, and Judged how much of that was held to the
	// laws of mechanics, in s.
	Driven float64 `json:"driven_s"`
	Judged float64 `json:"judged_s"`
	// Measured is the simulator's flaws for a robot like this one, and Simulated their lines of robot.yaml.
	Measured  flaw.Set `json:"-"`
	Simulated []string `json:"simulated_flaws"`
	// Randomise is what the next training run should cover.
	Randomise []Range `json:"randomise"`
}

// Unjudged is something that the log cannot show. With no kinds, it makes the whole result less sure.
type Unjudged struct {
	Kinds  []Kind `json:"kinds,omitempty"`
	Reason string `json:"reason"`
}

// Run reads the rest of a log, in memory that does not grow with its length.
func Run(log *record.Log, o Options) (*Result, error) {
	const progressTicks = 4096 // between two calls of Progress
	d := New(&log.Header)
	err := log.Each(func(t *record.Tick) error {
		d.Observe(t)
		if o.Progress != nil && t.Index%progressTicks == 0 {
			o.Progress(float64(log.Offset()) / float64(log.Size))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if d.sampler.ticks == 0 {
		return nil, errors.New("the log has no tick to judge")
	}
	result := d.Finish(o.Hardware)
	if log.Lost > 0 || len(log.Damage) > 0 {
		reason := fmt.Sprintf("the log is damaged or has gaps, and lacks %d ticks", log.Lost)
		result.NotJudged = append(result.NotJudged, Unjudged{Reason: reason})
	}
	return result, nil
}

// Diagnosis is Run for a caller that reads the log itself.
type Diagnosis struct {
	model   *model
	sampler *sampler
	joints  []string
}

// New starts on a log with this header.
func New(h *record.Header) *Diagnosis {
	return &Diagnosis{newModel(&h.Robot), newSampler(h), h.Robot.JointNames()}
}

// Observe takes the log's next tick.
func (d *Diagnosis) Observe(t *record.Tick) { d.sampler.add(t) }

// Finish judges what was observed. hardware is as in Options.
func (d *Diagnosis) Finish(hardware *backend.Hardware) *Result {
	result := &Result{Causes: []Cause{}, NotJudged: []Unjudged{}, Simulated: []string{}, Randomise: []Range{}}
	result.Driven = rounded(d.sampler.driven, 6)
	if fault := d.sampler.fault; fault.Code != control.FaultNone {
		result.Fault = fault.Code.String() + ": " + fault.Message()
	}

	var all []*examination
	for _, x := range d.sampler.finish() {
		e := examine(d.model, x, d.sampler.period)
		all = append(all, e)
		result.Judged = rounded(result.Judged+e.judged, 4)
	}
	if len(all) == 0 {
		nothing := Unjudged{Kinds: Kinds(), Reason: "the robot never began to stand up"}
		result.NotJudged = append(result.NotJudged, nothing)
		return result
	}

	best := busiest(all)
	fixer := fixer{d.model, hardware, best.latency}
	var findings []*finding
	for _, group := range agreed(all) {
		f := group.typical()
		c := d.model.cause(f)
		c.Fix, c.RobotYAML = fixer.fix(f)
		c.From = rounded(group[0].in.start(), 6)
		c.To = rounded(group[len(group)-1].in.end(), 6)
		result.Causes = append(result.Causes, c)
		findings = append(findings, f)
	}

	result.NotJudged = append(result.NotJudged, unjudged(all, findings)...)
	measured, beyond := best.measured(findings)
	result.Measured = measured
	result.NotJudged = append(result.NotJudged, beyond...)
	result.Simulated = append(result.Simulated, measured.Lines(d.joints)...)
	result.Randomise = append(result.Randomise, best.ranges(findings)...)
	return result
}

// Kinds lists every kind of cause.
func Kinds() []Kind {
	return []Kind{
		CommandDelay, IMUDelay, Gain, WeakMotor, JointSign, JointOffset, JointsSwapped, IMUMounting, GyroScale,
		JointFriction, Payload, Slippery,
	}
}

// sighting is a finding, and where it was made.
type sighting struct {
	*finding
	in *excerpt
}

// sightings are those of one flaw, in the order of time.
type sightings []sighting

// agreed groups the findings, the most often seen first. Among many excerpts, one may well have a kick or a stumble
// that passes for a flaw. So a flaw counts if it is seen twice, or in half of the walking, or just before a fault.
func agreed(all []*examination) (groups []sightings) {
	travel := 0.0
	for _, e := range all {
		travel += e.excerpt.travel
		for i := range e.findings {
			f := &e.findings[i]
			sameFlaw := func(g sightings) bool { return g[0].kind == f.kind && g[0].joint == f.joint }
			at := slices.IndexFunc(groups, sameFlaw)
			if at < 0 {
				at = len(groups)
				groups = append(groups, nil)
			}
			groups[at] = append(groups[at], sighting{f, e.excerpt})
		}
	}
	groups = slices.DeleteFunc(groups, func(g sightings) bool {
		return len(g) == 1 && g[0].in.travel < travel/2 && !g[0].in.faulted
	})
	slices.SortStableFunc(groups, func(a, b sightings) int { return cmp.Compare(len(b), len(a)) })
	return groups
}

// typical is the finding of the median size. Of two, it is the one from more motion.
func (g sightings) typical() *finding {
	sorted := slices.SortedFunc(slices.Values(g), func(a, b sighting) int { return cmp.Compare(a.size, b.size) })
	a, b := sorted[(len(g)-1)/2], sorted[len(g)/2]
	if b.in.travel > a.in.travel {
		return b.finding
	}
	return a.finding
}

// unjudged gives the reasons of the excerpt with the most motion, for each kind that no excerpt could judge.
func unjudged(all []*examination, findings []*finding) (list []Unjudged) {
	settled := func(k Kind) bool {
		return slices.ContainsFunc(findings, func(f *finding) bool { return f.kind == k }) ||
			slices.ContainsFunc(all, func(e *examination) bool { return e.couldJudge(k) })
	}
	var listed []Kind
	for _, gap := range busiest(all).gaps {
		kinds := slices.DeleteFunc(slices.Clone(gap.Kinds), func(k Kind) bool {
			return settled(k) || slices.Contains(listed, k)
		})
		if len(kinds) > 0 || len(gap.Kinds) == 0 {
			list = append(list, Unjudged{kinds, gap.Reason})
			listed = append(listed, kinds...)
		}
	}
	return list
}

func busiest(all []*examination) *examination {
	return slices.MaxFunc(all, func(a, b *examination) int { return cmp.Compare(a.excerpt.travel, b.excerpt.travel) })
}
