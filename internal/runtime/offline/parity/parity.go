package parity

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/safetext"
)

// Tolerance is the usual one: well above float32 rounding, and well below any mistake.
const Tolerance = 1e-4

// The kinds of cause.
const (
	kindOrder      = "order"
	kindScale      = "scale"
	kindSign       = "sign"
	kindOffset     = "offset"
	kindLag        = "lag"
	kindQuaternion = "quaternion"
	kindHistory    = "history"
	kindNetwork    = "network"
	kindUnknown    = "unknown"
)

// Cause is one way in which training differed from the policy's settings.
type Cause struct {
	Kind string `json:"kind"`
	// Term is a term's name, "action" or "target", or nil where the cause is no single term.
	Term    *string `json:"term"`
	Message string  `json:"message"`
	// First is the first value that shows it.
	First *Mismatch `json:"first,omitempty"`
}

// Mismatch is one value that differs.
type Mismatch struct {
	Tick    int     `json:"tick"`
	Term    string  `json:"term"`
	Element string  `json:"element"` // a joint, an axis or a command
	Trace   float64 `json:"trace"`
	Trot    float64 `json:"trot"`
}

// Result is the outcome of Check.
type Result struct {
	Match       bool    `json:"match"`
	Ticks       int     `json:"ticks"`
	MaxAbsError float64 `json:"max_abs_error"`
	// Causes are in the order of the stages, then of the observation.
	Causes []Cause `json:"causes"`
	// Checked names what was compared, and Notes what could not be.
	Checked []string `json:"checked"`
	Notes   []string `json:"notes,omitempty"`
}

// checker is one run of Check.
type checker struct {
	Result
	tolerance
	policy *policy.Policy
	spec   policy.Spec
	theirs groups
	// inferred reports that the networks had a whole input.
	inferred bool
	// squash, if set, is applied to each value of the action, in a trial of what training may have done.
	squash func(float32) float32
	ours   struct{ obs, action, target table }
}

// Check compares whichever stages the trace has columns for. A value agrees within tol.
func Check(p *policy.Policy, trace *Trace, tol float64) (*Result, error) {
	c := &checker{
		Result:    Result{Ticks: trace.ticks, Causes: []Cause{}},
		tolerance: tolerance(tol),
		policy:    p,
		spec:      p.Spec(),
	}
	var err error
	c.theirs, err = trace.groups(&c.spec)
	if err != nil {
		return nil, err
	}

	c.noteOddities(trace)
	c.arrangeObservation()
	c.run()
	if c.theirs.obs != nil {
		c.checkObservations()
	}
	c.checkAction()
	c.checkTargets()

	if len(c.Checked) == 0 && len(c.Causes) == 0 {
		return nil, fmt.Errorf("%s has nothing to compare: it needs obs, action or target columns, "+
			"and the columns that they are computed from", trace.name)
	}
	c.Match = len(c.Causes) == 0
	if !c.Match && trace.coarse {
		c.note("no number in the trace has over %d decimals, and rounding alone can exceed the tolerance; "+
			"save it with all its digits", coarseDecimals)
	}
	return &c.Result, nil
}

func (c *checker) note(format string, args ...any) {
	if text := safetext.Sprintf(format, args...); !slices.Contains(c.Notes, text) {
		c.Notes = append(c.Notes, text)
	}
}

func (c *checker) noteOddities(trace *Trace) {
	if len(trace.ignored) > 0 {
		c.note("ignored columns: %.200s", strings.Join(trace.ignored, ", "))
	}
	if n := len(c.theirs.commands); n != 0 && n != len(c.spec.Commands) {
		c.note("the trace has %d commands and the policy %d; any that it lacks keep their defaults",
			n, len(c.spec.Commands))
	}
	if t := trace.columns["t"]; len(t) > 1 && t[len(t)-1] > t[0] {
		const rateSlack = 0.15 // allows for a real robot's jitter, and still tells 50 Hz from 40 or 60
		rate := float64(len(t)-1) / float64(t[len(t)-1]-t[0])
		if math.Abs(rate/c.spec.RateHz-1) > rateSlack {
			c.note("the trace ticks at %.3g Hz, and policy.yaml has rate_hz %g", rate, c.spec.RateHz)
		}
	}
}

// arrangeObservation puts the obs columns in the pipeline's order, or drops them if they are too many or too few.
func (c *checker) arrangeObservation() {
	columns, order := c.theirs.obs, InputOrder(c.policy)
	c.theirs.obs = nil
	if len(columns) == len(order) {
		c.theirs.obs = make(table, len(order))
		for i, at := range order {
			c.theirs.obs[at] = columns[i]
		}
	} else if columns != nil {
		cause := Cause{Kind: kindUnknown}
		cause.Message = fmt.Sprintf("the trace has %d obs columns, and policy.yaml makes %d", len(columns), len(order))
		if frame := len(frameOf(c.policy.Layout(), 0)); len(c.spec.Observations) == 1 && len(columns)%frame == 0 {
			cause.Kind = kindHistory
			cause.Message += fmt.Sprintf(": training used `history: {frames: %d}`, or the trace holds only those",
				len(columns)/frame)
		}
		c.Causes = append(c.Causes, cause)
	}
}

// run computes each stage from the trace's values of the stage before, where it has them.
func (c *checker) run() {
	lacking := func(s policy.Slot) bool { return !c.theirs.has(c.term(s)) }
	c.inferred = c.theirs.obs != nil || !slices.ContainsFunc(c.policy.Layout(), lacking)

	pipe, r := c.policy.NewPipeline(), c.policy.NewReadings()
	c.ours.obs = newTable(len(pipe.Observation()), c.Ticks)
	c.ours.action = newTable(len(pipe.Action()), c.Ticks)
	targets := newTable(len(pipe.Targets()), c.Ticks)
	for tick := range c.Ticks {
		c.theirs.read(tick, r)
		pipe.Observe(r)
		c.ours.obs.set(tick, pipe.Observation())
		c.theirs.obs.get(tick, pipe.Observation())
		if c.inferred {
			c.infer(pipe)
			c.ours.action.set(tick, pipe.Action())
		}
		c.theirs.action.get(tick, pipe.Action())
		pipe.Commit(1)
		targets.set(tick, pipe.Targets())
	}
	for _, joint := range c.spec.ActionJoints() {
		c.ours.target = append(c.ours.target, targets[slices.Index(c.spec.Joints, joint)])
	}
}

func (c *checker) term(s policy.Slot) *policy.Term {
	return &c.spec.Observations[s.Observation].Terms[s.Term]
}

func (c *checker) markChecked(name string) {
	if !slices.Contains(c.Checked, name) {
		c.Checked = append(c.Checked, name)
	}
}

// compare records a comparison, and returns its first mismatch.
func (c *checker) compare(b *block) *Mismatch {
	c.markChecked(b.name)
	c.measure(b.ours, b.theirs)
	return c.first(b)
}

func (c *checker) measure(ours, theirs table) {
	for i, column := range ours {
		for tick, v := range column {
			c.MaxAbsError = max(c.MaxAbsError, math.Abs(printable(v)-float64(theirs[i][tick])))
		}
	}
}

// printable stands the largest float32 in for what JSON cannot hold.
func printable(v float32) float64 {
	if math.Abs(float64(v)) <= math.MaxFloat32 {
		return float64(v)
	}
	return math.MaxFloat32
}

func (c *checker) report(b *block, first *Mismatch, findings ...finding) {
	for _, f := range findings {
		c.Causes = append(c.Causes, Cause{Kind: f.kind, Term: &b.name, Message: b.name + ": " + f.text, First: first})
	}
}

func (c *checker) checkAction() {
	if c.theirs.action == nil {
		return
	}
	if !c.inferred {
		c.note("the actions are not checked: the trace has no obs columns, and not all that they are made from")
		return
	}
	b := &block{
		name: "action", role: roleAction, elements: c.spec.ActionJoints(),
		ours: c.ours.action, theirs: c.theirs.action,
	}
	first := c.compare(b)
	if first == nil {
		return
	}
	findings := c.explainAction(b)
	switch {
	case findings != nil:
	case c.theirs.obs == nil:
		const text = "it differs; record the obs columns too, to tell the observation from the network"
		findings = []finding{{kindUnknown, text}}
	default:
		findings = []finding{{kindNetwork, "on training's own observation the network gives other actions; " +
			"is this the same checkpoint, exported with its normaliser, " +
			"and is the trace of the mean action, from a reset?"}}
	}
	c.report(b, first, findings...)
}

func (c *checker) checkTargets() {
	if c.theirs.target == nil {
		return
	}
	if !c.inferred && c.theirs.action == nil {
		c.note("the targets are not checked: the trace has no action columns, and no way to compute them")
		return
	}
	a := &c.spec.Action
	if c.theirs.position == nil && slices.Contains(a.Control, policy.RelativeControl) {
		c.note("the targets are not checked: they are steps from the angles, and the trace has no q columns")
		return
	}
	b := c.targetBlock()
	first := c.compare(b)
	if first == nil {
		return
	}
	findings := c.explainTargets(c.asSteps(b))
	if findings == nil && a.Smoothing == 0 {
		findings = c.smoothed(c.asSteps(b))
	}
	if findings == nil && c.theirs.action == nil {
		findings = c.explainNetworks()
	}
	switch {
	case findings != nil:
	case c.theirs.action == nil && c.theirs.obs != nil:
		findings = []finding{{kindNetwork, "no action setting explains it, so the network probably differs; " +
			"record the action columns to be sure"}}
	default:
		const text = "no one convention explains it; the trace must hold targets before any safety limit"
		findings = []finding{{kindUnknown, text}}
	}
	c.report(b, first, findings...)
}

// pick is entry i of a list that holds one number, one per element, or none.
func pick(values []float32, i int, fallback float32) float32 {
	if len(values) == 0 {
		return fallback
	}
	return values[i%len(values)]
}
