package session_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
	"github.com/trotrt/trot/internal/runtime/session"
)

// BenchmarkTerrain times whole ticks of the demo robot as it walks, with a scan of 17 by 11 points.
func BenchmarkTerrain(b *testing.B) {
	scan := recordtest.Scan()
	scan.Grid.X, scan.Grid.Y = nil, nil
	for i := range 17 {
		scan.Grid.X = append(scan.Grid.X, 0.1*float32(i-8))
	}
	scan.Grid.Y = scan.Grid.X[3:14]
	// The demo policy is blind, so the sizes are those that it can walk on.
	for _, ground := range []string{"flat", "rough:0.03", "slope:0.15", "stairs:0.02"} {
		b.Run(ground, func(b *testing.B) {
			s := must.Get(session.Open(session.Plan{
				Robot: must.Get(config.LoadRobot(config.Demo)), Policies: []*policy.Policy{recordtest.Seeing(scan)},
				Connect: session.Simulated(sim.Options{Terrain: must.Get(terrain.Parse(ground)), Seed: 1}),
				Auto:    true, Command: [3]float32{0.5},
			}))
			defer s.Close()
			s.Loop.Start(s.Robot.Joints)
			for range 350 { // it stands up, and walks to where the ground rises
				s.Loop.Tick()
			}
			b.ReportAllocs()
			for b.Loop() {
				if mode := s.Loop.Tick().Out.Mode; mode != control.ModePolicy {
					b.Fatalf("the robot is in mode %v", mode)
				}
			}
			b.ReportMetric(s.Period().Seconds()*float64(b.N)/b.Elapsed().Seconds(), "x-real-time")
		})
	}
}
