package record_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/offline/replay"
	"github.com/trotrt/trot/internal/runtime/record"
	. "github.com/trotrt/trot/internal/runtime/record/recordtest"
)

const ample = 1 << 40

// asks is a Script that makes only the given requests, by tick.
func asks(requests map[int]control.Request) func(*Run, *control.Input, int) {
	tick := -1
	return func(_ *Run, in *control.Input, _ int) {
		tick++
		in.Request = requests[tick]
	}
}

func begin(dir string, budget int64) (*Run, *record.Recorder) {
	run := NewRun(Recurrent())
	return run, must.Get(run.Session.Record(record.Options{Dir: dir, Reserve: 1, Budget: budget}))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestABudgetDeletesTheOldestOfItsOwnLogsAndFaultsLast(t *testing.T) {
	dir := t.TempDir()
	write := func(budget int64, requests map[int]control.Request) string {
		run, recorder := begin(dir, budget)
		run.Script = asks(requests)
		run.Ticks(t, 100)
		return recorder.Path
	}
	plain := write(0, nil)
	renamed, foreign := filepath.Join(dir, "keep.mcap"), filepath.Join(dir, "notes.mcap")
	faulted := write(ample, map[int]control.Request{50: control.RequestStop})
	older, newer := write(ample, nil), write(ample, nil)
	must.Get(0, os.Rename(write(ample, nil), renamed))
	must.Get(0, os.WriteFile(foreign, make([]byte, 1<<20), 0o666))
	size := must.Get(os.Stat(older)).Size()
	// As after a power cut, the log with the fault has no summary.
	must.Get(0, os.Truncate(faulted, size*9/10))

	// There is room at the start, but not as the log grows.
	last := write(size*7/2, nil)
	if exists(older) && older != last || !exists(newer) || !exists(faulted) {
		t.Errorf("with room for three: %v", must.Get(os.ReadDir(dir)))
	}
	write(size*5/2, nil)
	if exists(newer) || exists(last) || !exists(faulted) {
		t.Errorf("with room for two: %v", must.Get(os.ReadDir(dir)))
	}
	own := write(1, nil)
	left := must.Get(os.ReadDir(dir))
	if len(left) != 4 || !exists(own) || !exists(plain) || !exists(renamed) || !exists(foreign) {
		t.Errorf("with no room: %v", left)
	}
}

func TestABudgetSparesALogThatIsBeingWritten(t *testing.T) {
	dir := t.TempDir()
	first, busy := begin(dir, ample)
	second, _ := begin(dir, 1)
	second.Ticks(t, 10)
	first.Ticks(t, 10)
	if !exists(busy.Path) {
		t.Error("the log is gone")
	}
}

func TestABudgetSparesAFileThatTookALogsName(t *testing.T) {
	dir := t.TempDir()
	first, old := begin(dir, ample)
	first.Ticks(t, 300)
	second, _ := begin(dir, must.Get(os.Stat(old.Path)).Size()*3/2)
	must.Get(0, os.WriteFile(old.Path, []byte("mine"), 0o666))
	second.Ticks(t, 300)
	if !exists(old.Path) {
		t.Error("the file is gone")
	}
}

// day is a minute passive, a walk, a stop with a minute of damping, a minute passive, a walk, and a long rest.
var day = map[int]control.Request{
	3000: control.RequestStand, 3200: control.RequestWalk, 3300: control.RequestStop, 6300: control.RequestClear,
	9300: control.RequestStand, 9500: control.RequestWalk, 9600: control.RequestSit,
}

const dayTicks = 12000

func TestALogWithABudgetLeavesOutIdleTimeAndStillMatches(t *testing.T) {
	run, recorder := begin(t.TempDir(), ample)
	run.Script = asks(day)
	run.Ticks(t, dayTicks)
	file := must.Get(os.ReadFile(recorder.Path))
	log, has := read(file), map[int64]bool{}
	r := must.Get(replay.Run(log, replay.Options{Observe: func(t *record.Tick) { has[t.Index] = true }}))
	if !r.Match || r.Faults != 1 || r.Ticks+r.Omitted != dayTicks || log.Lost != 0 || len(r.Gaps)+len(r.Damage) != 0 {
		t.Errorf("%+v", r)
	}
	if len(r.Notes) != 1 || !strings.Contains(r.Notes[0], "to save space") || recorder.Problem() != "" {
		t.Errorf("the notes are %q, and the problem %q", r.Notes, recorder.Problem())
	}
	for _, span := range []struct {
		from, to int64
		kept     bool
	}{
		{0, 2499, false}, {2551, 3800, true}, {3802, 5799, false}, {5851, 6300, true},
		{6301, 8799, false}, {8851, 9700, true}, {10000, 11499, false}, {11551, dayTicks - 1, true},
	} {
		for tick := span.from; tick <= span.to; tick++ {
			if has[tick] != span.kept {
				t.Fatalf("tick %d is in the log: %v", tick, has[tick])
			}
		}
	}
	if r := must.Get(replay.Run(read(file), replay.Options{Policy: Recurrent(), Tolerance: new(0.0)})); !r.Match {
		t.Errorf("the same policy, given as another: %+v", r)
	}
}

func TestARealLossIsNotTakenForIdleTime(t *testing.T) {
	var stall sync.Mutex
	d := &record.Disk{OmitIdle: true, OnWrite: func() error { stall.Lock(); defer stall.Unlock(); return nil }}
	run, recorder, _ := onDisk(d)
	script, tick := asks(day), 0
	run.Script = func(r *Run, in *control.Input, walked int) {
		script(r, in, walked)
		tick++
		switch {
		case tick == 2900:
			stall.Lock()
		case tick == 5000:
			stall.Unlock()
			fallthrough
		case tick%100 == 0 && (tick < 2900 || tick > 5000):
			recorder.Drain()
		}
	}
	run.Ticks(t, dayTicks)
	log := read(d.Bytes())
	r := must.Get(replay.Run(log, replay.Options{}))
	if !r.Match || log.Lost == 0 || log.Omitted == 0 || !strings.Contains(recorder.Problem(), fmt.Sprint(" ",
		log.Lost, " ticks")) {
		t.Errorf("%d lost, where the recorder says %q: %+v", log.Lost, recorder.Problem(), r)
	}

	damaged := bytes.Clone(d.Bytes())
	damaged[len(damaged)/8]++
	again := read(damaged)
	if r := must.Get(replay.Run(again, replay.Options{})); r.Match || again.Lost <= log.Lost {
		t.Errorf("with damage, %d are lost: %+v", again.Lost, r)
	}
}

func TestIdlingUnderABudgetDoesNotAllocate(t *testing.T) {
	run, _ := begin(t.TempDir(), 1)
	var before, after runtime.MemStats
	tick := 0
	run.Script = func(_ *Run, in *control.Input, _ int) {
		in.Request = control.RequestNone
		tick++
		switch tick {
		case 1500:
			runtime.ReadMemStats(&before)
		case 6500:
			runtime.ReadMemStats(&after)
		}
	}
	run.Ticks(t, 7000)
	if n := after.Mallocs - before.Mallocs; n > 50 {
		t.Errorf("%d allocations in 5000 ticks", n)
	}
}

func TestArmingWarnsOnceRecordingHasStopped(t *testing.T) {
	run, recorder, warnings := onDisk(&record.Disk{Room: 100e3})
	run.Script = func(_ *Run, in *control.Input, _ int) {
		recorder.Drain()
		if recorder.Stopped() == "" {
			in.Request = control.RequestNone
		}
	}
	run.Ticks(t, 300)
	if len(*warnings) != 2 || !strings.Contains(fmt.Sprint(*warnings), "standing up, and nothing is recorded: ") {
		t.Errorf("the warnings are %q", *warnings)
	}
}
