package preflight

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
)

// commands scores the ends of each command's range against the model's normaliser. A standing robot's
// observation is nearly all zeros, so it cannot tell layouts of one width apart; a full command can.
func (f *Findings) commands(p *policy.Policy) {
	var worst commandScore
	for i, n := range p.Spec().Networks {
		for j, input := range p.Model(i).Inputs() {
			mean, std, ok := p.Model(i).Normalizer(j)
			if ok && len(n.Inputs[input.Name]) > 0 {
				// Only an input that begins with a whole observation is scored.
				worst.raise(p, string(n.Inputs[input.Name][0]), mean, std)
			}
		}
	}
	if worst.deviations > policy.FarOut {
		f.add("normaliser", Warning, "at the end of its range, command %s is %.1f standard deviations "+
			"from what the model's normaliser saw in training\n"+
			"  is the command elsewhere in the observation, or scaled otherwise? "+
			"If not, its range is wider than training's", worst.name, worst.deviations)
	}
}

// commandScore is how far the end of a velocity command's range is from the mean in training.
type commandScore struct {
	name       string
	deviations float64
}

// raise keeps the worst of itself and the commands in the named observation, whose normaliser is given.
func (worst *commandScore) raise(p *policy.Policy, observation string, mean, std []float32) {
	spec := p.Spec()
	slots := slices.DeleteFunc(p.Layout(), func(s policy.Slot) bool {
		return spec.Observations[s.Observation].Name != observation
	})
	for _, s := range slots {
		o := &spec.Observations[s.Observation]
		t := &o.Terms[s.Term]
		if t.Kind != policy.CommandTerm || s.Age != 0 {
			continue
		}
		for k, r := range termRanges(&spec, o, t) {
			name := spec.Elements(t)[k]
			at := s.Start - slots[0].Start + k
			deviations := math.Abs(float64(max(r[1]-mean[at], mean[at]-r[0]) / std[at]))
			if deviations > worst.deviations && isVelocityCommand(name) {
				*worst = commandScore{name: name, deviations: deviations}
			}
		}
	}
}

func isVelocityCommand(name string) bool {
	return slices.ContainsFunc(policy.VelocityCommands(), func(c policy.Command) bool { return c.Name == name })
}
