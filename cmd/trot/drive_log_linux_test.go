package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
	"github.com/trotrt/trot/internal/testenv/witness"
)

func TestLogSurvivesKill(t *testing.T) {
	if witness.Supervise(t) {
		return
	}
	state := t.TempDir()
	t.Setenv("STATE_DIRECTORY", state)
	demo := startTrot(t, nil, "demo", "--duration", "1m")
	demo.await(t, "s  policy")
	logs, _ := filepath.Glob(filepath.Join(state, "logs", "*-demo.mcap"))
	if len(logs) != 1 {
		t.Fatalf("the logs are %q", logs)
	}
	for start := time.Now(); trot("replay", logs[0]).status != exitOK && time.Since(start) < 30*time.Second; {
		time.Sleep(200 * time.Millisecond)
	}
	_ = demo.Process.Kill()
	demo.finish(t)
	trot("replay", logs[0]).expect(t, exitOK, "bit for bit", "cut off")
}

func TestUnusableDefaultFolderOnlyWarns(t *testing.T) {
	t.Setenv("STATE_DIRECTORY", os.DevNull)
	demo := startTrot(t, nil, "demo")
	demo.await(t, "this run is not recorded")
	demo.await(t, "standing up, and nothing is recorded: cannot make the folder")
	_ = demo.Process.Kill()
	demo.finish(t)
}

// BenchmarkLongLogs replays and reports one and ten hours of the demo policy. It needs 3 GB of temporary space.
func BenchmarkLongLogs(b *testing.B) {
	for _, hours := range []int{1, 10} {
		b.Run(fmt.Sprint(hours, "h"), func(b *testing.B) {
			run := recordtest.NewRun(must.Get(config.DemoPolicy()))
			run.Script = recordtest.Troubles
			log := run.Record(b, hours*3600*50)
			for b.Loop() {
				b.ReportMetric(residentPeak(b, "replay", log), "replay-MB")
				b.ReportMetric(residentPeak(b, "report", log, "-o", log+".html", "--force"), "report-MB")
			}
			b.ReportMetric(float64(must.Get(os.Stat(log)).Size())/1e6, "log-file-MB")
			b.ReportMetric(float64(must.Get(os.Stat(log+".html")).Size())/1e6, "page-file-MB")
		})
	}
}

// residentPeak runs trot, and returns its peak memory in MB. The figure that wait(2) gives would include the parent's.
func residentPeak(b *testing.B, args ...string) float64 {
	cmd, ended := trotProcess(b, args...), make(chan error)
	if err := cmd.Start(); err != nil {
		b.Fatal(err)
	}
	go func() { ended <- cmd.Wait() }()
	for kB := 0.0; ; {
		select {
		case err := <-ended:
			if err != nil {
				b.Fatal(args, err)
			}
			return kB * 1024 / 1e6
		case <-time.After(5 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
			_, line, _ := strings.Cut(string(status), "VmHWM:")
			_, _ = fmt.Sscan(line, &kB) // it is gone once the process has ended
		}
	}
}
