package report

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

// Verdict is the page's first line.
type Verdict struct {
	// Level is "good", "warning" or "bad".
	Level    string `json:"level"`
	Headline string `json:"headline"`
}

// view is what the template sees.
type view struct {
	Name    string
	Header  *record.Header
	Verdict Verdict
	Notes   []string
	Tiles   []tile

	Incidents          []*incident
	Events             []event
	Faults, EventCount int64
	Joints             []jointSummary
	Rules              []tile
	Histograms         []histogram
	MeasuredTorque     bool
	// Stride is the time that one point of the overview stands for, if that is more than a tick.
	Stride time.Duration
	Data   data
}

type tile struct{ Label, Value, Detail string }

// data is what the script sees.
type data struct {
	Period    float64         `json:"period"`
	Slots     int64           `json:"slots"`
	Start     int64           `json:"start"` // the slot to show first
	Modes     []string        `json:"modes"`
	Robot     hal.Description `json:"robot"`
	MaxTilt   float32         `json:"maxTilt"`
	Faults    []int64         `json:"faults"`
	Externals []external      `json:"externals"`
	Terrain   *terrain.Tile   `json:"terrain"`
	// Series are the clips, then the overview.
	Series []packed `json:"series"`
}

func newView(name string, log *record.Log, d *digest) *view {
	v := &view{
		Name: name, Header: &log.Header, Verdict: judge(log, d), Tiles: tiles(log, d),
		Incidents: d.incidents, Faults: d.faults, Events: d.events, EventCount: d.eventCount, Joints: d.joints,
		MeasuredTorque: log.Robot.Signals&hal.HasTorque != 0, Data: newData(log, d),
	}
	if d.overview.stride > 1 {
		v.Stride = time.Duration(d.overview.stride) * log.Period
	}
	rules := d.stats.Rules()
	for _, rule := range slices.Sorted(maps.Keys(rules)) {
		v.Rules = append(v.Rules, tile{Label: rule, Value: fmt.Sprint(rules[rule])})
	}
	titles := []string{"Wake-up late", "Step, with the networks", "Sense to command"}
	for i, latency := range []*loop.Latency{d.stats.WakeLate, d.stats.Step, d.stats.Delay} {
		h := histogram{Title: titles[i], Summary: "not measured"}
		if p := latency.Percentiles(); p.Max > 0 {
			h.Summary = fmt.Sprintf("median %s · 99%% %s · worst %s", microseconds(p.P50), microseconds(p.P99), microseconds(p.Max))
			h.Bars, h.Labels = d.latencies[i].bars()
		} else if log.VirtualTime {
			h.Summary = "none in virtual time"
		}
		v.Histograms = append(v.Histograms, h)
	}
	return v
}

func newData(log *record.Log, d *digest) data {
	out := data{Period: log.Period.Seconds(), Slots: d.slot + 1, Robot: log.Robot, MaxTilt: log.Limits.MaxTilt, Faults: []int64{}}
	out.Externals, out.Terrain = externalsOf(&log.Header), d.sampler.tile
	for m := range control.ModeDamping + 1 {
		out.Modes = append(out.Modes, m.String())
	}
	var clips []*series
	for _, in := range d.incidents {
		out.Faults, clips = append(out.Faults, in.slot), append(clips, in.clip)
	}
	if d.walk != nil {
		out.Start, clips = d.walk.first+int64(d.walk.rows()*2/3), append(clips, d.walk)
	}
	if len(out.Faults) > 0 {
		out.Start = out.Faults[0]
	}
	if d.overview.stride == 1 {
		clips = nil
	}
	for _, s := range append(clips, d.overview) {
		out.Series = append(out.Series, s.pack())
	}
	return out
}

func judge(log *record.Log, d *digest) Verdict {
	end := log.End
	var summary session.Summary
	summarised := end != nil && json.Unmarshal(end.Summary, &summary) == nil
	switch walked := clock(time.Duration(d.stats.PolicyTicks) * log.Period); {
	case d.faults > 0:
		first, count := d.incidents[0], "Fault"
		if d.faults > 1 {
			count = fmt.Sprintf("%d faults, the first", d.faults)
		}
		return Verdict{"bad", fmt.Sprintf("%s at %s: %s", count, clock(first.Elapsed), first.Message)}
	case summarised && summary.Fault != nil:
		return Verdict{"bad", "The run could not begin: " + shorten(summary.Fault.Message)}
	case summarised && summary.Sim != nil && summary.Sim.Fell:
		return Verdict{"bad", "The simulated robot fell"}
	case d.satDown != "":
		return Verdict{"warning", "The robot sat down by itself: " + d.satDown}
	case d.stats.PolicyTicks == 0:
		return Verdict{"warning", "No fault, but no policy ran"}
	case end == nil || end.Stopped != "" || log.Lost > 0 || len(log.Damage) > 0:
		return Verdict{"warning", "No fault in " + walked + " of policy mode, but the log is incomplete"}
	default:
		return Verdict{"good", "No fault in " + walked + " of policy mode"}
	}
}

func tiles(log *record.Log, d *digest) []tile {
	c := &d.stats.Counts
	mean := func(sum float64) float64 { return sum / float64(max(d.walked, 1)) }
	delay := tile{"Sense to command", "–", "virtual time"}
	if p := d.stats.Delay.Percentiles(); !log.VirtualTime {
		delay.Value, delay.Detail = microseconds(p.P99), "99%; worst "+microseconds(p.Max)
	}
	return []tile{
		{"Length", clock(time.Duration(d.slot+1) * log.Period), fmt.Sprintf("%d ticks at %.4g Hz", c.Ticks, 1/log.Period.Seconds())},
		{"Mean forward speed", fmt.Sprintf("%.2f m/s", mean(d.estimated[0])), fmt.Sprintf("commanded %.2f", mean(d.commanded[0]))},
		{"Bad actions", fmt.Sprint(c.Rule(control.RuleBadAction)), "non-finite or absurd"},
		{"Clamped ticks", fmt.Sprintf("%d / %d", c.Rule(control.RuleRange), c.Rule(control.RuleTorque)), "range / torque"},
		{"Missed ticks", fmt.Sprint(c.MissedTicks), fmt.Sprintf("%d link errors", int64(d.sampler.linkErrors)+c.FailedWrites)},
		delay,
	}
}

func (v *view) addReplay(r *replay.Result, failed error) {
	if failed != nil {
		v.Notes = []string{"Not replayed: " + shorten(failed.Error())}
		return
	}
	v.Notes = []string{"Replayed, " + r.Verdict()}
	for _, c := range r.Causes {
		v.Notes = append(v.Notes, shorten(c.Message))
	}
	if v.Notes = append(v.Notes, r.Notes...); !r.Match && v.Verdict.Level == "good" {
		v.Verdict = Verdict{"warning", v.Verdict.Headline + ", but the replay does not match"}
	}
}
