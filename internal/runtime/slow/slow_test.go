package slow_test

import (
	"bytes"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
	"github.com/trotrt/trot/internal/runtime/slow"
)

const latents = 32

// encoder has the outline of a parkour policy's: convolutions, a wide dense layer, and a memory.
func encoder(image policy.Image, channels, convolutions int) *onnxtest.Graph {
	g := onnxtest.New()
	x, in := g.Input("image", 1, 1, image.Height, image.Width), 1
	for range convolutions {
		weights := g.Random(0.7/float32(in), channels, in, 3, 3)
		x, in = g.Op("Elu", g.With("Conv", onnxtest.Attrs{"pads": []int{1, 1, 1, 1}}, x, weights)), channels
	}
	seen := g.Layers(g.Op("Flatten", x), channels*image.Height*image.Width, latents)
	remembered := g.Layers(g.Input("memory", 1, latents), latents, latents)
	return g.Output("latent", g.Op("Tanh", g.Op("Add", seen, remembered)))
}

// seeing is a policy whose encoder runs at 10 Hz. With none, its actor takes as many pixels in place of the latents.
func seeing(image policy.Image, encoder *onnxtest.Graph, hidden ...int) *policy.Policy {
	spec := must.Get(config.DemoPolicy()).Spec()
	body := policy.Source(spec.Observations[0].Name)
	spec.Observations = append(spec.Observations, policy.Observation{Name: "depth", Terms: []policy.Term{
		{Kind: policy.DepthImage, Image: image, External: policy.External{MaxAge: time.Second}},
	}})
	widths := append(append([]int{47 + latents}, hidden...), 12)
	files := fstest.MapFS{"actor.onnx": {Data: onnxtest.Dense(widths...).Bytes()}}
	spec.Networks, spec.Action.From = nil, "actor.actions"
	sight := policy.Source("depth[0:32]")
	if encoder != nil {
		files["encoder.onnx"], sight = &fstest.MapFile{Data: encoder.Bytes()}, "encoder.latent"
		spec.Networks = append(spec.Networks, policy.Network{
			Name: "encoder", File: "encoder.onnx", Every: 5,
			Inputs: map[string][]policy.Source{"image": {"depth"}}, State: map[string]string{"memory": "latent"},
		})
	}
	spec.Networks = append(spec.Networks, policy.Network{
		Name: "actor", File: "actor.onnx", Inputs: map[string][]policy.Source{"obs": {body, sight}},
	})
	return must.Get(policy.New(spec, files))
}

func small() *policy.Policy {
	image := policy.Image{Width: 8, Height: 6}
	return seeing(image, encoder(image, 2, 1))
}

// hurried is virtual time that a session takes for real, so that it starts its workers.
type hurried struct{ *clock.Virtual }

// patience is an operator that waits for the workers, as real time would. On some ticks it does not ask them.
type patience struct {
	*slow.Workers
	deaf  func(tick int) bool
	ticks int
}

func (p *patience) Poll(in *control.Input) {
	p.ticks++
	for p.Workers.Poll(in); in.LateNetworks != 0; p.Workers.Poll(in) {
		runtime.Gosched()
	}
	if p.deaf(p.ticks) {
		in.LateNetworks = 1
	}
}

// threaded is a run with workers, in which the encoder is late on just the ticks that deaf chooses.
func threaded(t *testing.T, deaf func(tick int) bool) *rt.Run {
	virtual := new(clock.Virtual)
	run := rt.NewRunOn(hurried{virtual}, realtime.Options{}, small())
	run.Clock = virtual // so that the recorder waits for its disk, and loses no tick
	for i, operator := range run.Loop.Operators {
		if workers, ok := operator.(*slow.Workers); ok {
			run.Loop.Operators[i] = &patience{Workers: workers, deaf: deaf}
			return run
		}
	}
	t.Fatal("the session has no workers")
	return nil
}

func never(int) bool { return false }

func replayed(t testing.TB, log []byte, o replay.Options) *replay.Result {
	t.Helper()
	r := must.Get(replay.Run(must.Get(record.Read(bytes.NewReader(log), int64(len(log)))), o))
	if !r.Match || !r.Exact || r.PolicyTicks == 0 {
		t.Fatal(r.Verdict(), r.Causes)
	}
	return r
}

func TestARunWithWorkersReplaysBitForBit(t *testing.T) {
	const hang = 700
	run := threaded(t, func(tick int) bool { return tick%37 < 3 || tick > hang && tick < hang+20 })
	run.Script = func(r *rt.Run, in *control.Input, walked int) {
		if walked < 70 { // the troubles that are ridden out
			rt.Troubles(r, in, walked)
		}
	}
	log := run.Bytes(t, 1000)
	var late, faults int
	replayed(t, log, replay.Options{Observe: func(tick *record.Tick) {
		if tick.Out.Rules&control.RuleNetworkLate != 0 {
			late++
		}
		if tick.Out.Fault.Code == control.FaultNetworkLate {
			faults++
		}
	}})
	if counted := run.Summary().Rules["network_late"]; late < 15 || faults != 1 || counted != int64(late) {
		t.Errorf("%d late ticks, %d in the summary, and %d faults", late, counted, faults)
	}

	// Snapshots fall on every phase of a run, and each must lead to the same actions.
	opened := must.Get(record.Read(bytes.NewReader(log), int64(len(log))))
	var restored []*control.Controller
	var out control.Output
	err := opened.Each(func(tick *record.Tick) error {
		if tick.Snapshot != nil {
			c := must.Get(control.New(must.Get(opened.Config())))
			if err := c.RestoreState(tick.Snapshot); err != nil {
				return err
			}
			restored = append(restored, c)
		}
		for i, c := range restored {
			c.Step(tick.In, &out)
			if out.Command != tick.Out.Command || out.Rules != tick.Out.Rules {
				t.Fatalf("from snapshot %d, tick %d differs", i, tick.Index)
			}
		}
		return nil
	})
	if err != nil || len(restored) < 15 {
		t.Errorf("%d snapshots: %v", len(restored), err)
	}
}

func TestVirtualTimeGivesWhatWorkersDo(t *testing.T) {
	last := func(run *rt.Run) control.Output {
		var out control.Output
		run.Loop.Observers = append(run.Loop.Observers, observer(func(t *loop.Tick) { out = *t.Out }))
		run.Ticks(t, 300)
		return out
	}
	with, without := last(threaded(t, never)), last(rt.NewRun(small()))
	if with.Mode != control.ModePolicy || with.Command != without.Command {
		t.Errorf("in %v, the targets are %v with workers and %v without", with.Mode, with.Target, without.Target)
	}
}

func TestNothingAllocates(t *testing.T) {
	run, ticks := threaded(t, never), 0
	run.Loop.Observers = append(run.Loop.Observers, run)
	err := run.RunUntil(func(tick *loop.Tick) bool {
		ticks++
		if ticks < 250 {
			return false
		}
		allocations := testing.AllocsPerRun(10, func() {
			for range 5 {
				tick = run.Loop.Tick()
			}
		})
		if allocations != 0 || tick.Out.Mode != control.ModePolicy {
			t.Errorf("%g allocations in %v", allocations, tick.Out.Mode)
		}
		return true
	})
	if err != nil || run.Close() != nil {
		t.Error(err)
	}
}

type observer func(*loop.Tick)

func (o observer) Observe(t *loop.Tick) { o(t) }
