package replay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/safetext"
)

// Other is how another policy would have acted.
type Other struct {
	Name   string  `json:"name"`
	Joints []Joint `json:"joints"`
	// Faults are those that the log does not have. After each, the policy is reset and goes on.
	Faults     []Fault `json:"faults"`
	BadActions Counts  `json:"bad_actions"`
}

// Joint compares one joint's targets, before the robot's limits.
type Joint struct {
	Name         string  `json:"name"`
	Max          float64 `json:"max_abs_error"`
	RMS          float64 `json:"rms_error"`
	RangeClamps  Counts  `json:"range_clamps"`
	TorqueClamps Counts  `json:"torque_clamps"`
}

// Counts are the ticks on which something happened.
type Counts struct {
	Logged int64 `json:"logged"`
	Other  int64 `json:"other"`
}

func (c *Counts) add(logged, other bool) {
	if logged {
		c.Logged++
	}
	if other {
		c.Other++
	}
}

// Fault is the first of Count faults with one code.
type Fault struct {
	Code    string  `json:"code"`
	Message string  `json:"message"`
	Tick    int64   `json:"tick"`
	Seconds float64 `json:"seconds"`
	Count   int64   `json:"count"`
}

// tally sums up the differences between the log and another policy.
type tally struct {
	result   *Result
	squares  []float64
	measured int64
	gains    string // the first difference in them
}

func newTally(log *record.Log, o Options, r *Result) tally {
	r.Tolerance = DefaultTolerance
	if o.Tolerance != nil {
		r.Tolerance = *o.Tolerance
	}
	r.Other = &Other{Name: o.Policy.Spec().Name, Faults: []Fault{}}
	for _, name := range log.Robot.JointNames() {
		r.Other.Joints = append(r.Other.Joints, Joint{Name: name})
	}
	return tally{result: r, squares: make([]float64, len(r.Other.Joints))}
}

// add takes a tick on which the logged policy ran.
func (y *tally) add(t *record.Tick, other *control.Output) {
	r, logged := y.result, t.Out
	r.Ticks++
	r.PolicyTicks++
	r.Other.BadActions.add(logged.Rules&control.RuleBadAction != 0, other.Rules&control.RuleBadAction != 0)
	fault := other.Fault
	if !other.Inferred {
		fault = cmp.Or(fault, other.Warning) // it was refused
	}
	var f *finding
	switch {
	case fault.Code != logged.Fault.Code:
		f = &finding{"unknown", "", "the fault", logged.Fault.Code.String(), fault.Code.String()}
		y.addFault(t, fault)
	case fault.Code == control.FaultNone:
		f = y.addTargets(logged, other)
	}
	if f != nil {
		r.Differing++
		if r.First == nil {
			r.differ(t, f)
		}
	}
}

func (y *tally) addFault(t *record.Tick, f control.Fault) {
	o := y.result.Other
	if i := slices.IndexFunc(o.Faults, func(seen Fault) bool { return seen.Code == f.Code.String() }); i >= 0 {
		o.Faults[i].Count++
	} else if f.Code != control.FaultNone {
		o.Faults = append(o.Faults, Fault{f.Code.String(), f.Message(), t.Index, t.Elapsed.Seconds(), 1})
	}
}

// addTargets returns the worst joint, if any is beyond the tolerance.
func (y *tally) addTargets(logged, other *control.Output) *finding {
	r := y.result
	worst, worstError := 0, 0.0
	y.measured++
	for i := range r.Other.Joints {
		j := &r.Other.Joints[i]
		d := distance(logged.Target[i], other.Target[i])
		j.Max = max(j.Max, d)
		y.squares[i] += d * d
		j.RangeClamps.add(logged.RangeClamped>>i&1 != 0, other.RangeClamped>>i&1 != 0)
		j.TorqueClamps.add(logged.TorqueClamped>>i&1 != 0, other.TorqueClamped>>i&1 != 0)
		if d > worstError {
			worst, worstError = i, d
		}
		eased := (logged.TorqueClamped|other.TorqueClamped)>>i&1 != 0 // that may lower the gains
		a, b := &logged.Command, &other.Command
		if y.gains == "" && !eased && (a.Kp[i] != b.Kp[i] || a.Kd[i] != b.Kd[i]) {
			y.gains = safetext.Sprintf("%s has kp %g and kd %g in the log, and kp %g and kd %g with this policy",
				j.Name, a.Kp[i], a.Kd[i], b.Kp[i], b.Kd[i])
		}
	}
	r.MaxAbsError = max(r.MaxAbsError, worstError)
	if worstError <= r.Tolerance {
		return nil
	}
	return &finding{
		kind: "unknown", term: "target", field: "target." + r.Other.Joints[worst].Name,
		logged: fmt.Sprint(logged.Target[worst]), replayed: fmt.Sprint(other.Target[worst]),
	}
}

func (y *tally) finish() {
	r := y.result
	for i, sum := range y.squares {
		r.Other.Joints[i].RMS = math.Sqrt(sum / float64(max(y.measured, 1)))
	}
	for _, f := range r.Other.Faults {
		r.fail("unknown", "", fmt.Sprintf("this policy would fault %d time(s) with %s, first at tick %d (%.2f s): %s",
			f.Count, f.Code, f.Tick, f.Seconds, f.Message))
	}
	if y.gains != "" {
		r.fail("unknown", "", y.gains)
	}
}
