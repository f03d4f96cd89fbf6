package policy_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
)

// slowEcho acts with what a slow network last saw, and with the sum of all that it has seen.
func slowEcho(edit func(eye, actor *policy.Network)) (*policy.Policy, error) {
	eye, actor := onnxtest.New(), onnxtest.New()
	x := eye.Input("x", 1, 1)
	eye.Output("seen", eye.Op("Identity", x)).Output("total", eye.Op("Add", x, eye.Input("sum", 1, 1)))
	actor.Output("y", actor.Op("Identity", actor.Input("x", 1, 2)))
	term := policy.Term{Kind: policy.ExternalTerm, External: policy.External{Name: "x", Size: 1, MaxAge: time.Second}}
	spec := policy.Spec{
		RateHz: 50, Joints: []string{"a", "b"}, DefaultPose: []float32{0, 0}, Kp: []float32{1, 1}, Kd: []float32{0, 0},
		Observations: []policy.Observation{{Name: "obs", Terms: []policy.Term{term}}},
		Networks: []policy.Network{
			{Name: "eye", File: "eye", Inputs: map[string][]policy.Source{"x": {"obs"}},
				State: map[string]string{"sum": "total"}},
			{Name: "actor", File: "actor", Inputs: map[string][]policy.Source{"x": {"eye.seen", "eye.total"}}},
		},
		Action: policy.Action{From: "actor.y"},
	}
	edit(&spec.Networks[0], &spec.Networks[1])
	return policy.New(spec, fstest.MapFS{"eye": {Data: eye.Bytes()}, "actor": {Data: actor.Bytes()}})
}

func paced(every, delay int) *policy.Policy {
	return must.Get(slowEcho(func(eye, _ *policy.Network) { eye.Every, eye.Delay = every, delay }))
}

func show(pipe *policy.Pipeline, value int, late uint32) {
	pipe.Observe(&policy.Readings{External: [][]float32{{float32(value)}}})
	pipe.InferWithout(late)
}

func TestWhenASlowNetworksOutputsTakeEffect(t *testing.T) {
	for _, c := range []struct {
		every, delay int
		lateOn       []int
		seen         []float32 // on ticks 1, 2, ..., each of which observes its own number
		total        float32
	}{
		{3, 0, nil, []float32{0, 0, 0, 1, 1, 1, 4, 4, 4, 7}, 1 + 4 + 7},
		{3, 1, nil, []float32{0, 1, 1, 1, 4, 4, 4, 7, 7, 7}, 1 + 4 + 7},
		{1, 0, nil, []float32{0, 1, 2, 3}, 1 + 2 + 3},
		{3, 1, []int{2}, []float32{0, 0, 1, 1, 4, 4, 4, 7}, 1 + 4 + 7},
		{3, 0, []int{2, 4, 5}, []float32{0, 0, 0, 0, 0, 1, 1, 1, 6}, 1 + 6},
	} {
		pipe := paced(c.every, c.delay).NewPipeline()
		for range 2 { // the second time after a reset
			var seen []float32
			for tick := 1; tick <= len(c.seen); tick++ {
				var late uint32
				if slices.Contains(c.lateOn, tick) {
					late = 1
				}
				show(pipe, -99, late) // never committed
				pipe.Skip(1)
				show(pipe, tick, late)
				seen = append(seen, pipe.Action()[0])
				pipe.Commit(1)
			}
			if total := pipe.Action()[1]; !slices.Equal(seen, c.seen) || total != c.total {
				t.Errorf("%+v: saw %v, with a total of %g", c, seen, total)
			}
			pipe.Reset()
		}
	}
}

// One pipeline has a helper that finishes when it likes. The other is told only what was late, and does the work.
func TestWhoRunsASlowNetworkChangesNothing(t *testing.T) {
	p, random := paced(4, 2), rand.New(rand.NewPCG(1, 2))
	helped, alone := p.NewPipeline(), p.NewPipeline()
	slow := helped.SlowNetworks()[0]
	session, busy, lates := slow.NewSession(), false, 0
	for tick := range 5000 {
		if busy && random.IntN(3) == 0 {
			session.Run()
			slow.Give(session)
			busy = false
		}
		switch random.IntN(30) {
		case 0:
			helped.Reset()
			alone.Reset()
		case 1:
			alone = p.NewPipeline()
			if err := alone.RestoreState(helped.AppendState(nil)); err != nil {
				t.Fatal(err)
			}
		}
		late := slow.Late()
		lates += int(late)
		for _, pipe := range []*policy.Pipeline{helped, alone} {
			show(pipe, tick, late)
			pipe.Commit(1)
		}
		if !slices.Equal(helped.Action(), alone.Action()) {
			t.Fatalf("tick %d: %v with a helper, %v alone", tick, helped.Action(), alone.Action())
		}
		busy = busy || slow.Take(session)
	}
	if lates < 100 || lates > 2500 {
		t.Errorf("%d ticks were late", lates)
	}
}

func TestGivenOutputsAreNotComputedAgain(t *testing.T) {
	pipe := paced(1, 1).NewPipeline()
	slow := pipe.SlowNetworks()[0]
	session := slow.NewSession()
	show(pipe, 1, 0)
	pipe.Commit(1)
	if !slow.Take(session) || slow.Take(session) {
		t.Fatal("a run is to be taken just once")
	}
	session.Output(0)[0] = 42
	slow.Give(session)
	show(pipe, 2, 0)
	if pipe.Action()[0] != 42 {
		t.Errorf("the action is %v", pipe.Action())
	}
}

func TestMistakesInASlowNetwork(t *testing.T) {
	for want, edit := range map[string]func(eye, actor *policy.Network){
		"every_ticks: found -1":            func(eye, _ *policy.Network) { eye.Every = -1 },
		"every_ticks: found 251":           func(eye, _ *policy.Network) { eye.Every = 251 },
		"only a network with":              func(eye, _ *policy.Network) { eye.Delay = 1 },
		"found 6, expected 1 to 5":         func(eye, _ *policy.Network) { eye.Every, eye.Delay = 5, 6 },
		"found -1, expected 1 to 5":        func(eye, _ *policy.Network) { eye.Every, eye.Delay = 5, -1 },
		`network "actor" gives the action`: func(_, actor *policy.Network) { actor.Every = 2 },
	} {
		if _, err := slowEcho(edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
