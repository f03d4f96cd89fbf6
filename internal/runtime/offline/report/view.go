package report

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/runtime/record"
)

// view is what the template sees.
type view struct {
	Name    string
	Header  *record.Header
	Verdict Verdict
	// Range is "" if the page covers the whole log.
	Range    string
	Findings []finding // the first is the headline
	Notes    []string
	Tiles    []tile

	Causes    []cause
	Diagnosis string
	Unjudged  []string

	Incidents                 []*incident
	Events                    []event
	IncidentCount, EventCount int64
	Joints                    []jointSummary
	Rules                     []tile
	Histograms                []histogram
	MeasuredTorque            bool
	// Stride is the time that one point of the overview stands for, if that is more than a tick.
	// Detailed is then the longest range for which a page has every tick.
	Stride, Detailed time.Duration
	Data             data
}

// data is what the script sees. Its times are slots: periods since the log's first tick.
type data struct {
	Name   string  `json:"name"`
	Period float64 `json:"period"`
	First  int64   `json:"first"`
	End    int64   `json:"end"`
	// Start is the slot to show first, with these signals beside the robot.
	Start   int64  `json:"start"`
	Signals string `json:"signals"`
	// Marks are the faults, sit-downs and falls.
	Marks     []int64         `json:"marks"`
	Modes     []string        `json:"modes"`
	Robot     hal.Description `json:"robot"`
	MaxTilt   float32         `json:"maxTilt"`
	Source    string          `json:"source"` // of the linear velocity
	Externals []external      `json:"externals"`
	Terrain   *terrain.Tile   `json:"terrain"`
	// Evidence has each cause's plots.
	Evidence [][]diagnose.Plot `json:"evidence"`
	// Series are the clips, then the overview.
	Series []packed `json:"series"`
}

func newView(r *run) *view {
	tiles, ofChecks := r.check()
	v := &view{
		Name:           r.options.Name,
		Header:         &r.log.Header,
		Findings:       r.judge(ofChecks),
		Notes:          r.replayNotes(),
		Tiles:          tiles,
		Causes:         r.causes(),
		Incidents:      r.incidents,
		IncidentCount:  r.incidentCount,
		Events:         r.events,
		EventCount:     r.eventCount,
		Joints:         r.joints,
		Histograms:     r.histograms(),
		MeasuredTorque: r.log.Robot.Signals&hal.HasTorque != 0,
	}
	v.Diagnosis, v.Unjudged = r.diagnosisNotes()
	v.Verdict = Verdict{v.Findings[0].Level, v.Findings[0].Text, []string{}}
	for _, f := range v.Findings[1:] {
		v.Verdict.Findings = append(v.Verdict.Findings, f.Text)
	}
	if r.options.partial() {
		v.Range = clock(r.timeOf(r.overview.first)) + " to " + clock(r.timeOf(r.slot))
		v.Verdict.Headline = "From " + v.Range + ": " + v.Verdict.Headline
	}
	if r.overview.stride > 1 {
		v.Stride = r.timeOf(r.overview.stride)
		v.Detailed = r.timeOf(int64(r.overview.maxRows - 1)).Truncate(time.Second)
	}
	rules := r.stats.Rules()
	for _, rule := range slices.Sorted(maps.Keys(rules)) {
		v.Rules = append(v.Rules, tile{Label: rule, Value: fmt.Sprint(rules[rule])})
	}
	v.Data = newData(r, v)
	return v
}

func (r *run) histograms() (all []histogram) {
	titles := []string{"Wake-up late", "Step, with the networks", "Sense to command"}
	for i, latency := range []*loop.Latency{r.stats.WakeLate, r.stats.Step, r.stats.Delay} {
		h := histogram{Title: titles[i], Summary: "not measured"}
		if p := latency.Percentiles(); p.Max > 0 {
			h.Summary = fmt.Sprintf("median %s · 99%% %s · worst %s",
				microseconds(p.P50), microseconds(p.P99), microseconds(p.Max))
			h.Bars, h.Labels = r.latencies[i].bars()
		} else if r.log.VirtualTime {
			h.Summary = "none in virtual time"
		}
		all = append(all, h)
	}
	return all
}

func newData(r *run, v *view) data {
	log := r.log
	out := data{
		Name: v.Name, Period: log.Period.Seconds(), First: r.overview.first, End: r.slot + 1,
		Start: r.overview.first, Signals: velocitySignals, Marks: []int64{},
		Robot: log.Robot, MaxTilt: log.Limits.MaxTilt, Source: r.sampler.source,
		Externals: externalsOf(&log.Header), Terrain: r.sampler.tile,
	}
	for m := range control.ModeJog + 1 {
		out.Modes = append(out.Modes, m.String())
	}
	for _, c := range v.Causes {
		out.Evidence = append(out.Evidence, c.Plots)
	}
	for _, e := range r.events {
		if e.Kind == "fall" {
			out.Marks = append(out.Marks, r.slotOf(e.Elapsed))
		}
	}
	if sim := r.summary().Sim; sim != nil && sim.Fell && r.fell == nil && r.sensedFall != nil {
		out.Marks = append(out.Marks, r.slotOf(*r.sensedFall))
	}
	var clips []*series
	for _, in := range r.incidents {
		out.Marks = append(out.Marks, in.slot)
		clips = append(clips, in.clip)
	}
	if r.walk != nil {
		out.Start = r.walk.first + int64(r.walk.rows()/2)
		clips = append(clips, r.walk)
	}
	if at := v.Findings[0].At; at != nil {
		out.Start = r.slotOf(at.Time)
		out.Signals = at.Signals
	}
	if r.overview.stride == 1 { // it has every tick already
		clips = nil
	}
	for _, s := range append(clips, r.overview) {
		out.Series = append(out.Series, s.pack())
	}
	return out
}
