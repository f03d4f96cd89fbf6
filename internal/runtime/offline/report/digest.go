package report

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
)

// These limits keep a page under 10 MB for any log.
const (
	overviewBytes = 5 << 20
	maxEvents     = 500
	maxIncidents  = 12 // the first half of that many, and the last
	// A clip keeps every tick around an incident, and at the start of the first walk.
	clipBefore, clipAfter, walkClip = 250, 50, 500
	// tableTicks are listed before each incident.
	tableTicks = 12
)

// digest is all that the page shows of the ticks.
type digest struct {
	header   *record.Header
	sampler  *sampler
	tracker  tracker
	stats    *loop.Stats
	overview *series
	walk     *series
	recent   []moment // a ring
	slot     int64    // of the last tick
	last     control.Output
	wasDown  bool

	latencies  [3]bins
	joints     []jointSummary
	events     []event
	eventCount int64

	incidents     []*incident
	incidentCount int64
	faults        int64
	// Each of these is the first of its kind, or nil.
	fault, satDown *incident
	outlier        *warning
	fell           *time.Duration
	// refusal is the latest refusal of a request to stand or walk, unless a walk came after it.
	refusal *warning
	// sensedFall is when the robot was first down by its own sensors, or nil.
	sensedFall *time.Duration

	badActions, linkErrors, noState, missed tally
	// These count only in policy mode.
	rangeClamps, torqueClamps, commandClamps tally
}

// tally counts something that happens on some ticks.
type tally struct {
	count int64
	first time.Duration
}

func (y *tally) add(t *record.Tick, n int64) {
	if y.count == 0 {
		y.first = t.Elapsed
	}
	y.count += n
}

func (y *tally) addIf(t *record.Tick, happened bool) {
	if happened {
		y.add(t, 1)
	}
}

type warning struct {
	control.Fault
	at time.Duration
}

type event struct {
	Elapsed    time.Duration
	Kind, Text string // Kind is a mode's name, "warning" or "fall"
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
	d := &digest{
		header: h, sampler: newSampler(h), tracker: tracker{period: h.Period}, stats: loop.NewStats(),
		recent: make([]moment, clipBefore),
	}
	columns := d.sampler.columns
	d.overview = newSeries(columns, 0, int(overviewBytes/packedSize/float64(len(columns))))
	d.overview.values = make([]float32, 0, d.overview.maxRows*len(columns))
	for _, j := range h.Robot.Joints {
		d.joints = append(d.joints, jointSummary{Joint: j})
	}
	return d
}

// skip takes a tick from before the page's range, so that what was already so does not seem to begin with the page.
func (d *digest) skip(t *record.Tick) {
	d.sampler.countLinkErrors(t)
	d.tracker.runUp(t)
	d.last, d.wasDown = *t.Out, t.Truth.Down
}

func (d *digest) observe(t *record.Tick) {
	row := d.sampler.sample(t)
	d.slot = max(d.slot, d.slotOf(t.Elapsed))
	if d.stats.Ticks == 0 {
		d.overview.first = d.slot
	}
	d.overview.add(d.slot, row)
	d.remember(t, row)
	d.stats.Observe(&t.Tick)
	d.sum(t)
	d.tracker.add(t, d.sampler.velocity)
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
	d.noteEvents(t)
	d.last, d.wasDown = *t.Out, t.Truth.Down
}

func (d *digest) slotOf(elapsed time.Duration) int64 { return int64(elapsed / d.header.Period) }

func (d *digest) timeOf(slot int64) time.Duration { return time.Duration(slot) * d.header.Period }

func (d *digest) sum(t *record.Tick) {
	st, out := &t.In.State, t.Out
	d.latencies[0].add(t.WakeLate)
	if out.Inferred {
		d.latencies[1].add(t.Step)
	}
	if t.In.Link == control.LinkOK {
		d.latencies[2].add(t.Delay)
	}
	walking := out.Mode == control.ModePolicy
	for i := range d.joints {
		j := &d.joints[i]
		j.RangeClamps += int64(out.RangeClamped >> i & 1)
		j.TorqueClamps += int64(out.TorqueClamped >> i & 1)
		j.PeakTorque = highest.apply(j.PeakTorque, fmath.Abs(d.sampler.torque[i]))
		byAngle := (out.SpeedTargets|out.TorqueTargets)>>i&1 == 0
		if walking && out.Inferred && byAngle {
			lag := float64(out.Command.Position[i] - st.Position[i])
			j.squares += lag * lag
			j.tracked++
		}
	}
	d.badActions.addIf(t, out.Rules&control.RuleBadAction != 0)
	d.noState.addIf(t, lacksState(t))
	d.linkErrors.add(t, d.sampler.newLinkErrors)
	d.missed.add(t, int64(t.Missed))
	d.rangeClamps.addIf(t, walking && out.Rules&control.RuleRange != 0)
	d.torqueClamps.addIf(t, walking && out.Rules&control.RuleTorque != 0)
	d.commandClamps.addIf(t, walking && out.Rules&control.RuleVelocityClamp != 0)
	if d.sensedFall == nil && t.In.Link == control.LinkOK && d.seemsDown(t) {
		d.sensedFall = new(t.Elapsed)
	}
}

// seemsDown is the simulator's test of a fall, made on the readings.
func (d *digest) seemsDown(t *record.Tick) bool {
	const (
		fallTilt = 1     // rad
		touching = 0.005 // m between the belly and the level of the lowest foot
	)
	up := geom.Q(t.In.State.Quaternion).Mat().Z
	if up.Z < math.Cos(fallTilt) {
		return true
	}
	if t.Out.Mode != control.ModePolicy || len(d.header.Robot.Bodies) == 0 {
		return false
	}
	return slices.ContainsFunc(d.header.Robot.Bodies[0].Hull, func(s hal.Sphere) bool {
		return float64(d.sampler.height)+up.Dot(geom.V(s.Center))-s.Radius < touching
	})
}

func (d *digest) noteEvents(t *record.Tick) {
	out := t.Out
	if t.Lost > 0 {
		d.event(t, "warning", "the log lacks "+counted(t.Lost, "tick")+" before this")
	}
	if t.Truth.Down && !d.wasDown {
		d.event(t, "fall", "the simulated robot tipped over, or its body touched the ground")
		if d.fell == nil {
			d.fell = new(t.Elapsed)
		}
	}
	if out.Warning.Code != control.FaultNone {
		d.event(t, "warning", explain(out.Warning))
		d.noteWarning(t)
	}
	changed := out.Mode != d.last.Mode || out.Policy != d.last.Policy
	switch {
	case out.Fault.Code != control.FaultNone && out.Fault.Code != d.last.Fault.Code:
		d.event(t, out.Mode.String(), explain(out.Fault))
		d.faults++
		in := d.addIncident(t, out.Fault)
		if d.fault == nil {
			d.fault = in
		}
	case changed && out.Mode == control.ModePolicy:
		d.refusal = nil
		d.event(t, out.Mode.String(), shorten(d.header.Policies[out.Policy].Spec.Name))
	case changed:
		d.event(t, out.Mode.String(), "")
	}
}

func (d *digest) noteWarning(t *record.Tick) {
	w := t.Out.Warning
	switch {
	case t.Out.Rules&control.RuleSitDown != 0:
		in := d.addIncident(t, w)
		in.SatDown = true
		if d.satDown == nil {
			d.satDown = in
		}
	case w.Code == control.FaultOutlier:
		if d.outlier == nil {
			d.outlier = &warning{w, t.Elapsed}
		}
	case w.Code != control.FaultOverspeed && t.Out.Rules&control.RuleBadAction == 0:
		d.refusal = &warning{w, t.Elapsed}
	}
}

func explain(f control.Fault) string { return shorten(f.Code.String() + ": " + f.Message()) }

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

// Tracking is the root mean square of target minus position, or a dash for a joint that never followed an angle.
func (j jointSummary) Tracking() string {
	if j.tracked == 0 {
		return "–"
	}
	return fmt.Sprintf("%.3f", math.Sqrt(j.squares/float64(j.tracked)))
}
