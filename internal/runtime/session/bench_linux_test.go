package session_test

import (
	"flag"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
)

var (
	benchPolicy = flag.String("policy", "demo", "for the benchmarks")
	benchRobot  = flag.String("robot", "demo", "for the benchmarks")
)

func openBench(b *testing.B, connect session.Connector, rt realtime.Options) *session.Session {
	s := must.Get(session.Open(session.Plan{
		Robot:    must.Get(config.LoadRobot(*benchRobot)),
		Policies: []*policy.Policy{must.Get(config.LoadPolicy(*benchPolicy))},
		Connect:  connect, Realtime: rt, Auto: true, Command: [3]float32{0.4},
	}))
	b.Cleanup(func() { s.Close() })
	return s
}

func walking(t *loop.Tick) bool {
	return t.Out.Mode == control.ModePolicy || t.Out.Mode == control.ModeDamping
}

// BenchmarkTickOverPty counts the allocations of whole ticks, and of the emulated device, in real time.
func BenchmarkTickOverPty(b *testing.B) {
	s := openBench(b, session.SimulatedOnPort(nil), realtime.Default)
	b.ReportAllocs()
	err := s.RunUntil(func(t *loop.Tick) bool { return walking(t) && !b.Loop() })
	if err != nil || s.Summary().Fault != nil {
		b.Fatal(err, s.Summary().Fault)
	}
	b.ReportMetric(s.Summary().SenseToCommand.P50, "sense-to-command-us")
}

func BenchmarkSimulatedWalk(b *testing.B) {
	s := openBench(b, session.Simulated(sim.Options{}), realtime.Options{})
	if err := s.RunUntil(func(t *loop.Tick) bool { return walking(t) && !b.Loop() }); err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(time.Duration(b.N)*s.Control.Policies[0].Period())/float64(b.Elapsed()), "x-real-time")
}

// BenchmarkStep replays a walk's inputs through Step, and runs the network alone, in turns.
func BenchmarkStep(b *testing.B) {
	s := openBench(b, session.Simulated(sim.Options{}), realtime.Options{})
	var start []byte
	var inputs []control.Input
	_ = s.RunUntil(func(t *loop.Tick) bool {
		if start != nil {
			inputs = append(inputs, *t.In)
		} else if walking(t) {
			start = s.Loop.Controller.AppendState(nil)
		}
		return len(inputs) == 100
	})
	c, network := s.Loop.Controller, s.Control.Policies[0].Model(0).NewSession()
	var out control.Output
	var stepping, running time.Duration
	b.ReportAllocs()
	for b.Loop() {
		_ = c.RestoreState(start)
		t0 := time.Now()
		for i := range inputs {
			c.Step(&inputs[i], &out)
		}
		t1 := time.Now()
		copy(network.Input(0), out.Observation)
		for range inputs {
			network.Run()
		}
		stepping, running = stepping+t1.Sub(t0), running+time.Since(t1)
	}
	if !out.Inferred {
		b.Fatal("the policy did not run")
	}
	ticks := float64(b.N * len(inputs))
	b.ReportMetric(float64(running)/ticks/1e3, "network-us")
	b.ReportMetric(float64(stepping-running)/ticks/1e3, "overhead-us")
}
