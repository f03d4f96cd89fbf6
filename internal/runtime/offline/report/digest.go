package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
)

// These limits keep a page under 10 MB for any log.
const (
	overviewBytes = 5 << 20
	maxEvents     = 500
	maxIncidents  = 16 // the first half of that many, and the last
	// A clip keeps every tick around a fault, and at the start of the first walk.
	clipBefore, clipAfter, walkClip = 250, 50, 500
	tableTicks                      = 12
	maxText                         = 300
)

// digest is all that the page shows of the ticks.
type digest struct {
	header   *record.Header
	sampler  *sampler
	stats    *loop.Stats
	overview *series
	walk     *series
	recent   []moment // a ring
	slot     int64    // of the last tick
	last     control.Output

	latencies  [3]bins
	joints     []jointSummary
	events     []event
	eventCount int64
	incidents  []*incident
	faults     int64
	satDown    string
	// Sums over the ticks of policy mode.
	commanded, estimated [3]float64
	walked               int64
}

// moment is a tick, kept in case a fault follows.
type moment struct {
	row  []float32
	slot int64

	Index                       int64
	Elapsed, Delay              time.Duration
	Mode                        control.Mode
	Link                        control.Link
	Rules                       control.Rules
	Missed                      int
	Tilt, Action, Speed, Torque float32 // the last three are the largest of any joint
	Inferred                    bool
}

type incident struct {
	Number        int64
	Code, Message string
	Elapsed       time.Duration
	Before        []moment
	clip          *series
	slot          int64
}

type event struct {
	Elapsed    time.Duration
	Kind, Text string // Kind is a mode's name, or "warning"
	Repeats    int64
}

type jointSummary struct {
	hal.Joint
	RangeClamps, TorqueClamps int64
	PeakTorque                float32
	squares                   float64 // of target minus position
	tracked                   int64   // the ticks in that, on which the joint followed an angle
}

func newDigest(h *record.Header) *digest {
	d := &digest{header: h, sampler: newSampler(h), stats: loop.NewStats(), recent: make([]moment, clipBefore)}
	columns := d.sampler.columns
	d.overview = newSeries(columns, 0, int(overviewBytes/packedSize/float64(len(columns))))
	d.overview.values = make([]float32, 0, d.overview.maxRows*len(columns))
	for _, j := range h.Robot.Joints {
		d.joints = append(d.joints, jointSummary{Joint: j})
	}
	return d
}

func (d *digest) observe(t *record.Tick) {
	row := d.sampler.sample(t)
	d.slot = max(d.slot, int64(t.Elapsed/d.header.Period))
	d.overview.add(d.slot, row)
	d.remember(t, row)
	d.stats.Observe(&t.Tick)
	d.sum(t)
	if d.walk == nil && t.Out.Mode == control.ModePolicy {
		d.walk = newSeries(d.sampler.columns, d.slot, walkClip)
	}
	if d.walk != nil && d.slot < d.walk.first+walkClip {
		d.walk.add(d.slot, row)
	}
	for _, in := range d.incidents {
		if d.slot <= in.slot+clipAfter {
			in.clip.add(d.slot, row)
		}
	}
	d.narrate(t)
	d.last = *t.Out
}

func (d *digest) remember(t *record.Tick, row []float32) {
	n, m := len(d.joints), &d.recent[d.stats.Ticks%clipBefore]
	*m = moment{
		row: append(m.row[:0], row...), slot: d.slot,
		Index: t.Index, Elapsed: t.Elapsed, Delay: t.Delay, Mode: t.Out.Mode, Link: t.In.Link, Rules: t.Out.Rules, Missed: t.Missed,
		Tilt: d.sampler.tilt, Action: peak(t.Out.Action), Speed: peak(t.In.State.Velocity[:n]), Torque: peak(d.sampler.torque[:n]),
		Inferred: t.Out.Inferred,
	}
}

// peak is NaN if any value is.
func peak(values []float32) (largest float32) {
	for _, v := range values {
		largest = max(largest, fmath.Abs(v))
	}
	return largest
}

func (d *digest) sum(t *record.Tick) {
	st, out := &t.In.State, t.Out
	d.latencies[0].add(t.WakeLate)
	if out.Inferred {
		d.latencies[1].add(t.Step)
	}
	if t.In.Link == control.LinkOK {
		d.latencies[2].add(t.Delay)
	}
	walking := out.Inferred && out.Mode == control.ModePolicy
	for i := range d.joints {
		j := &d.joints[i]
		j.RangeClamps += int64(out.RangeClamped >> i & 1)
		j.TorqueClamps += int64(out.TorqueClamped >> i & 1)
		j.PeakTorque = highest.apply(j.PeakTorque, fmath.Abs(d.sampler.torque[i]))
		byAngle := (out.SpeedTargets|out.TorqueTargets)>>i&1 == 0
		if lag := float64(out.Command.Position[i] - st.Position[i]); walking && byAngle {
			j.squares += lag * lag
			j.tracked++
		}
	}
	if walking {
		d.walked++
		for i, v := range [3]float32{out.Estimate[0], out.Estimate[1], st.Gyro[2]} {
			d.commanded[i] += float64(out.Velocity[i])
			d.estimated[i] += float64(v)
		}
	}
}

func (d *digest) narrate(t *record.Tick) {
	out := t.Out
	if t.Lost > 0 {
		d.event(t, "warning", fmt.Sprintf("the log lacks the %d ticks before this", t.Lost))
	}
	if out.Warning.Code != control.FaultNone {
		if d.event(t, "warning", explain(out.Warning)); out.Rules&control.RuleSitDown != 0 {
			d.satDown = explain(out.Warning)
		}
	}
	switch changed := out.Mode != d.last.Mode || out.Policy != d.last.Policy; {
	case out.Fault.Code != control.FaultNone && out.Fault.Code != d.last.Fault.Code:
		d.event(t, out.Mode.String(), explain(out.Fault))
		d.addIncident(t)
	case changed && out.Mode == control.ModePolicy:
		d.event(t, out.Mode.String(), shorten(d.header.Policies[out.Policy].Spec.Name))
	case changed:
		d.event(t, out.Mode.String(), "")
	}
}

func explain(f control.Fault) string { return shorten(f.Code.String() + ": " + f.Message()) }

func shorten(s string) string {
	if runes := []rune(s); len(runes) > maxText {
		return string(runes[:maxText]) + "…"
	}
	return s
}

func (d *digest) event(t *record.Tick, kind, text string) {
	if n := len(d.events); n > 0 && d.events[n-1].Kind == kind && d.events[n-1].Text == text {
		d.events[n-1].Repeats++
		return
	}
	d.eventCount++
	d.events = keepEnds(d.events, event{t.Elapsed, kind, text, 1}, maxEvents)
}

// keepEnds appends, and once the list is full drops from its middle.
func keepEnds[T any](list []T, item T, limit int) []T {
	if len(list) >= limit {
		list = slices.Delete(list, limit/2, limit/2+1)
	}
	return append(list, item)
}

func (d *digest) addIncident(t *record.Tick) {
	d.faults++
	f := t.Out.Fault
	in := &incident{Number: d.faults, Code: f.Code.String(), Message: shorten(f.Message()), Elapsed: t.Elapsed, slot: d.slot}
	in.clip = newSeries(d.sampler.columns, max(d.slot-clipBefore+1, 0), clipBefore+clipAfter)
	for i := max(d.stats.Ticks-clipBefore, 0); i < d.stats.Ticks; i++ {
		m := d.recent[i%clipBefore]
		if m.slot >= in.clip.first {
			in.clip.add(m.slot, m.row)
		}
		if m.row = nil; i >= d.stats.Ticks-tableTicks {
			in.Before = append(in.Before, m)
		}
	}
	d.incidents = keepEnds(d.incidents, in, maxIncidents)
}

// Tracking is the root mean square of target minus position, or a dash for a joint that never followed an angle.
func (j jointSummary) Tracking() string {
	if j.tracked == 0 {
		return "–"
	}
	return fmt.Sprintf("%.3f", math.Sqrt(j.squares/float64(j.tracked)))
}
