package replay

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

var exchange = flag.String("exchange", "", "a folder in which builds for different CPUs leave logs for each other")

func read(file []byte) *record.Log {
	return must.Get(record.Read(bytes.NewReader(file), int64(len(file))))
}

func troubled(t testing.TB, ticks int) []byte {
	run := rt.NewRun(rt.Recurrent())
	run.Script = rt.Troubles
	return run.Bytes(t, ticks)
}

func expect(t *testing.T, r *Result, match bool, phrases ...string) {
	t.Helper()
	text := fmt.Sprint(r.Verdict(), r.Causes, r.Notes)
	if r.Match != match || slices.ContainsFunc(phrases, func(p string) bool { return !strings.Contains(text, p) }) {
		t.Errorf("want match %v and %q; got %s", match, phrases, text)
	}
}

func TestTroubledRunReplaysExactly(t *testing.T) {
	var faults []string
	var rules control.Rules
	r := must.Get(Run(read(troubled(t, rt.TroubledTicks)), Options{Observe: func(t *record.Tick) {
		rules |= t.Out.Rules
		if t.Out.Fault.Code != control.FaultNone {
			faults = append(faults, t.Out.Fault.Code.String())
		}
	}}))
	expect(t, r, true, "900 ticks", "bit for bit", "3 faults")
	const want = "[non_finite_action tilt motor_error] [bad_action torque_clamp bad_state late velocity_slew]"
	if got := fmt.Sprint(faults, rules.Names()); got != want {
		t.Errorf("the run had %s", got)
	}
}

// CI runs this for each CPU in turn, and then again for the first.
func TestLogsOfOtherCPUs(t *testing.T) {
	if *exchange == "" {
		t.Skip("needs -exchange")
	}
	own := filepath.Join(*exchange, runtime.GOARCH+".mcap")
	if err := os.WriteFile(own, troubled(t, rt.TroubledTicks), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, o := range (&Batch{Paths: must.Get(filepath.Glob(filepath.Join(*exchange, "*.mcap")))}).Run() {
		if o.Err != nil {
			t.Fatal(o.Err)
		}
		expect(t, o.Result, true, "bit for bit")
		t.Logf("%s on %s: %s", filepath.Base(o.Path), runtime.GOARCH, o.Verdict())
	}
}

// The sample stands for users' logs of a recurrent policy and many faults, so it is never recorded again.
func TestSampleLog(t *testing.T) {
	const checksum = "e0e904ad8e09830b7d0ca0d08fe80a88f15725bb73f3984413f698c4b8e0ff15"
	packed := must.Get(os.ReadFile("testdata/format1.mcap.gz"))
	if fmt.Sprintf("%x", sha256.Sum256(packed)) != checksum {
		t.Fatal("the sample was changed; restore it from git, and mend the code instead")
	}
	file := must.Get(io.ReadAll(must.Get(gzip.NewReader(bytes.NewReader(packed)))))
	expect(t, must.Get(Run(read(file), Options{})), true, "175 ticks")
}

// gated is a linear policy with one weight that counts only once the commanded yaw rate is not zero.
func gated(weight float32) *policy.Policy {
	g, weights := onnxtest.New(), onnxtest.Random(3, 47*12, 0.01)
	weights[2*12+4] = weight
	return rt.Policy(g.Output("actions", g.Op("MatMul", g.Input("obs", 1, 47), g.Floats(weights, 47, 12))), nil)
}

func TestOneChangedWeightIsCaughtAtOnce(t *testing.T) {
	// The header takes the models from Control, so the log claims other weights than those that ran.
	run := rt.NewRun(gated(0.5))
	run.Control.Policies = []*policy.Policy{gated(0.500001)}
	file, turning := run.Bytes(t, 400), int64(0)
	r := must.Get(Run(read(file), Options{Observe: func(t *record.Tick) {
		if turning == 0 && t.Out.Velocity[2] != 0 {
			turning = t.Index
		}
	}}))
	expect(t, r, false, fmt.Sprintf("tick %d (", turning), "action[4] (FL_thigh_joint)")
	if c := r.Causes[0]; turning < 250 || c.Kind != "network" || *c.Term != "action" || r.MaxAbsError == 0 {
		t.Errorf("turning from tick %d: %+v", turning, r)
	}
	differing := must.Get(Run(read(file), Options{Policy: gated(0.6)}))
	expect(t, differing, false, fmt.Sprintf("tick %d (", turning), "target.FL_thigh_joint")

	log := read(file)
	log.Numerics++
	expect(t, must.Get(Run(log, Options{})), true, "within 0.0001", "numerics version")
}

type observer func(*loop.Tick)

func (o observer) Observe(t *loop.Tick) { o(t) }

func TestEachFieldIsCompared(t *testing.T) {
	for field, spoil := range map[string]func(*control.Output){
		"estimate.y":           func(o *control.Output) { o.Estimate[1]++ },
		"commands[3] (height)": func(o *control.Output) { o.Commands[3]++ },
		"observation[12] (joint_position FR_calf_": func(o *control.Output) { o.Observation[12] = float32(math.NaN()) },
		"the action's length":                      func(o *control.Output) { o.Action = nil },
		"mode is stand":                            func(o *control.Output) { o.Mode = control.ModeStand },
		"inferred":                                 func(o *control.Output) { o.Inferred = false },
		"fault is":                                 func(o *control.Output) { o.Fault.Code = control.FaultIMU },
		"warning.limit":                            func(o *control.Output) { o.Warning.Limit++ },
		"velocity.vy is -0": func(o *control.Output) {
			o.Velocity[1] = float32(math.Copysign(0, -1))
		},
		"target.RL_calf_joint": func(o *control.Output) { o.Target[11]++ },
		"command.drive":        func(o *control.Output) { o.Command.Drive-- },
		"command.position":     func(o *control.Output) { o.Command.Position[0]++ },
		"command.velocity":     func(o *control.Output) { o.Command.Velocity[0]++ },
		"command.kp":           func(o *control.Output) { o.Command.Kp[0]++ },
		"command.kd":           func(o *control.Output) { o.Command.Kd[0]++ },
		"command.torque":       func(o *control.Output) { o.Command.Torque[0]++ },
		"range_clamped":        func(o *control.Output) { o.RangeClamped++ },
		"torque_clamped":       func(o *control.Output) { o.TorqueClamped++ },
		"rules is [bad_state":  func(o *control.Output) { o.Rules |= control.RuleBadState },
	} {
		run, tick := rt.NewRun(rt.Recurrent()), 0
		run.Loop.Observers = append(run.Loop.Observers, observer(func(t *loop.Tick) {
			tick++
			if tick == 160 {
				spoil(t.Out)
			}
		}))
		r := must.Get(Run(read(run.Bytes(t, 160)), Options{}))
		expect(t, r, false, "1 of 160 ticks differ", "tick 159 (3.18 s): "+field)
	}
}

func TestNoPolicyTickIsNoPass(t *testing.T) {
	file := troubled(t, 100)
	expect(t, must.Get(Run(read(file), Options{})), false, "no tick on which a policy ran")
	expect(t, must.Get(Run(read(file), Options{Policy: rt.Recurrent()})), false, "nothing was compared")
}

func TestDamageIsSkippedAndFails(t *testing.T) {
	file := troubled(t, rt.TroubledTicks)
	file[len(file)/2] ^= 0x10
	r := must.Get(Run(read(file), Options{}))
	expect(t, r, false, "damaged at byte", "resumed from a snapshot")
	if r.Differing != 0 || r.Ticks < 700 {
		t.Errorf("%+v", r)
	}
	var before int64
	count := func(t *record.Tick) {
		if t.Out.Inferred && t.Index < r.Gaps[0].First {
			before++
		}
	}
	if r := must.Get(Run(read(file), Options{Policy: gated(0), Observe: count})); r.Ticks <= before {
		t.Errorf("another policy did not go on after the damage: %+v", r)
	}
}

func TestSwitchedPoliciesReplay(t *testing.T) {
	run := rt.NewRun(gated(0), rt.Recurrent())
	run.Script = func(_ *rt.Run, in *control.Input, walked int) { in.Policy = min(walked/50, 1) }
	file, last := run.Bytes(t, 400), 0
	expect(t, must.Get(Run(read(file), Options{Observe: func(t *record.Tick) { last = len(t.Out.Commands) }})), true)
	trace := must.Get(WriteTrace(io.Discard, read(file), 2))
	if last != 4 || trace.Stretches != 2 || trace.Rows < 50 {
		t.Errorf("the last policy has %d commands; %+v", last, trace)
	}
}

func TestOtherPolicy(t *testing.T) {
	file := troubled(t, rt.TroubledTicks)
	own := must.Get(Run(read(file), Options{}))
	try := func(p *policy.Policy) *Result {
		r := must.Get(Run(read(file), Options{Policy: p, Tolerance: new(0.0)}))
		if r.Ticks != own.PolicyTicks {
			t.Errorf("%d of %d policy ticks were compared", r.Ticks, own.PolicyTicks)
		}
		return r
	}
	same := try(rt.Recurrent())
	expect(t, same, true)
	if same.Other.BadActions != (Counts{4, 4}) || same.Other.Joints[2].TorqueClamps != (Counts{1, 1}) {
		t.Errorf("%+v", same.Other)
	}

	// Other observations, history, commands, joint order and gains.
	other := try(rt.Policy(onnxtest.Dense(3*48, 12), func(s *policy.Spec) {
		s.Commands = append(s.Commands, policy.Command{Name: "sway", Range: policy.Range{0, 1}})
		s.Observations[0].Terms[0].Scale, s.Observations[0].History.Frames, s.Kp[0] = nil, 3, 20
		slices.Reverse(s.Joints)
		slices.Reverse(s.DefaultPose)
	}))
	expect(t, other, false, "target.", `no command "sway"`, "RL_calf_joint has kp 25")
	if j := other.Other.Joints[0]; !(j.RMS > 0 && j.RMS < j.Max && j.Max < 0.5) || len(other.Other.Faults) > 0 {
		t.Errorf("%+v", other.Other)
	}

	// Its faults do not end the comparison.
	expect(t, try(rt.Policy(onnxtest.NaNAbove(2, 0.2, 47, 12), nil)), false, "would fault", "non_finite_action", "trap")

	for want, p := range map[string]*policy.Policy{
		"ticks every 10ms":   rt.Policy(onnxtest.Dense(47, 12), func(s *policy.Spec) { s.RateHz = 100 }),
		`term "Goal (x, y)"`: rt.Recurrent(),
	} {
		log := read(rt.NewRun(gated(0)).Bytes(t, 1))
		if _, err := Run(log, Options{Policy: p}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// BenchmarkReplay reads and replays five minutes of a 50 Hz policy of the usual size, 47-512-256-128-12.
func BenchmarkReplay(b *testing.B) {
	path := rt.NewRun(rt.Policy(onnxtest.Dense(47, 512, 256, 128, 12), nil)).Record(b, 5*60*50)
	var seconds float64
	for b.Loop() {
		o := (&Batch{Paths: []string{path}}).Run()[0]
		if o.Err != nil || !o.Match {
			b.Fatal(o.Err, o.Result)
		}
		seconds += o.Seconds
	}
	b.ReportMetric(seconds/b.Elapsed().Seconds(), "x-real-time")
}
