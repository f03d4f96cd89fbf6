package preflight

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/model"
)

// An action is taken for constant if random observations change none of its bits. That finds a
// frozen input, and also weights of zero and an action that is cut from the wrong part of an output.
const (
	// A sound network reacts on the first tick. The rest allow for one that reacts through its state, or seldom.
	probeTicks = 16

	constantAdvice = "is constant: it does not depend on the observation; " +
		"was the example input traced as a constant, as it is when forward() passes it through NumPy?"
)

// scramble fills values with noise, which is large on some ticks so that it passes any dead band.
func scramble(values []float32, random *rand.Rand, tick int) {
	size := [...]float32{1, 10, 100}[tick%3]
	for i := range values {
		values[i] = size * float32(2*random.Float64()-1)
	}
}

// differ also holds for what is not finite, which other checks report.
func differ(a, b []float32) bool {
	return !slices.EqualFunc(a, b, func(x, y float32) bool { return x == y && fmath.Finite(x) })
}

func (f *Findings) constantAction(p *policy.Policy) {
	spec := p.Spec()
	readings := p.NewReadings()
	random := rand.New(rand.NewPCG(1, 1))
	still, scrambled := p.NewPipeline(), p.NewPipeline()
	for tick := range probeTicks + settlingTicks(p) {
		still.Observe(readings)
		scrambled.Observe(readings)
		for _, slot := range p.Layout() {
			if spec.Observations[slot.Observation].Terms[slot.Term].Kind != policy.Constant {
				scramble(scrambled.Observation()[slot.Start:][:slot.Len], random, tick)
			}
		}
		still.Infer()
		scrambled.Infer()
		if differ(still.Action(), scrambled.Action()) {
			return
		}
		still.Commit(1)
		scrambled.Commit(1)
	}
	f.add("action", Warning, "the action, %s, %s", spec.Action.From, constantAdvice)
}

// ConstantAction is a warning if the action of a bare model ignores its observations, or else "".
// Which ports are the action and the recurrent state is judged by their names and shapes.
func ConstantAction(m *model.Model) string {
	inputs, outputs := m.Inputs(), m.Outputs()
	actions := actionOutputs(m)
	if actions == nil {
		return ""
	}
	state := statePairs(inputs, outputs, actions)
	random := rand.New(rand.NewPCG(1, 1))
	still, scrambled := m.NewSession(), m.NewSession()
	for tick := range probeTicks {
		for i := range inputs {
			if from, carried := state[i]; carried {
				copy(still.Input(i), still.Output(from))
				copy(scrambled.Input(i), scrambled.Output(from))
			} else {
				scramble(scrambled.Input(i), random, tick)
			}
		}
		still.Run()
		scrambled.Run()
		if slices.ContainsFunc(actions, func(i int) bool { return differ(still.Output(i), scrambled.Output(i)) }) {
			return ""
		}
	}
	return safetext.Sprintf("output %q %s", outputs[actions[0]].Name, constantAdvice)
}

// actionOutputs is those that are named so, or else the first that is more than one number, such as a version.
// It leaves out whole numbers, unless there is no input: noise need not change a sound network's best choice.
func actionOutputs(m *model.Model) (actions []int) {
	outputs, types := m.Outputs(), m.Summary().OutputTypes
	noInput := len(m.Inputs()) == 0
	var candidates []int
	for i, port := range outputs {
		if !strings.Contains(types[i], "float") && !noInput {
			continue
		}
		candidates = append(candidates, i)
		if strings.Contains(strings.ToLower(port.Name), "action") {
			actions = append(actions, i)
		}
	}
	if actions != nil || candidates == nil {
		return actions
	}
	first := max(0, slices.IndexFunc(candidates, func(i int) bool { return outputs[i].Len() > 1 }))
	return candidates[first : first+1]
}

// stateName matches what exporters call the state of an LSTM or a GRU.
var stateName = regexp.MustCompile(`^([hc]x?([^a-z]|$)|hidden|cell|carry|memory)`)

// statePairs maps each input that looks like recurrent state to an output of its shape.
func statePairs(inputs, outputs []model.Port, actions []int) map[int]int {
	pairs := map[int]int{}
	used := slices.Clone(actions)
	for i, in := range inputs {
		name := strings.ToLower(in.Name)
		layered := len(in.Shape) > 2 // such state has an axis for its layers
		if strings.Contains(name, "obs") || !layered && !stateName.MatchString(name) {
			continue
		}
		for k, out := range outputs {
			if slices.Equal(in.Shape, out.Shape) && !slices.Contains(used, k) {
				pairs[i] = k
				used = append(used, k)
				break
			}
		}
	}
	return pairs
}
