package record_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
	. "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func read(file []byte) *record.Log {
	return must.Get(record.Read(bytes.NewReader(file), int64(len(file))))
}

// impatient hides that a clock is virtual, so that the recorder behaves as on a robot.
type impatient struct{ clock.Clock }

// onDisk is a run as on a robot, and the warnings that it gives.
func onDisk(d *record.Disk) (*Run, *record.Recorder, *[]string) {
	run, warnings := NewRun(Recurrent()), new([]string)
	var mu sync.Mutex
	run.Clock = impatient{run.Clock}
	run.Warn = func(w string) {
		mu.Lock()
		defer mu.Unlock()
		*warnings = append(*warnings, w)
	}
	recorder := must.Get(record.StartOnDisk(run.Subject(), d))
	run.Attach(recorder)
	return run, recorder, warnings
}

func TestSlowDiskLeavesAGapThatReplaySurvives(t *testing.T) {
	var stall sync.Mutex
	d := &record.Disk{OnWrite: func() error { stall.Lock(); defer stall.Unlock(); return nil }}
	run, recorder, warnings := onDisk(d)
	tick := 0
	run.Script = func(*Run, *control.Input, int) {
		switch tick++; {
		case tick == 300:
			stall.Lock()
		case tick == 1500:
			stall.Unlock()
			fallthrough
		case tick%100 == 0 && (tick < 300 || tick > 1500):
			recorder.Drain()
		}
	}
	run.Ticks(t, 1800)
	log := read(d.Bytes())
	r := must.Get(replay.Run(log, replay.Options{}))
	resumed := strings.Contains(fmt.Sprint(r.Notes), "resumed from a snapshot")
	if !r.Match || log.Lost < 300 || r.Ticks+log.Lost+int64(len(log.Gaps)) != 1800 || !resumed {
		t.Errorf("with gaps %v: %+v", log.Gaps, r)
	}
	lost := fmt.Sprint(log.Lost, " ticks")
	if !strings.Contains(fmt.Sprint(*warnings), lost) || !strings.Contains(recorder.Problem(), lost) {
		t.Errorf("%s are lost; the warnings are %q, the problem %q", lost, *warnings, recorder.Problem())
	}
	if r := must.Get(replay.Run(read(d.Bytes()), replay.Options{Policy: Recurrent(), Tolerance: new(0.0)})); !r.Match {
		t.Errorf("the same policy, given as another: %+v", r)
	}
}

func TestFullOrFailingDiskStopsOnlyTheLog(t *testing.T) {
	failing := new(record.Disk)
	failing.OnWrite = func() error {
		if failing.Len() > 400e3 {
			return errors.New("input/output error")
		}
		return nil
	}
	var panicked sync.Once
	buggy := new(record.Disk)
	buggy.OnWrite = func() error {
		if buggy.Len() > 400e3 {
			panicked.Do(func() { panic("a bug") })
		}
		return nil
	}
	for cause, d := range map[string]*record.Disk{
		"too large": {Room: 400e3}, "input/output error": failing, "a bug": buggy,
	} {
		run, recorder, warnings := onDisk(d)
		run.Script = func(*Run, *control.Input, int) { recorder.Drain() }
		run.Ticks(t, 600)
		r := must.Get(replay.Run(read(d.Bytes()), replay.Options{}))
		if !r.Match || r.Ticks > 400 || len(r.Notes) != 1 || r.Cut != (d == failing) || run.Summary().Ticks != 600 {
			t.Errorf("%s: %+v", cause, r)
		}
		warnedOnce := len(*warnings) == 1 && strings.Contains((*warnings)[0], cause)
		if !warnedOnce || !strings.Contains(recorder.Problem(), cause) {
			t.Errorf("%s: the warnings are %q, the problem %q", cause, *warnings, recorder.Problem())
		}
	}
}

func TestPowerCutLosesUnderASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var mu sync.Mutex
		var synced []byte
		d := new(record.Disk)
		d.OnSync = func() error {
			written := slices.Clone(d.Bytes())
			time.Sleep(250 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			synced = written
			return nil
		}
		run, _, _ := onDisk(d)
		tick := int64(0)
		run.Script = func(*Run, *control.Input, int) {
			time.Sleep(20 * time.Millisecond)
			mu.Lock()
			defer mu.Unlock()
			var safe int64
			tick++
			if synced != nil {
				_ = read(synced).Each(func(t *record.Tick) error { safe = t.Index; return nil })
			}
			if tick-safe >= 50 {
				t.Errorf("at tick %d, only tick %d is safe", tick, safe)
			}
		}
		run.Ticks(t, 150)
	})
}

func TestHungDiskDoesNotHoldTheProgram(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan error)
		defer close(release)
		run, recorder, _ := onDisk(&record.Disk{OnSync: func() error { return <-release }})
		run.Ticks(t, 10)
		if !strings.Contains(recorder.Problem(), "has not answered") {
			t.Errorf("the problem is %q", recorder.Problem())
		}
	})
}

// The count covers the writer's goroutine too, since nothing collects its garbage while a robot walks.
func TestSteadyRecordingDoesNotAllocate(t *testing.T) {
	run := NewRun(Recurrent())
	var before, after runtime.MemStats
	run.Script = func(_ *Run, _ *control.Input, walked int) {
		switch walked {
		case 1500:
			runtime.ReadMemStats(&before)
		case 6500:
			runtime.ReadMemStats(&after)
		}
	}
	run.Record(t, 7000)
	if n := after.Mallocs - before.Mallocs; after.Mallocs == 0 || n > 50 {
		t.Errorf("%d allocations in 5000 ticks", n)
	}
}

func TestNothingIsOverwrittenOrLeftBehind(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "logs")
	var paths []string
	for range 3 {
		run := NewRun(Recurrent())
		paths = append(paths, must.Get(run.Session.Record(record.Options{Dir: dir, Reserve: 1})).Path)
		run.Ticks(t, 1)
	}
	first := must.Get(os.ReadFile(paths[0]))
	for want, o := range map[string]record.Options{
		"never overwrites": {Path: paths[0]},
		"cannot make":      {Path: filepath.Join(dir, "absent", "a.mcap")},
		"folder for logs":  {Dir: paths[0]},
		"kept in reserve":  {Dir: dir, Reserve: 1 << 60},
	} {
		_, err := NewRun(Recurrent()).Session.Record(o)
		if runtime.GOOS == "linux" && !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	if files := must.Get(os.ReadDir(dir)); len(files) != 3 || !bytes.Equal(first, must.Get(os.ReadFile(paths[0]))) {
		t.Errorf("the folder holds %v", files)
	}
}

func TestDefaultDir(t *testing.T) {
	t.Setenv("HOME", "/home/a")
	for _, c := range [][3]string{
		{"/var/lib/trot:/var/lib/b", "/state", "/var/lib/trot/logs"},
		{"", "/state", "/state/trot/logs"},
		{"", "relative", "/home/a/.local/state/trot/logs"},
	} {
		t.Setenv("STATE_DIRECTORY", c[0])
		t.Setenv("XDG_STATE_HOME", c[1])
		if got := must.Get(record.DefaultDir()); runtime.GOOS == "linux" && got != c[2] {
			t.Errorf("%q gives %s", c, got)
		}
	}
}

func TestIdentifiers(t *testing.T) {
	got := record.Identifiers([]string{"FL_hip", "fl.hip", "1st", "脚", "n3"})
	if want := []string{"fl_hip", "n1_fl_hip", "n2_1st", "n3", "n4_n3"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

type observer func(*loop.Tick)

func (o observer) Observe(t *loop.Tick) { o(t) }

// BenchmarkObserve is the recorder's cost on the tick, snapshots included.
func BenchmarkObserve(b *testing.B) {
	run := NewRun(Recurrent())
	recorder := must.Get(run.Session.Record(record.Options{Dir: b.TempDir()}))
	tick := 0
	run.Loop.Observers = append(run.Loop.Observers, observer(func(t *loop.Tick) {
		tick++
		if tick < 200 {
			return
		}
		b.ReportAllocs()
		for i := 0; b.Loop(); i++ {
			if i%200 == 0 {
				b.StopTimer()
				recorder.Drain()
				b.StartTimer()
			}
			t.In.Time += 20 * time.Millisecond
			recorder.Observe(t)
		}
	}))
	run.Ticks(b, 200)
}

// BenchmarkAttach is what the recorder adds to a run's start and to its memory, with a model of 0.8 MB.
func BenchmarkAttach(b *testing.B) {
	p, dir := Policy(onnxtest.Dense(47, 512, 256, 128, 12), nil), b.TempDir()
	b.ReportAllocs()
	for b.Loop() {
		b.StopTimer()
		run := NewRun(p)
		b.StartTimer()
		path := must.Get(run.Session.Record(record.Options{Dir: dir})).Path
		b.StopTimer()
		_, _ = run.Close(), os.Remove(path)
		b.StartTimer()
	}
}
