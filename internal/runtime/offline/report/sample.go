package report

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
)

// sampler turns each tick into a row. Its first row names the columns.
type sampler struct {
	joints    int
	kinds     []jointKind
	externals int
	period    time.Duration
	tile      *terrain.Tile // nil with no terrain
	columns   []column
	named     bool
	row       []float32

	linkErrors uint32
	place      geom.Vec // by dead reckoning, for the ground to move under the skeleton
	// Of the last tick, and NaN where it had no state.
	torque [hal.MaxJoints]float32
	tilt   float32
}

func newSampler(h *record.Header) *sampler {
	s := &sampler{joints: len(h.Robot.Joints), externals: len(externalsOf(h)), period: h.Period, tile: tileOf(h)}
	s.kinds = kindsOf(h)
	s.sample(&record.Tick{Tick: loop.Tick{In: new(control.Input), Out: new(control.Output)}})
	s.named = true
	return s
}

// none is the index of a column that has no siblings.
const none = -1

func (s *sampler) put(name string, index int, f fold, v float32) {
	if s.row = append(s.row, v); !s.named {
		if index != none {
			name += strconv.Itoa(index)
		}
		s.columns = append(s.columns, column{name, f, slices.ContainsFunc(s.columns, func(c column) bool { return c.name == name })})
	}
}

func (s *sampler) band(name string, index int, v float32) {
	s.put(name, index, lowest, v)
	s.put(name, index, highest, v)
}

func (s *sampler) count(name string, happened bool) {
	s.put(name, none, total, only(happened, 1, 0))
}

func only(condition bool, v, otherwise float32) float32 {
	if condition {
		return v
	}
	return otherwise
}

func (s *sampler) sample(t *record.Tick) []float32 {
	st, out, cmd, heard := &t.In.State, t.Out, &t.Out.Command, t.In.Link == control.LinkOK
	sensed := func(v float32) float32 { return only(heard && fmath.Finite(v), v, nan) }
	s.row = s.row[:0]
	s.put("mode", none, highest, float32(out.Mode)) // damping is the highest, so no fault is merged away
	for i, v := range [3]float32{out.Estimate[0], out.Estimate[1], st.Gyro[2]} {
		s.band("commanded", i, out.Velocity[i])
		s.band("estimated", i, sensed(v))
	}
	hottest := nan
	for i := range s.joints {
		torque := st.Torque[i]
		if st.Has&hal.HasTorque == 0 {
			torque = cmd.Kp[i]*(cmd.Position[i]-st.Position[i]) + cmd.Kd[i]*(cmd.Velocity[i]-st.Velocity[i])
			torque += cmd.Torque[i]
		}
		s.torque[i], hottest = sensed(torque), highest.apply(hottest, st.Temperature[i])
		s.sampleTargets(i, t, sensed)
		s.band("torque", i, s.torque[i])
		s.put("pose", i, earliest, sensed(s.kinds[i].pose(st.Position[i])))
	}
	s.sampleBody(t, sensed)
	s.sampleExternals(t.In)
	s.put("temperature", none, highest, only(st.Has&hal.HasTemperature != 0, sensed(hottest), nan))
	s.put("voltage", none, lowest, only(st.Has&hal.HasVoltage != 0, sensed(st.Voltage), nan))
	s.put("delay", none, highest, sensed(float32(t.Delay)/1e6))
	s.count("range_clamp", out.Rules&control.RuleRange != 0)
	s.count("torque_clamp", out.Rules&control.RuleTorque != 0)
	s.count("bad_action", out.Rules&control.RuleBadAction != 0)
	s.count("no_state", !heard || out.Rules&control.RuleBadState != 0)
	s.put("missed", none, total, float32(t.Missed))
	fresh := only(t.WriteFailed, 1, 0)
	if heard {
		fresh, s.linkErrors = fresh+float32(st.LinkErrors-min(s.linkErrors, st.LinkErrors)), st.LinkErrors
	}
	s.put("link_errors", none, total, fresh)
	return s.row
}

func (s *sampler) sampleBody(t *record.Tick, sensed func(float32) float32) {
	q, v := t.In.State.Quaternion, t.Out.Estimate
	turn := geom.Q(q).Mat()
	s.tilt = sensed(float32(math.Acos(min(max(turn.Z.Z, -1), 1))))
	s.put("tilt", none, highest, s.tilt)
	for i, part := range q {
		s.put("quaternion", i, earliest, sensed(part))
	}
	if s.tile != nil {
		s.samplePlace(t.Place)
		return
	}
	step := turn.Apply(geom.Vec{X: float64(v[0]), Y: float64(v[1])}).Scale(s.period.Seconds() * float64(t.Missed+1))
	if t.Out.Inferred && step.Norm() < 1 {
		s.place = s.place.Add(step)
	}
	// The ground's pattern repeats every metre.
	s.put("place", 0, earliest, float32(s.place.X-math.Floor(s.place.X)))
	s.put("place", 1, earliest, float32(s.place.Y-math.Floor(s.place.Y)))
}
