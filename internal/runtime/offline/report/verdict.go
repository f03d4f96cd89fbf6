package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Verdict is the top of the page.
type Verdict struct {
	// Level is "good", "warning" or "bad".
	Level    string `json:"level"`
	Headline string `json:"headline"`
	// Findings are all else that is out of the ordinary, the gravest first.
	Findings []string `json:"findings"`
}

const (
	badLevel     = "bad"
	warningLevel = "warning"
	goodLevel    = "good"
	noteLevel    = "note" // worth knowing, and no reason to doubt the run
)

// finding is a sentence without its full stop. At may be nil.
type finding struct {
	Level, Text string
	At          *jump
}

// judge returns the findings, the gravest first. There is always one that is more than a note.
func (r *run) judge(ofChecks []finding) []finding {
	all := slices.Concat(r.failures(), r.causeFindings(), ofChecks)
	if !slices.ContainsFunc(all, func(f finding) bool { return f.Level != noteLevel }) {
		all = append(all, r.uneventful())
	}
	all = append(all, r.doubts()...)
	order := []string{badLevel, warningLevel, goodLevel, noteLevel}
	slices.SortStableFunc(all, func(a, b finding) int {
		return cmp.Compare(slices.Index(order, a.Level), slices.Index(order, b.Level))
	})
	return all
}

// summary is empty unless the log has one, and the page covers all of the run.
func (r *run) summary() (summary session.Summary) {
	if r.log.End == nil || r.options.partial() || json.Unmarshal(r.log.End.Summary, &summary) != nil {
		return session.Summary{}
	}
	return summary
}

// failures are what ended a walk, or kept it from beginning.
func (r *run) failures() (all []finding) {
	summary := r.summary()
	switch {
	case r.faults > 0:
		count := "Fault"
		if r.faults > 1 {
			count = fmt.Sprintf("%d faults, the first", r.faults)
		}
		text := fmt.Sprintf("%s at %s: %s", count, clock(r.fault.At.Time), r.fault.Message)
		all = append(all, finding{badLevel, text, &r.fault.At})
	case summary.Fault != nil:
		all = append(all, finding{badLevel, "The run could not begin: " + shorten(summary.Fault.Message), nil})
		if w := r.refusal; w != nil {
			all[0].At = &jump{w.at, r.signalsOf(w.Fault, 0)}
			all = append(all, adviceOn(w.Code))
		}
	case r.refusal != nil:
		all = append(all, r.warned("A request was refused", r.refusal)...)
	}
	switch {
	case r.fell != nil:
		text := "The simulated robot fell at " + clock(*r.fell)
		all = append(all, finding{badLevel, text, &jump{*r.fell, bodySignals}})
	case summary.Sim != nil && summary.Sim.Fell:
		all = append(all, r.untimedFall())
	}
	if in := r.satDown; in != nil {
		text := fmt.Sprintf("The robot sat down by itself at %s: %s", clock(in.At.Time), in.Message)
		all = append(all, finding{warningLevel, text, &in.At})
	}
	if r.outlier != nil {
		all = append(all, r.warned("An observation was unlike training", r.outlier)...)
	}
	return all
}

// untimedFall is that of an older log, which does not say when.
func (r *run) untimedFall() finding {
	if r.sensedFall == nil {
		return finding{badLevel, "The simulated robot fell", nil}
	}
	at := *r.sensedFall
	return finding{badLevel, "The simulated robot fell at about " + clock(at), &jump{at, bodySignals}}
}

func (r *run) warned(what string, w *warning) []finding {
	text := fmt.Sprintf("%s at %s: %s", what, clock(w.at), shorten(w.Message()))
	return []finding{{warningLevel, text, &jump{w.at, r.signalsOf(w.Fault, 0)}}, adviceOn(w.Code)}
}

func adviceOn(code control.FaultCode) finding {
	return finding{noteLevel, "What to do: " + strings.TrimSuffix(guideTo(code).advice, "."), nil}
}

// uneventful is the verdict on a run in which nothing stands out.
func (r *run) uneventful() finding {
	text := "No fault in " + clock(r.timeOf(r.stats.PolicyTicks)) + " of policy mode"
	axes, _ := r.velocities()
	switch {
	case r.stats.PolicyTicks == 0:
		return finding{warningLevel, "No fault, but no policy ran", nil}
	case axes[2].judged == 0:
		return finding{warningLevel, text + ", which is too short to judge the walk", nil}
	case axes[0].judged == 0:
		return finding{warningLevel, text + ", but the robot's speed is not known", nil}
	}
	return finding{goodLevel, text + ", and the robot followed the command", nil}
}

// doubts are about the log, and not the run.
func (r *run) doubts() (all []finding) {
	log := r.log
	if log.End == nil || log.End.Stopped != "" || log.Lost > 0 || len(log.Damage) > 0 {
		all = append(all, finding{warningLevel, "The log is incomplete, so it may not show all that happened", nil})
	}
	if p := r.replay; p != nil && !p.Match && p.PolicyTicks > 0 && (p.Differing > 0 || len(log.Damage) == 0) {
		all = append(all, finding{warningLevel, "The replay does not match the log", nil})
	}
	return all
}

// replayNotes say what the replay, which covers the whole log, has found.
func (r *run) replayNotes() []string {
	if r.replay == nil {
		return []string{"Not replayed: " + shorten(r.notReplayed.Error())}
	}
	notes := []string{"Replayed, " + r.replay.Verdict()}
	for _, c := range r.replay.Causes {
		if r.replay.PolicyTicks > 0 || r.replay.Differing > 0 || len(r.replay.Damage) > 0 {
			notes = append(notes, shorten(c.Message))
		}
	}
	return append(notes, r.replay.Notes...)
}
