package policy_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/testenv"
)

// remembering has 12 joints, and observes the history of an external term and of its last action.
func remembering(fsys fs.FS, size int, history policy.History, networks ...policy.Network) *policy.Policy {
	spec := policy.Spec{
		RateHz: 50, DefaultPose: make([]float32, 12), Kp: slices.Repeat([]float32{1}, 12), Kd: make([]float32, 12),
		Observations: []policy.Observation{{Name: "obs", History: history, Terms: []policy.Term{
			{Kind: policy.ExternalTerm, External: policy.External{Name: "x", Size: size, MaxAge: time.Second}},
			{Kind: policy.LastAction},
		}}},
		Networks: networks, Action: policy.Action{From: "actor.actions"},
	}
	for i := range 12 {
		spec.Joints = append(spec.Joints, fmt.Sprint("joint", i))
	}
	return must.Get(policy.New(spec, fsys))
}

func TestPrepareKnowsThePastAndChangesNothing(t *testing.T) {
	const frame = 20 + 12
	for name, c := range map[string]struct {
		history    policy.History
		source     policy.Source
		width, old int // the network's input, and how much of its start is known early
	}{
		"oldest first": {policy.History{Frames: 5}, "obs", 5 * frame, 4 * frame},
		"filled":       {policy.History{Frames: 5, FillFirst: true}, "obs", 5 * frame, 4 * frame},
		"by term":      {policy.History{Frames: 5, ByTerm: true}, "obs", 5 * frame, 4 * 20},
		"some ages":    {policy.History{Ages: []int{7, 1, 3, 0}}, "obs", 4 * frame, 3 * frame},
		"a slice":      {policy.History{Frames: 5}, "obs[10:150]", 140, 4*frame - 10},
		"only old":     {policy.History{Frames: 5, NewestFirst: true}, "obs[32:]", 4 * frame, 4 * frame},
		"newest first": {policy.History{Frames: 5, NewestFirst: true}, "obs", 5 * frame, 0},
	} {
		p := remembering(onnxtest.Dense(c.width, 80, 12).FS("m"), 20, c.history,
			policy.Network{Name: "actor", File: "m", Inputs: map[string][]policy.Source{"obs": {c.source}}})
		early, plain, readings := p.NewPipeline(), p.NewPipeline(), p.NewReadings()
		random, fresh := rand.New(rand.NewPCG(1, 1)), true
		for tick := range uint64(200) {
			if early.Prepare() != (c.old > 0) {
				t.Fatalf("%s: Prepare is wrong about having work", name)
			}
			foreseen := slices.Clone(early.Input(0)[:c.old])
			readings.External[0] = onnxtest.Random(tick, 20, 2)
			for _, pipe := range []*policy.Pipeline{early, plain} {
				pipe.Observe(readings)
				pipe.Infer()
			}
			if !slices.Equal(early.Action(), plain.Action()) {
				t.Fatalf("%s, tick %d: the action is %v, want %v", name, tick, early.Action(), plain.Action())
			}
			if !fresh && !slices.Equal(foreseen, plain.Input(0)[:c.old]) {
				t.Fatalf("%s, tick %d: it prepared for other inputs than came", name, tick)
			}
			switch random.IntN(20) {
			case 0:
				early.Reset()
				plain.Reset()
				fresh = true
			case 1: // not committed
			default:
				early.Commit(1)
				plain.Commit(1)
				fresh = false
			}
		}
		allocations := testing.AllocsPerRun(10, func() {
			early.Prepare()
			early.Observe(readings)
			early.Infer()
			early.Commit(1)
		})
		if allocations != 0 {
			t.Errorf("%s: %g allocations", name, allocations)
		}
	}
}

// BenchmarkOldInputsEarly times the two networks of walk-these-ways at 50 Hz, from the readings to the action.
// Ticks with and without Prepare come in random order, and the two without show the noise.
func BenchmarkOldInputsEarly(b *testing.B) {
	folder := os.DirFS(testenv.Shared(b, "policies", "go1-wtw-adaptation"))
	p := remembering(folder, 70-12, policy.History{Frames: 30},
		policy.Network{Name: "adapt", File: "policy.onnx", Inputs: map[string][]policy.Source{"obs": {"obs"}}},
		policy.Network{Name: "actor", File: "body-untrained.onnx",
			Inputs: map[string][]policy.Source{"history_and_latent": {"obs", "adapt.latent"}}})
	pipe, readings, random := p.NewPipeline(), p.NewReadings(), rand.New(rand.NewPCG(1, 1))
	times := map[string][]time.Duration{}
	for b.Loop() {
		for _, i := range random.Perm(3) {
			name := []string{"early", "plain", "again"}[i]
			if name == "early" {
				start := time.Now()
				pipe.Prepare()
				times["prepare"] = append(times["prepare"], time.Since(start))
			}
			readings.External[0] = onnxtest.Random(random.Uint64(), 70-12, 1)
			time.Sleep(p.Period())
			start := time.Now()
			pipe.Observe(readings)
			pipe.Infer()
			times[name] = append(times[name], time.Since(start))
			pipe.Commit(1)
		}
	}
	for name, list := range times {
		slices.Sort(list)
		b.ReportMetric(list[len(list)/2].Seconds()*1e6, name+"-us")
	}
}
