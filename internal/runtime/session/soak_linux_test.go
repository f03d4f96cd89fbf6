package session_test

import (
	"flag"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
)

var soakTime = flag.Duration("soak", time.Minute, "how long BenchmarkSoak walks")

// BenchmarkSoak walks changing commands through the wire protocol, with the recorder on.
func BenchmarkSoak(b *testing.B) {
	b.Run("virtual", func(b *testing.B) { soak(b, newBench(b, nil, session.Plan{Auto: true}).Session) })
	b.Run("pty", func(b *testing.B) {
		rt := realtime.Default
		rt.Process = true
		soak(b, openBench(b, session.SimulatedOnPort(nil), rt))
	})
}

func residentMB() float64 {
	var size, resident int
	_, _ = fmt.Sscan(string(must.Get(os.ReadFile("/proc/self/statm"))), &size, &resident)
	return float64(resident*os.Getpagesize()) / (1 << 20)
}

func soak(b *testing.B, s *session.Session) {
	defer s.Close()
	must.Get(s.Record(record.Options{Path: filepath.Join(b.TempDir(), "soak.mcap")}))
	p := s.Control.Policies[0]
	terms := p.Spec().Observations[0].Terms
	phase := slices.IndexFunc(terms, func(t policy.Term) bool { return t.Kind == policy.Phase })
	sine, source := p.Layout()[phase].Start, s.Desk.NewSource(0)

	var start, walked, behind time.Duration
	var phaseError, early, late float64
	err := s.RunUntil(func(t *loop.Tick) bool {
		if !t.Out.Inferred {
			return t.Out.Mode == control.ModeDamping
		}
		if start == 0 {
			start = t.In.Time
		}
		walked, behind = t.In.Time-start, s.Clock.Now()-t.In.Time
		now := walked.Seconds()
		forward, left, turn := 0.5*math.Sin(now/7), 0.2*math.Sin(now/11), 0.8*math.Sin(now/5)
		source.SetVelocity([3]float32{float32(forward), float32(left), float32(turn)})
		exact := math.Sin(2 * math.Pi * now / terms[phase].Period.Seconds())
		phaseError = max(phaseError, math.Abs(float64(t.Out.Observation[sine])-exact))
		if early == 0 && walked >= *soakTime/10 {
			early = residentMB()
		}
		if walked >= *soakTime {
			late = residentMB()
		}
		return late > 0
	})
	_ = s.Close()
	sum := s.Summary()
	if err != nil || sum.Failed() {
		b.Fatalf("after %v: %v, fault %+v, %+v", walked, err, sum.Fault, sum.Sim)
	}
	b.ReportMetric(early, "MB-at-10%")
	b.ReportMetric(late, "MB-at-end")
	b.ReportMetric(phaseError*1e6, "phase-error-ppm")
	b.ReportMetric(float64(behind.Microseconds()), "us-behind-at-end")
	b.ReportMetric(float64(sum.PolicyTicks), "ticks")
	b.ReportMetric(float64(sum.MissedTicks), "missed")
	b.ReportMetric(float64(sum.Collections), "GCs")
}
