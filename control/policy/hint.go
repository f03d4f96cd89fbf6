package policy

import (
	"fmt"
	"slices"
	"strings"
)

// widthHint guesses why an observation is not as wide as the input that it feeds.
func (p *Policy) widthHint(g *group, want int) string {
	if want%g.frame == 0 {
		frames := want / g.frame
		if frames == 1 {
			return fmt.Sprintf("one frame is %d values: was the policy trained without history?", want)
		}
		return fmt.Sprintf("%d is %d x %d: was the policy trained with `history: {frames: %d}`?",
			want, frames, g.frame, frames)
	}

	gap, each := want-g.len, ""
	if frames := g.len / g.frame; frames > 1 && gap%frames == 0 {
		gap, each = gap/frames, " in each frame"
	}
	var suspects []string
	if gap < 0 {
		for _, t := range g.terms {
			if t.len == -gap {
				suspects = append(suspects, string(t.Kind))
			}
		}
		// Stock layouts differ by this term far more often than by any other.
		if slices.Contains(suspects, string(LinearVelocity)) {
			suspects = []string{string(LinearVelocity)}
		}
		if suspects != nil {
			return fmt.Sprintf("that is %d too many%s: was it trained without %s?",
				-gap, each, strings.Join(suspects, " or "))
		}
	}

	for _, r := range table {
		kind := Kind(r.Name)
		has := slices.ContainsFunc(g.terms, func(t term) bool { return t.Kind == kind })
		if r.stock && !has && len(p.spec.Elements(&Term{Kind: kind})) == gap {
			suspects = append(suspects, string(kind))
		}
	}
	const heightScan = 17 * 11 // legged_gym's and Isaac Lab's stock grid
	switch {
	case suspects != nil:
		return fmt.Sprintf("that is %d too few%s: was it trained with %s?", gap, each, strings.Join(suspects, " or "))
	case gap == heightScan || gap == heightScan+3: // the linear velocity may be missing too
		return fmt.Sprintf("a stock height scan is %d values: was it trained on rough terrain? That "+
			"needs a `height_scan` term", heightScan)
	}
	return "compare its terms with those of the training configuration"
}
