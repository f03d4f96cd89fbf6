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
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
)

// sampler turns each tick into a row. Its first row names the columns.
type sampler struct {
	joints    int
	kinds     []jointKind
	actions   [][]int // for each policy, the joint of each of its actions
	externals int
	period    time.Duration
	hasTruth  bool
	tile      *terrain.Tile // nil with no terrain
	gauge     *stance.Gauge // nil with no feet
	columns   []column
	named     bool
	row       []float32

	// source is how the controller knows the linear velocity: "estimated" or "measured".
	source     string
	linkErrors uint32
	place      geom.Vec // by dead reckoning, for the ground to move under the skeleton

	// Of the last tick, and NaN where it had no state.
	torque              [hal.MaxJoints]float32
	roll, pitch, height float32
	velocity            [3]float32 // the true one if the log has that
	// Of the last tick.
	action        [hal.MaxJoints]float32
	newLinkErrors int64
}

func newSampler(h *record.Header) *sampler {
	s := &sampler{
		joints: len(h.Robot.Joints), kinds: kindsOf(h), externals: len(externalsOf(h)), period: h.Period,
		hasTruth: h.HasTruth, tile: tileOf(h), source: "estimated",
	}
	if len(h.Robot.Feet) > 0 {
		s.gauge = stance.NewGauge(&h.Robot)
	}
	names := h.Robot.JointNames()
	for _, p := range h.Policies {
		var joints []int
		for _, name := range p.Spec.ActionJoints() {
			joints = append(joints, slices.Index(names, name))
		}
		s.actions = append(s.actions, joints)
	}
	s.sample(&record.Tick{Tick: loop.Tick{In: new(control.Input), Out: new(control.Output)}})
	s.named = true
	return s
}

// none is the index of a column that has no siblings.
const none = -1

func (s *sampler) put(name string, index int, f fold, v float32) {
	s.row = append(s.row, v)
	if s.named {
		return
	}
	if index != none {
		name += strconv.Itoa(index)
	}
	twin := slices.ContainsFunc(s.columns, func(c column) bool { return c.name == name })
	s.columns = append(s.columns, column{name, f, twin})
}

// band puts a value whose lowest and highest are both kept when rows merge.
func (s *sampler) band(name string, index int, v float32) {
	s.put(name, index, lowest, v)
	s.put(name, index, highest, v)
}

func (s *sampler) count(name string, happened bool) {
	s.put(name, none, total, only(happened, 1, 0))
}

// only is v if the condition holds.
func only(condition bool, v, otherwise float32) float32 {
	if condition {
		return v
	}
	return otherwise
}

func lacksState(t *record.Tick) bool {
	return t.In.Link != control.LinkOK || t.Out.Rules&control.RuleBadState != 0
}

func (s *sampler) sample(t *record.Tick) []float32 {
	st, out := &t.In.State, t.Out
	heard := t.In.Link == control.LinkOK
	sensed := func(v float32) float32 { return only(heard && fmath.Finite(v), v, nan) }
	s.row = s.row[:0]
	s.put("mode", none, highest, float32(out.Mode)) // damping is above every mode of a walk, so it is not merged away
	s.sampleVelocity(t, sensed)
	s.sampleJoints(t, sensed)
	s.sampleBody(t, sensed)
	s.sampleExternals(t.In)
	hottest := nan
	for _, temperature := range st.Temperature[:s.joints] {
		hottest = highest.apply(hottest, temperature)
	}
	s.put("temperature", none, highest, only(st.Has&hal.HasTemperature != 0, sensed(hottest), nan))
	s.put("voltage", none, lowest, only(st.Has&hal.HasVoltage != 0, sensed(st.Voltage), nan))
	s.put("delay", none, highest, sensed(float32(t.Delay)/1e6))
	s.count("range_clamp", out.Rules&control.RuleRange != 0)
	s.count("torque_clamp", out.Rules&control.RuleTorque != 0)
	s.count("bad_action", out.Rules&control.RuleBadAction != 0)
	s.count("no_state", lacksState(t))
	s.put("missed", none, total, float32(t.Missed))
	s.countLinkErrors(t)
	s.put("link_errors", none, total, float32(s.newLinkErrors))
	return s.row
}

func (s *sampler) countLinkErrors(t *record.Tick) {
	s.newLinkErrors = 0
	if t.WriteFailed {
		s.newLinkErrors++
	}
	if t.In.Link == control.LinkOK {
		// A port that is opened again counts from zero.
		now := t.In.State.LinkErrors
		s.newLinkErrors += int64(now - min(s.linkErrors, now))
		s.linkErrors = now
	}
}

func (s *sampler) sampleVelocity(t *record.Tick, sensed func(float32) float32) {
	st, out := &t.In.State, t.Out
	measured := st.Has&hal.HasLinearVelocity != 0 && out.Estimate == st.LinearVelocity
	if measured && out.Mode == control.ModePolicy {
		s.source = "measured"
	}
	// An estimate rests on feet that bear the robot. With no estimator, as for a robot with no URDF, it is all zeros.
	onItsFeet := out.Mode == control.ModeStand || out.Mode == control.ModePolicy
	known := measured || onItsFeet && !lacksState(t) && out.Estimate != [3]float32{}
	s.velocity = [3]float32{only(known, out.Estimate[0], nan), only(known, out.Estimate[1], nan), st.Gyro[2]}
	for i := range s.velocity {
		s.velocity[i] = sensed(s.velocity[i])
		s.band("commanded", i, out.Velocity[i])
		s.band("estimated", i, s.velocity[i])
		if s.hasTruth {
			s.velocity[i] = t.Truth.Velocity[i]
			s.band("true", i, s.velocity[i])
		}
	}
}

func (s *sampler) sampleJoints(t *record.Tick, sensed func(float32) float32) {
	st, out, cmd := &t.In.State, t.Out, &t.Out.Command
	s.action = [hal.MaxJoints]float32{}
	var driven uint32
	for k, joint := range s.actions[out.Policy] {
		if out.Inferred && k < len(out.Action) && joint >= 0 {
			s.action[joint] = out.Action[k]
			driven |= 1 << joint
		}
	}
	for i := range s.joints {
		torque := st.Torque[i]
		if st.Has&hal.HasTorque == 0 {
			torque = cmd.Kp[i]*(cmd.Position[i]-st.Position[i]) + cmd.Kd[i]*(cmd.Velocity[i]-st.Velocity[i])
			torque += cmd.Torque[i]
		}
		s.torque[i] = sensed(torque)
		s.sampleTargets(i, t, sensed)
		s.band("speed", i, sensed(st.Velocity[i]))
		s.band("torque", i, s.torque[i])
		s.band("action", i, only(driven>>i&1 != 0 && fmath.Finite(s.action[i]), s.action[i], nan))
		s.put("pose", i, earliest, sensed(s.kinds[i].pose(st.Position[i])))
	}
}

func (s *sampler) sampleBody(t *record.Tick, sensed func(float32) float32) {
	q := t.In.State.Quaternion
	turn := geom.Q(q).Mat()
	up := turn.Z // the world's, in the body frame
	s.roll = sensed(float32(math.Atan2(up.Y, up.Z)))
	s.pitch = sensed(float32(math.Atan2(-up.X, math.Hypot(up.Y, up.Z))))
	s.height = nan
	if s.gauge != nil {
		s.height = sensed(float32(s.gauge.Height(&t.In.State)))
	}
	s.band("roll", none, s.roll)
	s.band("pitch", none, s.pitch)
	s.band("height", none, s.height)
	s.put("tilt", none, highest, sensed(float32(math.Acos(min(max(up.Z, -1), 1)))))
	for i, part := range q {
		s.put("quaternion", i, earliest, sensed(part))
	}
	if s.tile != nil {
		s.samplePlace(t.Place)
		return
	}
	velocity := geom.Vec{X: float64(s.velocity[0]), Y: float64(s.velocity[1])}
	step := turn.Apply(velocity).Scale(s.period.Seconds() * float64(t.Missed+1))
	if t.Out.Inferred && step.Norm() < 1 { // no true step is a metre long, and a NaN fails too
		s.place = s.place.Add(step)
	}
	// The ground's pattern repeats every metre.
	s.put("place", 0, earliest, float32(s.place.X-math.Floor(s.place.X)))
	s.put("place", 1, earliest, float32(s.place.Y-math.Floor(s.place.Y)))
}
