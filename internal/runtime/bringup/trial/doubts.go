package trial

import "fmt"

// doubts each say what is wrong with a walk, if anything is.
var doubts = []func(*walk) []string{constrained, cutShort, offCommand}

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

func offCommand(w *walk) []string {
	if w.Failed() || w.OffCommand == "" {
		return nil
	}
	return []string{w.OffCommand}
}
