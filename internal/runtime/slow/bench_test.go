package slow_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/record"
	rt "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

// lasting deepens an encoder, whose dense layer holds 20 MB, until its quickest run takes so long.
func lasting(image policy.Image, want time.Duration, hidden []int) (p *policy.Policy, took time.Duration) {
	for depth := 2; took < want; depth++ {
		p, took = seeing(image, encoder(image, 32, depth), hidden...), time.Hour
		session := p.Model(0).NewSession()
		for range 8 {
			start := time.Now()
			session.Run()
			took = min(took, time.Since(start))
		}
	}
	return p, took
}

// BenchmarkEncoderBesideTheTick times ticks at 50 Hz, from their deadline to the written command, while a log is
// written. Three policies take turns: one with an encoder of 20 ms at 10 Hz, and two without, whose difference is
// the noise. The "awake" figures leave out how late the kernel woke the tick, which is most of that noise.
// An iteration is a turn of each, and takes 20 s.
func BenchmarkEncoderBesideTheTick(b *testing.B) {
	const turn = 250
	image, hidden := policy.Image{Width: 87, Height: 58}, []int{512, 256, 128}
	with, took := lasting(image, 20*time.Millisecond, hidden)
	priority := realtime.Default
	priority.Process = true
	run := rt.NewRunOn(clock.Real{}, priority, seeing(image, nil, hidden...), with, seeing(image, nil, hidden...))
	path := must.Get(run.Session.Record(record.Options{Path: filepath.Join(b.TempDir(), "run.mcap")})).Path
	var times, working [3][]time.Duration
	chosen, walked := 0, 0
	run.Script = func(_ *rt.Run, in *control.Input, _ int) { in.Policy = chosen }
	run.Loop.Observers = append(run.Loop.Observers, run)
	b.Loop()
	err := run.RunUntil(func(t *loop.Tick) bool {
		if t.Out.Mode != control.ModePolicy || t.Out.Policy != chosen {
			return false
		}
		times[chosen] = append(times[chosen], t.WakeLate+t.Delay)
		working[chosen] = append(working[chosen], t.Delay)
		walked++
		if walked%turn == 0 {
			chosen = (chosen + 1) % len(times)
		}
		return walked%(turn*len(times)) == 0 && !b.Loop()
	})
	if closeErr := run.Close(); err != nil || closeErr != nil {
		b.Fatal(err, closeErr)
	}
	replayed(b, must.Get(os.ReadFile(path)), replay.Options{})
	b.ReportMetric(took.Seconds()*1e3, "encoder-ms")
	b.ReportMetric(float64(run.Summary().Rules["network_late"]), "late-ticks")
	for i, name := range []string{"without", "with", "again"} {
		slices.Sort(times[i])
		b.ReportMetric(times[i][len(times[i])/2].Seconds()*1e6, name+"-p50-us")
		b.ReportMetric(times[i][len(times[i])*99/100].Seconds()*1e6, name+"-p99-us")
		slices.Sort(working[i])
		b.ReportMetric(working[i][len(working[i])*99/100].Seconds()*1e6, name+"-awake-p99-us")
	}
}
