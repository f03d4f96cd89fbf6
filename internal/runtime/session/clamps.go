package session

import (
	"math/bits"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/safetext"
)

// Constraint is a limit that acted on most of a policy's ticks. The walk was then not the one that was asked for,
// though nothing need have faulted.
type Constraint struct {
	Rule   string  `json:"rule"`
	Policy string  `json:"policy"`
	Share  float64 `json:"share"`
	// Joints are those that it acted on most, the foremost first.
	Joints  []string `json:"joints,omitempty"`
	Message string   `json:"message"`
}

// clampCount is how often one limit acted, at all and on each joint.
type clampCount struct {
	ticks  int64
	joints [hal.MaxJoints]int64
}

func (c *clampCount) add(acted bool, joints uint32) {
	if acted {
		c.ticks++
	}
	for ; joints != 0; joints &= joints - 1 {
		c.joints[bits.TrailingZeros32(joints)]++
	}
}

// foremost names the joints that were clamped at least half as often as the first of them.
func (c *clampCount) foremost(joints []hal.Joint) (names []string) {
	var order []int
	most := slices.Max(c.joints[:])
	for i := range joints {
		if most > 0 && 2*c.joints[i] >= most {
			order = append(order, i)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return int(c.joints[b] - c.joints[a]) })
	for _, i := range order {
		names = append(names, joints[i].Name)
	}
	return names
}

// walkCount covers the ticks on which one policy walked.
type walkCount struct {
	ticks                      int64
	byRange, byTorque, bySpeed clampCount
}

// clamps is the observer that keeps a walkCount for each policy.
type clamps []walkCount

func (c clamps) Observe(t *loop.Tick) {
	out := t.Out
	if out.Mode != control.ModePolicy {
		return
	}
	w := &c[out.Policy]
	w.ticks++
	w.byRange.add(out.Rules&control.RuleRange != 0, out.RangeClamped)
	w.byTorque.add(out.Rules&control.RuleTorque != 0, out.TorqueClamped)
	w.bySpeed.add(out.Rules&control.RuleVelocityClamp != 0, 0)
}

// constraints is never nil.
func (c clamps) constraints(joints []hal.Joint, policies []*policy.Policy) []Constraint {
	all := []Constraint{}
	for i := range c {
		w, spec := &c[i], policies[i].Spec()
		for _, limit := range []struct {
			rule   control.Rules
			count  *clampCount
			advice safetext.Prose
		}{
			{control.RuleRange, &w.byRange, rangeAdvice(&spec)},
			{control.RuleTorque, &w.byTorque, torqueAdvice},
			{control.RuleVelocityClamp, &w.bySpeed, speedAdvice},
		} {
			if 2*limit.count.ticks <= w.ticks {
				continue
			}
			found := Constraint{
				Rule: limit.rule.Names()[0], Policy: spec.Name,
				Share: float64(limit.count.ticks) / float64(w.ticks), Joints: limit.count.foremost(joints),
			}
			found.Message = found.describe(limit.advice)
			all = append(all, found)
		}
	}
	return all
}

func (c *Constraint) describe(advice safetext.Prose) string {
	where := ""
	if c.Joints != nil {
		where = ", mostly at " + strings.Join(c.Joints, ", ")
	}
	return safetext.Sprintf("%s acted on %.0f%% of the ticks of policy %s%s\n  %s",
		c.Rule, 100*c.Share, c.Policy, where, advice)
}

const (
	torqueAdvice = "compare `limits.torque` in robot.yaml, and `gains`, with training"
	speedAdvice  = "the command is beyond the policy's `commands`, or `max_speed_m_s`"
)

func rangeAdvice(spec *policy.Spec) safetext.Prose {
	if spec.Action.TorqueBeyondRange {
		return "`action.beyond_range` is `torque`, so it drives into end stops; " +
			"compare `limits.position` in robot.yaml with training"
	}
	return "that changes its gait, unless training clamped targets too; " +
		"if it did not, set `action.beyond_range: torque` in policy.yaml"
}
