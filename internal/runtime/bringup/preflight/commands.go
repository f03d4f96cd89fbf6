package preflight

import (
	"math"
	"slices"

	"github.com/trotrt/trot/control/policy"
)

// commands scores the ends of each command's range against the model's normaliser. A standing robot's
// observation is nearly all zeros, so it cannot tell layouts of one width apart; a full command can.
func (f *Findings) commands(p *policy.Policy) {
	spec := p.Spec()
	var worst string
	var score float64
	for i, n := range spec.Networks {
		for j, input := range p.Model(i).Inputs() {
			mean, std, ok := p.Model(i).Normalizer(j)
			if !ok || len(n.Inputs[input.Name]) == 0 {
				continue
			}
			// Only an input that begins with a whole observation is scored.
			slots := slices.DeleteFunc(p.Layout(), func(s policy.Slot) bool {
				return spec.Observations[s.Observation].Name != string(n.Inputs[input.Name][0])
			})
			for _, s := range slots {
				o := &spec.Observations[s.Observation]
				t := &o.Terms[s.Term]
				if t.Kind != policy.CommandTerm || s.Age != 0 {
					continue
				}
				for k, r := range termRanges(&spec, o, t) {
					at, name := s.Start-slots[0].Start+k, spec.Elements(t)[k]
					z := math.Abs(float64(max(r[1]-mean[at], mean[at]-r[0]) / std[at]))
					if z > score && slices.ContainsFunc(policy.VelocityCommands(), func(c policy.Command) bool { return c.Name == name }) {
						worst, score = name, z
					}
				}
			}
		}
	}
	if score > policy.FarOut {
		f.add("normaliser", Warning, "at the end of its range, command %s is %.1f standard deviations from what the model's normaliser saw in training\n"+
			"  is the command elsewhere in the observation, or scaled otherwise? If not, its range is wider than training's", worst, score)
	}
}
