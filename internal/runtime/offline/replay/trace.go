package replay

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/offline/parity"
	"github.com/trotrt/trot/internal/runtime/record"
)

// Trace describes an exported trace.
type Trace struct {
	Rows int64
	// Stretches counts the times that the log enters a policy.
	Stretches int
}

// WriteTrace writes one stretch of policy mode, counted from 1, as a trace CSV.
//
// A trace is a policy as training runs it: from a reset, with no fade-in and no skipped tick. The
// logged observations are not that, so only the states and the commands are the log's, and the
// observations, actions and targets are computed from them afresh.
func WriteTrace(w io.Writer, log *record.Log, stretch int) (Trace, error) {
	cfg, err := log.Config()
	if err != nil {
		return Trace{}, err
	}
	controller, err := control.New(cfg)
	if err != nil {
		return Trace{}, err
	}

	var trace Trace
	var rows *tracer
	out := csv.NewWriter(w)
	inside, active := false, 0 // whether the log is within a stretch, and of which policy
	err = log.Each(func(t *record.Tick) error {
		if !t.Out.Inferred {
			inside = inside && t.Out.Rules&control.RuleBadState != 0
			return nil
		}
		if !inside || t.Out.Policy != active {
			inside, active = true, t.Out.Policy
			trace.Stretches++
			if trace.Stretches == stretch {
				rows = newTracer(cfg, active, controller.Externals())
				_ = out.Write(rows.header()) // out.Error reports a failure
			}
		}
		if trace.Stretches == stretch && t.Out.Rules&control.RuleBadAction == 0 && rows.step(t) {
			trace.Rows++
			return out.Write(rows.row(time.Duration(trace.Rows-1) * log.Period))
		}
		return nil
	})
	out.Flush()
	if err == nil && trace.Rows == 0 {
		err = fmt.Errorf("there is no stretch %d of policy mode with a good tick to export; "+
			"the log enters a policy %d time(s)", stretch, trace.Stretches)
	}
	if err != nil {
		return trace, err
	}
	return trace, out.Error()
}

// tracer runs a policy on logged states, and makes a row of each tick.
type tracer struct {
	spec              policy.Spec
	pipeline          *policy.Pipeline
	readings          *policy.Readings
	joints, externals []int // the log's index of each of the policy's
	externalNames     []string
	slots             []policy.Slot
	feet              []string
	cells             []string
	order             []int // of the obs columns
	obs               []float32
}

func newTracer(cfg control.Config, index int, externals []policy.External) *tracer {
	p := cfg.Policies[index]
	x := &tracer{
		spec:     p.Spec(),
		pipeline: p.NewPipeline(),
		readings: p.NewReadings(),
		slots:    p.Layout(),
		feet:     p.Feet(),
		order:    parity.InputOrder(p),
	}
	x.obs = make([]float32, len(x.order))
	for _, name := range x.spec.Joints {
		x.joints = append(x.joints, slices.Index(cfg.Robot.JointNames(), name))
	}
	for _, e := range p.Externals() {
		x.externalNames = append(x.externalNames, e.Name)
		sameName := func(logged policy.External) bool { return logged.Name == e.Name }
		x.externals = append(x.externals, slices.IndexFunc(externals, sameName))
	}
	return x
}

func (x *tracer) header() []string {
	names := []string{
		"t", "quat_w", "quat_x", "quat_y", "quat_z",
		"gyro_x", "gyro_y", "gyro_z", "lin_vel_x", "lin_vel_y", "lin_vel_z",
	}
	numbered := func(prefix string, values []float32) {
		for i := range values {
			names = append(names, prefix+strconv.Itoa(i))
		}
	}
	byJoint := func(prefix string) {
		for _, joint := range x.spec.Joints {
			names = append(names, prefix+joint)
		}
	}
	numbered("cmd_", x.readings.Commands)
	byJoint("q_")
	byJoint("dq_")
	numbered("obs_", x.pipeline.Observation())
	numbered("action_", x.pipeline.Action())
	byJoint("target_")
	for i, name := range x.externalNames {
		numbered(parity.ExternalPrefix(name), x.readings.External[i])
	}
	return names
}

func (x *tracer) row(t time.Duration) []string {
	r, p := x.readings, x.pipeline
	for i, at := range x.order {
		x.obs[i] = p.Observation()[at]
	}
	x.cells = append(x.cells[:0], strconv.FormatFloat(t.Seconds(), 'f', -1, 64))
	groups := [][]float32{
		r.Quaternion[:], r.Gyro[:], r.LinearVelocity[:], r.Commands, r.Position, r.Velocity, x.obs, p.Action(),
		p.Targets(),
	}
	for _, values := range append(groups, r.External...) {
		for _, v := range values {
			x.cells = append(x.cells, strconv.FormatFloat(float64(v), 'g', -1, 32))
		}
	}
	return x.cells
}

// step runs the pipeline on a tick's state, and reports whether all came out finite.
func (x *tracer) step(t *record.Tick) bool {
	st, r := &t.In.State, x.readings
	for k, i := range x.joints {
		r.Position[k], r.Velocity[k] = st.Position[i], st.Velocity[i]
	}
	var square float64
	for _, v := range st.Quaternion {
		square += float64(v) * float64(v)
	}
	for i, v := range st.Quaternion {
		r.Quaternion[i] = float32(float64(v) / math.Sqrt(square))
	}
	r.Gyro = st.Gyro
	r.Acceleration = st.Acceleration
	r.LinearVelocity = t.Out.Estimate
	copy(r.Commands, t.Out.Commands)
	for k, i := range x.externals {
		if i < len(t.In.External) {
			copy(r.External[k], t.In.External[i].Values)
		}
	}
	x.readContacts(t.Out.Observation)

	x.pipeline.Observe(r)
	x.pipeline.Infer()
	if !x.pipeline.Finite() {
		return false
	}
	x.pipeline.Commit(1)
	return true
}

// readContacts takes the feet's contacts from the logged observation,
// since the log holds an estimated force in no other form.
func (x *tracer) readContacts(observation []float32) {
	for _, s := range x.slots {
		term := &x.spec.Observations[s.Observation].Terms[s.Term]
		if term.Kind != policy.FootContact || s.Age != 0 || s.Start+s.Len > len(observation) {
			continue
		}
		for i, foot := range term.Of {
			touching := observation[s.Start+i]/pick(term.Scale, i, 1)-pick(term.Offset, i, 0) > 0.5
			force := &x.readings.FootForce[slices.Index(x.feet, foot)]
			*force = -math.MaxFloat32
			if touching {
				*force = math.MaxFloat32
			}
		}
	}
}

// pick reads a list that has no value, one for all, or one for each.
func pick(values []float32, i int, otherwise float32) float32 {
	if len(values) == 0 {
		return otherwise
	}
	return values[i%len(values)]
}
