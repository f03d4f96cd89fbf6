package parity

import (
	"maps"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

// withAction has these keys in place of the action's scale, and kp 0 wherever they speak of torque.
func withAction(keys string) *policy.Policy {
	edits := []string{"scale: [0.125, 0.25, 0.25, 0.5]", keys}
	if strings.Contains(keys, "torque") {
		edits = append(edits, "kp: 20", "kp: 0")
	}
	return testPolicy("", 1, edits...)
}

func TestAnotherKindOfActionIsNamed(t *testing.T) {
	states := wander(rand.New(rand.NewPCG(4, 4)), 40)
	const plain, relative = "scale: 0.25", "scale: 0.25, control: relative"
	for _, c := range []struct{ trained, stated, cause, says string }{
		{relative, plain, "offset target", "to the measured angle, not to the default pose; set `action.control`"},
		{"scale: 0.5, control: {c: relative}", "scale: {c: 0.25, '*': 0.5}", "offset target", "default pose, for c;"},
		{plain, relative, "offset target", "to a fixed pose"},
		{"scale: 0.5, control: relative", relative, "scale target", "scale 0.5, policy.yaml has 0.25"},
		{"scale: 8, control: torque", "scale: 8", "offset target", "speeds or torques"},
		{"scale: 8, control: torque", "scale: 4, control: torque", "scale target", "scale 8, policy.yaml has 4"},
		{"scale: 0.25, blend: 0.2", plain, "lag target", "share of 0.2 of the previous action"},
		{plain, "scale: 0.25, blend: 0.2", "lag target", "share of 0 of"},
	} {
		trace := train(withAction(c.trained), states, mistake{})
		if r := must.Get(Check(withAction(c.trained), trace, Tolerance)); !r.Match {
			t.Errorf("%s does not match itself: %+v", c.trained, r.Causes)
		}
		r := must.Get(Check(withAction(c.stated), trace, Tolerance))
		if firstCause(r) != c.cause || !strings.Contains(r.Causes[0].Message, c.says) {
			t.Errorf("%s against %s: got %s: %+v", c.trained, c.stated, firstCause(r), r.Causes)
		}
	}
}

func TestAnActionSpreadOverLimitsIsNamed(t *testing.T) {
	// The network's own actions are too small to reach the limits, so the trace has a cause for the action too.
	wide := mistake{term: "action", change: func(past [][]float32) []float32 {
		return onnxtest.Random(uint64(len(past)), 4, 4)
	}}
	states := wander(rand.New(rand.NewPCG(4, 4)), 40)
	for scale, says := range map[string]string{"0.5": "`action.to_limits`", "1": "with an `action.scale` of 1"} {
		trace := train(withAction("to_limits: [-2, 1], scale: "+scale), states, wide)
		causes := must.Get(Check(withAction("scale: 0.5"), trace, Tolerance)).Causes
		last := causes[len(causes)-1]
		if last.Kind != kindScale || !strings.Contains(last.Message, "from -2 to 1") ||
			!strings.HasSuffix(last.Message, says) {
			t.Errorf("at scale %s: %+v", scale, last)
		}
	}
}

func TestRelativeTargetsNeedTheAngles(t *testing.T) {
	p := withAction("scale: 0.25, control: relative")
	trace := train(p, wander(rand.New(rand.NewPCG(4, 4)), 20), mistake{})
	maps.DeleteFunc(trace.columns, func(name string, _ []float32) bool { return strings.HasPrefix(name, "q_") })
	r := must.Get(Check(p, trace, Tolerance))
	if !r.Match || !strings.Contains(strings.Join(r.Notes, "\n"), "targets are not checked") {
		t.Errorf("%+v", r)
	}
}
