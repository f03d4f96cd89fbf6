package session_test

import (
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
	"github.com/trotrt/trot/internal/runtime/session"
)

func TestTheSimulatorAndTheLegsGiveTheBasesHeight(t *testing.T) {
	for flat, within := range map[bool]float64{false: 1e-6, true: 0.01} {
		s := must.Get(session.Open(session.Plan{
			Robot: must.Get(config.LoadRobot(config.Demo)), Connect: session.Simulated(sim.Options{}),
			Policies: []*policy.Policy{recordtest.Seeing(recordtest.Scan())},
			Auto:     true, Command: [3]float32{0.4, 0, 0.5}, FlatFloor: flat,
		}))
		defer s.Close()
		must.Get(s.Record(record.Options{Path: filepath.Join(t.TempDir(), "run.mcap"), Reserve: 1}))
		var walked time.Duration
		var worst float64
		must.Get(0, s.RunUntil(func(tick *loop.Tick) bool {
			if tick.Out.Mode == control.ModePolicy {
				walked += s.Period()
				height := float64(tick.In.External[0].Values[5]) + 0.5
				worst = max(worst, math.Abs(height-s.World.(*sim.World).Truth().Position[2]))
			}
			return walked >= 3*time.Second || s.Over()
		}))
		if walked < 3*time.Second || worst > within {
			t.Errorf("flat floor %t: it walked for %v, and the scan was up to %.4f m off", flat, walked, worst)
		}
		if n := testing.AllocsPerRun(50, func() { s.Loop.Tick() }); n != 0 {
			t.Errorf("flat floor %t: %v allocations in a tick", flat, n)
		}
	}
}
