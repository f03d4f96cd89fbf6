package trial

import "fmt"

// doubts each say what is wrong with a walk, if anything is.
var doubts = []func(*walk) []string{constrained, cutShort, slow}

func constrained(w *walk) (found []string) {
	for _, c := range w.Constraints {
		found = append(found, c.Message)
	}
	return found
}

func cutShort(w *walk) []string {
	var what string
	switch {
	case w.Sim.Fell:
		what = "the simulated robot fell"
	case w.Fault != nil:
		what = fmt.Sprintf("the simulated robot stopped with %s: %s", w.Fault.Code, w.Fault.Message)
	case w.SatDown != nil:
		what = fmt.Sprintf("the simulated robot sat down for %s: %s", w.SatDown.Code, w.SatDown.Message)
	case w.Sim.MeanVelocity == nil:
		what = "the simulated robot never got going"
	default:
		return nil
	}
	return []string{what + "\n  `trot run --sim` repeats this, and its log shows more"}
}

// slow leaves room for a poor policy, and for a simulator that is not the one that it was trained in.
func slow(w *walk) []string {
	if w.Failed() || w.Sim.MeanVelocity == nil || w.command[0] == 0 {
		return nil
	}
	made := w.Sim.MeanVelocity[0]
	if made >= float64(w.command[0])/2 {
		return nil
	}
	return []string{fmt.Sprintf("the simulated robot made only %.2f m/s", made)}
}
