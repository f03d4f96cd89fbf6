package guess

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/control/policy"
)

const (
	// asWell is the difference of two scores that the chance of a footfall can make.
	asWell = 0.03
	// clearlyWorse is one that it cannot.
	clearlyWorse = 0.08
	// mostListed for one setting keeps a doubt in policy.yaml to about a line.
	mostListed = 4
)

// confirmed is the best candidate that passes, of those with the layout and joint order of the very best.
// Bare physics has no estimator and no safety rule, so gains that do well there can fail in a run.
func (s *search) confirmed(best candidate, passes func(policy.Spec) bool) (c candidate, found bool) {
	const mostTries = 12 // each is a whole run, which costs far more than a bare walk
	var failed []candidate
	for _, c := range s.ranked(slices.Clone(s.finalists), long) {
		alike := func(other candidate) bool {
			return c[kp] == other[kp] && c[actionScale] == other[actionScale] && c[armature] == other[armature]
		}
		if c[layoutSetting] != best[layoutSetting] || c[orderSetting] != best[orderSetting] ||
			s.walked[long][c].following < walksAtAll || slices.ContainsFunc(failed, alike) {
			continue
		}
		if passes(s.spec(c)) {
			return c, true
		}
		failed = append(failed, c)
		if len(failed) == mostTries || s.ctx.Err() != nil {
			break
		}
	}
	return best, false
}

func (s *search) verdict(best candidate) *Result {
	// The last sweep may have ended before it tried every change to this very candidate.
	for of := range settingCount {
		if s.open(best, of) {
			s.rivals(best, of)
		}
	}
	r := &Result{Spec: s.spec(best), Following: s.walked[long][best].following}
	for of := range settingCount {
		if s.isGuess(best, of) {
			r.note(rows[of].key, s.option(best, of).file, s.alsoWalked(best, of))
		}
	}
	r.Walks, r.TimedOut = s.walks(), s.timedOut
	r.Confidence, r.Message = s.confidence(best)
	return r
}

// isGuess reports whether a setting shows in policy.yaml, and was not given.
func (s *search) isGuess(c candidate, of setting) bool {
	switch of {
	case layoutSetting, poseSetting:
		return true
	case torque, armature:
		return s.value(c, of) != 0
	}
	return s.open(c, of)
}

func (r *Result) note(key, file string, alsoWalked []string) {
	i := slices.IndexFunc(r.Values, func(v Value) bool { return v.Key == key })
	if i < 0 {
		i = len(r.Values)
		r.Values = append(r.Values, Value{Key: key, Files: []string{}, AlsoWalked: []string{}})
	}
	v := &r.Values[i]
	if file != "" && !slices.Contains(v.Files, file) {
		v.Files = append(v.Files, file)
	}
	v.AlsoWalked = append(v.AlsoWalked, alsoWalked...)
}

// alsoWalked lists the other choices for a setting that did about as well, the best first.
func (s *search) alsoWalked(best candidate, of setting) (words []string) {
	most := mostListed
	if rows[of].fine {
		most = 1
	}
	for _, c := range s.others(best, of, asWell) {
		// What is listed must walk when it is the only change. Another layout or order is worth knowing in any case.
		traded := of == kp && slices.Contains(s.tradedForScale(best), c)
		if c != s.with(best, of, int(c[of])) && !traded && of != layoutSetting && of != orderSetting {
			continue
		}
		text := s.words(c, of)
		if rows[of].fine && rows[of].key == poseKey { // from the pose that is written, which has the best one's shift
			text = fmt.Sprintf(rows[of].format, rounded(s.value(c, of)-s.value(best, of)))
		}
		if traded {
			text += " with action.scale " + s.words(c, actionScale)
		}
		if !slices.Contains(words, text) && len(words) < most {
			words = append(words, text)
		}
	}
	return words
}

// others are the finalists that differ in a setting, and scored within a margin of the best or above it.
func (s *search) others(best candidate, of setting, margin float64) []candidate {
	score := func(c candidate) float64 { return s.walked[long][c].score }
	near := slices.DeleteFunc(slices.Clone(s.finalists), func(c candidate) bool {
		return c[of] == best[of] || score(c) < score(best)-margin
	})
	slices.SortStableFunc(near, func(a, b candidate) int { return cmp.Compare(score(b), score(a)) })
	return near
}

func (s *search) confidence(best candidate) (level, message string) {
	following := s.walked[long][best].following
	message = fmt.Sprintf("it follows the commands to within %.0f%%", 100*(1-following))
	const fairly = (walksAtAll + walksWell) / 2
	equal := s.rival(best, asWell, s.layout(best).rare)
	near := s.rival(best, clearlyWorse, true)
	switch {
	case s.timedOut:
		return "low", message + ", but the time limit cut the search short"
	case equal != "":
		return "low", message + ", but this walked as well: " + equal
	case following < fairly:
		return "low", message + ", which is poor: the policy is weak, or something is still wrong"
	case s.layout(best).has(unknown):
		return "low", message + ", but the `constant` term stands for values that the search could not name"
	case near != "":
		return "medium", message + ", but this came close: " + near
	case following < walksWell:
		return "medium", message + ", which is only fair, though the other layouts and joint orders did worse"
	}
	return "high", message + ", and the other layouts and joint orders did clearly worse"
}

// rival spells another layout or joint order that came within a margin, or is "". evenRare counts rare layouts too.
func (s *search) rival(best candidate, margin float64, evenRare bool) string {
	for _, of := range []setting{layoutSetting, orderSetting} {
		for _, c := range s.others(best, of, margin) {
			if evenRare || !s.layout(c).rare {
				return s.words(c, of)
			}
		}
	}
	return ""
}

func (s *search) failure(limit time.Duration) error {
	if s.timedOut {
		return fmt.Errorf("%w, in the %d trial walks that %v allowed\n  --guess-time allows more",
			ErrNothingWalks, s.walks(), limit)
	}
	return fmt.Errorf("%w, in %d trial walks\n  it may be untrained, made for another robot, or observe what the "+
		"search does not know (docs/import.md)", ErrNothingWalks, s.walks())
}
