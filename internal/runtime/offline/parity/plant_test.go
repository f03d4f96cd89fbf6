package parity

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/yamlfile"
)

// testPolicy has every term that a trace can feed, 40 values to a frame.
func testPolicy(history string, frames int, edit ...string) *policy.Policy {
	text := fmt.Sprintf(`format: 1
rate_hz: 50
joints: [a, B, c, d]
default_pose: [0.1, 0.8, -1.5, -0.1]
gains: {kp: 20, kd: 1}
commands: [{name: vx}, {name: vy}, {name: yaw_rate}]
observations:
  obs:
    terms:
      - {term: linear_velocity, scale: 2}
      - {term: angular_velocity, scale: 0.25}
      - {term: gravity}
      - {term: command, scale: [2, 2, 0.25]}
      - {term: joint_position}
      - {term: joint_velocity, scale: 0.05}
      - {term: last_action}
      - {term: phase, period_s: 0.7}
      - {term: gait_clock, commands: [vx, vy, yaw_rate, vy, vx]}
      - {term: quaternion, order: wxyz}
      - {term: acceleration, scale: 0.1}
      - {term: constant, values: [0.3, -2, 5]}
    history: {frames: %d, %s}
networks: [{name: n, file: n.onnx, inputs: {obs: obs}}]
action: {from: n.actions, scale: [0.125, 0.25, 0.25, 0.5]}`, frames, history)
	root := must.Get(yamlfile.Parse("policy.yaml", []byte(strings.NewReplacer(edit...).Replace(text))))
	return must.Get(config.BuildPolicy(root, "test", onnxtest.Dense(40*frames, 16, 4).FS("n.onnx")))
}

// wander is a trace of states alone.
func wander(rng *rand.Rand, ticks int) *Trace {
	tr := &Trace{name: "states", ticks: ticks, columns: map[string][]float32{}}
	const columns = "quat_w quat_x quat_y quat_z gyro_x gyro_y gyro_z lin_vel_x lin_vel_y lin_vel_z " +
		"accel_x accel_y accel_z cmd_0 cmd_1 cmd_2 q_a q_b q_c q_d dq_a dq_b dq_c dq_d"
	for _, name := range strings.Fields(columns) {
		v := 0.3 + 0.4*rng.Float32()
		for range ticks {
			v += 0.04 * (rng.Float32() - 0.5)
			tr.columns[name] = append(tr.columns[name], v)
		}
	}
	quat := must.Get(tr.group("quat_", []string{"w", "x", "y", "z"}))
	for tick := range ticks {
		var q [4]float32
		quat.get(tick, q[:])
		norm := float32(math.Sqrt(float64(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])))
		quat.set(tick, []float32{q[0] / norm, q[1] / norm, q[2] / norm, q[3] / norm})
	}
	return tr
}

// mistake changes one term, the action or the targets. It is given their correct values so far, the newest last.
type mistake struct {
	term     string
	change   func(past [][]float32) []float32
	readings func(*policy.Readings)
}

// train adds to the states what a training side with that mistake would compute.
func train(p *policy.Policy, states *Trace, m mistake) *Trace {
	spec, layout := p.Spec(), p.Layout()
	g := must.Get(states.groups(&spec))
	tr := &Trace{name: "trace", ticks: states.ticks, columns: map[string][]float32{}}
	for name, column := range states.columns {
		if prefix, _, _ := strings.Cut(name, "_"); prefix != "obs" && prefix != "action" && prefix != "target" {
			tr.columns[name] = column
		}
	}
	record := func(prefix string, values []float32, names []string) {
		for i, v := range values {
			name := fmt.Sprint(prefix, i)
			if names != nil {
				name = prefix + strings.ToLower(names[i])
			}
			tr.columns[name] = append(tr.columns[name], v)
		}
	}
	var correct, wrong [][]float32
	spoil := func(term string, values []float32) {
		if term == m.term && m.change != nil {
			correct = append(correct, slices.Clone(values))
			copy(values, m.change(correct))
		}
	}
	pipe, misled, r := p.NewPipeline(), p.NewPipeline(), p.NewReadings()
	for tick := range states.ticks {
		g.read(tick, r)
		pipe.Observe(r)
		obs := pipe.Observation()
		for _, now := range newest(layout, 0) {
			if kind := string(spec.Observations[0].Terms[now.Term].Kind); kind == m.term {
				values := obs[now.Start:][:now.Len]
				if m.readings != nil {
					m.readings(r)
					misled.Observe(r)
					copy(values, misled.Observation()[now.Start:])
				}
				spoil(kind, values)
				wrong = append(wrong, slices.Clone(values))
				for _, s := range layout {
					if s.Term == now.Term && (s.Age <= tick || spec.Observations[0].History.FillFirst) {
						copy(obs[s.Start:], wrong[max(tick-s.Age, 0)])
					}
				}
			}
		}
		record("obs_", obs, nil)
		pipe.Infer()
		spoil("action", pipe.Action())
		record("action_", pipe.Action(), nil)
		pipe.Commit(1)
		targets := slices.Clone(pipe.Targets())
		spoil("target", targets)
		record("target_", targets, spec.Joints)
	}
	return tr
}

// mistakes are one of each kind that applies to a term of n values.
func mistakes(rng *rand.Rand, p *policy.Policy, term string, n int) map[string]mistake {
	i, j := rng.IntN(n), rng.IntN(n-1)
	if j >= i {
		j++
	}
	only := rng.IntN(2) == 0
	factor := []float32{0.5, 2, 4, 0.1}[rng.IntN(4)]
	shift := 0.05 + rng.Float32()
	lag := 1 + rng.IntN(3)
	each := func(f func(v float32) float32) mistake {
		return mistake{term: term, change: func(past [][]float32) []float32 {
			values := slices.Clone(past[len(past)-1])
			for k, v := range values {
				var centre float32
				if term == "target" {
					centre = p.Spec().DefaultPose[k]
				}
				if !only || k == i {
					values[k] = centre + f(v-centre)
				}
			}
			return values
		}}
	}
	all := map[string]mistake{
		kindScale:  each(func(v float32) float32 { return v * factor }),
		kindSign:   each(func(v float32) float32 { return -v }),
		kindOffset: each(func(v float32) float32 { return v + shift }),
		kindOrder: {term: term, change: func(past [][]float32) []float32 {
			values := slices.Clone(past[len(past)-1])
			values[i], values[j] = values[j], values[i]
			return values
		}},
		kindLag: {term: term, change: func(past [][]float32) []float32 { return past[max(len(past)-1-lag, 0)] }},
	}
	if term == "gravity" || term == "quaternion" {
		all[kindQuaternion] = mistake{term: term, readings: func(r *policy.Readings) {
			q := r.Quaternion
			misread := [][4]float32{{q[1], q[2], q[3], q[0]}, {q[3], q[0], q[1], q[2]}, {q[0], -q[1], -q[2], -q[3]}}
			r.Quaternion = misread[lag-1]
		}}
	}
	return all
}

func firstCause(r *Result) string {
	switch {
	case r.Match:
		return "match"
	case r.Causes[0].Term == nil:
		return r.Causes[0].Kind
	}
	return r.Causes[0].Kind + " " + *r.Causes[0].Term
}

// plantAll returns how many mistakes changed the data.
func plantAll(t *testing.T, rng *rand.Rand, p *policy.Policy, states *Trace) (planted int) {
	t.Helper()
	spec, clean := p.Spec(), train(p, states, mistake{})
	widths := map[string]int{"action": len(spec.Joints), "target": len(spec.Joints)}
	terms := []string{"action", "target"}
	for _, term := range spec.Observations[0].Terms {
		terms, widths[string(term.Kind)] = append(terms, string(term.Kind)), len(spec.Elements(&term))
	}
	for _, term := range terms {
		for kind, m := range mistakes(rng, p, term, widths[term]) {
			trace, changed := train(p, states, m), false
			for name, column := range trace.columns {
				changed = changed || !tolerance(Tolerance).equal(column, clean.columns[name])
			}
			if !changed {
				continue
			}
			planted++
			result := must.Get(Check(p, trace, Tolerance))
			// A column that never moves cannot tell a scale from an offset.
			still := term == "constant" || term == "command" && !tolerance(Tolerance).varies(states.columns["cmd_0"])
			twin := kind == kindOffset && still
			got := firstCause(result)
			if got != kind+" "+term && (!twin || got != "scale "+term) || len(result.Causes) != 1 {
				t.Errorf("planted %s in %s, and got %+v", kind, term, result.Causes)
			}
		}
	}
	return planted
}

var stackings = []string{
	"layout: by_frame, order: oldest_first, fill: zeros", "layout: by_frame, order: newest_first, fill: zeros",
	"layout: by_term, order: oldest_first, fill: first", "layout: by_term, order: newest_first, fill: zeros",
	"layout: by_frame, order: oldest_first, fill: first",
}

func TestEveryPlantedMistakeIsFound(t *testing.T) {
	for seed := range uint64(15) {
		rng := rand.New(rand.NewPCG(seed, 0))
		if n := plantAll(t, rng, testPolicy(stackings[seed%5], 1+int(seed%3)), wander(rng, 30)); n < 68 {
			t.Errorf("seed %d: only %d mistakes changed the data", seed, n)
		}
	}
}

func TestEveryOtherHistoryIsNamed(t *testing.T) {
	states := wander(rand.New(rand.NewPCG(1, 1)), 30)
	for _, trained := range stackings {
		trace := train(testPolicy(trained, 3), states, mistake{})
		for _, configured := range stackings {
			r := must.Get(Check(testPolicy(configured, 3), trace, Tolerance))
			named := len(r.Causes) == 1 && firstCause(r) == "history" &&
				strings.Contains(r.Causes[0].Message, "used `"+trained)
			if r.Match != (trained == configured) || !r.Match && !named {
				t.Errorf("%s against %s: %+v", trained, configured, r.Causes)
			}
		}
	}
}

func TestOneTermsHistoryIsNamed(t *testing.T) {
	p := testPolicy(stackings[2], 2)
	for _, now := range newest(p.Layout(), 0) {
		trace := train(p, wander(rand.New(rand.NewPCG(5, 5)), 30), mistake{})
		term := p.Spec().Observations[0].Terms[now.Term].Kind
		for i := now.Start; i < now.Start+now.Len; i++ {
			a, b := fmt.Sprint("obs_", i), fmt.Sprint("obs_", i-now.Len)
			trace.columns[a], trace.columns[b] = trace.columns[b], trace.columns[a]
		}
		got := firstCause(must.Get(Check(p, trace, Tolerance)))
		if got != "history "+string(term) && term != policy.Constant {
			t.Errorf("%s newest first: got %s", term, got)
		}
	}
}

func TestMessagesGiveTheFix(t *testing.T) {
	states := wander(rand.New(rand.NewPCG(2, 2)), 30)
	p := testPolicy("", 1)
	for _, c := range []struct{ from, to, cause, says string }{
		{"scale: 0.05", "scale: 0.1",
			"scale joint_velocity", "joint_velocity: training used scale 0.1, policy.yaml has 0.05"},
		{"[2, 2, 0.25]", "[2, 2, 1]", "scale command", "scale 1, policy.yaml has 0.25, for yaw_rate"},
		{"term: joint_position", "term: joint_position, joints: [c, a, B, d]",
			"order joint_position", "training's order is [c, a, B, d]"},
		{"term: joint_position", "term: joint_position, absolute: true",
			"offset joint_position", "[0.1, 0.8, -1.5, -0.1]"},
		{"term: last_action", "term: last_action, delay: 1", "lag last_action", "add 1 to the term's `delay`"},
		{"period_s: 0.7", "period_s: 0.7, start_tick: 2", "lag phase", "add 2 to the term's `start_tick`"},
		{"period_s: 0.7", "period_s: 0.5", "unknown phase", "no one convention"},
		{"term: linear_velocity", "term: linear_velocity, clip: 1", "unknown linear_velocity", "clipped"},
		{"{term: angular_velocity, scale: 0.25}\n      - {term: gravity}",
			"{term: gravity}\n      - {term: angular_velocity, scale: 0.25}",
			"order angular_velocity", "at index 6 of a frame, policy.yaml at 3"},
		{"n.actions, scale: [0.125,", "n.actions, scale: [0.25,",
			"scale target", "scale 0.25, policy.yaml has 0.125, for a"},
		{"n.actions,", "n.actions, joints: [B, c, a, d],", "order target", "drives [B, c, a, d]"},
		{"n.actions,", "n.actions, smoothing: 0.3,", "lag target", "`action.smoothing` to 0.3"},
	} {
		r := must.Get(Check(p, train(testPolicy("", 1, c.from, c.to), states, mistake{}), Tolerance))
		if firstCause(r) != c.cause || !strings.Contains(r.Causes[0].Message, c.says) {
			t.Errorf("with %q: got %s: %+v", c.to, firstCause(r), r.Causes)
		}
	}

	random := func(past [][]float32) []float32 { return onnxtest.Random(uint64(len(past)), 4, 1) }
	other := train(p, states, mistake{term: "action", change: random})
	if r := must.Get(Check(p, other, Tolerance)); firstCause(r) != "network action" || len(r.Causes) != 1 {
		t.Errorf("another network: %+v", r.Causes)
	}
	if r := must.Get(Check(p, train(testPolicy("", 3), states, mistake{}), Tolerance)); firstCause(r) != "history" {
		t.Errorf("a longer history: %+v", r.Causes)
	}
}

func TestOneMistakeDoesNotHideAnother(t *testing.T) {
	trained := testPolicy(stackings[2], 2, "scale: 0.05", "scale: 1", "scale: [0.125,", "scale: [1,")
	trace := train(trained, wander(rand.New(rand.NewPCG(3, 3)), 30), mistake{})
	r := must.Get(Check(testPolicy(stackings[0], 2), trace, Tolerance))
	var got []string
	for i := range r.Causes {
		got = append(got, firstCause(&Result{Causes: r.Causes[i:]}))
	}
	if want := []string{"history", "scale joint_velocity", "scale target"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAnyGroupsMayBeAbsent(t *testing.T) {
	p := testPolicy(stackings[2], 2)
	prefixes := []string{"quat_", "cmd_", "q_", "obs_", "action_", "target_"}
	for drop := range 1 << len(prefixes) {
		trace := train(p, wander(rand.New(rand.NewPCG(4, 4)), 10), mistake{})
		for i, prefix := range prefixes {
			for _, name := range trace.starting(prefix) {
				if drop&(1<<i) != 0 {
					delete(trace.columns, name)
				}
			}
		}
		obs, action, target, state := drop&8 == 0, drop&16 == 0, drop&32 == 0, drop&7 == 0
		r, err := Check(p, trace, Tolerance)
		enough := obs || action && target || state && (action || target)
		if enough != (err == nil) || err == nil && !r.Match {
			t.Errorf("without %06b: %v, %+v", drop, err, r)
		}
	}
}
