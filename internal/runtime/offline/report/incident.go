package report

import (
	"fmt"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/record"
)

// incident is a fault, or a warning that made the robot sit down.
type incident struct {
	Number                int64
	Code, Message, Advice string
	SatDown               bool
	At                    jump
	Before                []moment
	clip                  *series
	slot                  int64
}

// moment is a tick, kept in case an incident follows.
type moment struct {
	row  []float32
	slot int64

	Index                 int64
	Elapsed, Delay        time.Duration
	Mode                  control.Mode
	Link                  control.Link
	Rules                 control.Rules
	Missed                int
	Roll, Pitch           float32
	Action, Speed, Torque peak
	Inferred              bool
}

// peak is the value furthest from zero of any joint's, or the first NaN.
type peak struct {
	value float32
	index int
	Joint string
}

func (p peak) String() string { return fmt.Sprintf("%.3g", p.value) }

func (d *digest) peakOf(values []float32) (p peak) {
	for i, v := range values {
		if !isNaN(p.value) && !(fmath.Abs(v) <= fmath.Abs(p.value)) {
			p.value, p.index = v, i
		}
	}
	p.Joint = shorten(d.joints[p.index].Name)
	return p
}

func (d *digest) remember(t *record.Tick, row []float32) {
	n, s := len(d.joints), d.sampler
	m := &d.recent[d.stats.Ticks%clipBefore]
	*m = moment{
		row: append(m.row[:0], row...), slot: d.slot,
		Index: t.Index, Elapsed: t.Elapsed, Delay: t.Delay, Missed: t.Missed,
		Mode: t.Out.Mode, Link: t.In.Link, Rules: t.Out.Rules, Inferred: t.Out.Inferred, Roll: s.roll, Pitch: s.pitch,
		Action: d.peakOf(s.action[:n]), Speed: d.peakOf(t.In.State.Velocity[:n]), Torque: d.peakOf(s.torque[:n]),
	}
}

func (d *digest) addIncident(t *record.Tick, f control.Fault) *incident {
	d.incidentCount++
	in := &incident{
		Number: d.incidentCount, Code: f.Code.String(), Message: shorten(f.Message()), Advice: guideTo(f.Code).advice,
		slot: d.slot,
	}
	in.clip = newSeries(d.sampler.columns, max(d.slot-clipBefore+1, d.overview.first), clipBefore+clipAfter)
	for i := max(d.stats.Ticks-clipBefore, 0); i < d.stats.Ticks; i++ {
		m := d.recent[i%clipBefore]
		if m.slot >= in.clip.first {
			in.clip.add(m.slot, m.row)
		}
		m.row = nil
		if i >= d.stats.Ticks-tableTicks {
			in.Before = append(in.Before, m)
		}
	}
	in.At = jump{t.Elapsed, d.signalsOf(f, in.Before[len(in.Before)-1].Action.index)}
	d.incidents = keepEnds(d.incidents, in, maxIncidents)
	return in
}
