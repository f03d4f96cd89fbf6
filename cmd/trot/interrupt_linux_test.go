package main

import (
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func TestASignalLeavesNoUnfinishedFile(t *testing.T) {
	// Both are large enough to take far longer to write than the test takes to notice.
	log := recordtest.NewRun(must.Get(config.DemoPolicy())).Record(t, 30_000)
	model := filepath.Join(t.TempDir(), "policy.onnx")
	must.Get(0, os.CopyFS(filepath.Dir(model), onnxtest.Dense(48, 2048, 2048, 12).FS("policy.onnx")))
	for _, c := range []struct {
		signal syscall.Signal
		args   []string
	}{
		{syscall.SIGINT, []string{"report", log, "-o", "a.html"}},
		{syscall.SIGHUP, []string{"replay", log, "--export", "a.npz"}},
		{syscall.SIGTERM, []string{"import", model, "--preset", "legged-gym", "--robot", "go2", "-o", "a"}},
	} {
		t.Run(c.args[0], func(t *testing.T) {
			// A child inherits a signal that is ignored, as under nohup, but not one that is caught.
			caught := make(chan os.Signal, 1)
			signal.Notify(caught, c.signal)
			defer signal.Stop(caught)

			cmd := trotProcess(t, c.args...)
			cmd.Dir = t.TempDir()
			must.Get(0, cmd.Start())
			for start := time.Now(); len(must.Get(os.ReadDir(cmd.Dir))) == 0 && time.Since(start) < 30*time.Second; {
				time.Sleep(200 * time.Microsecond)
			}
			_ = cmd.Process.Signal(c.signal)
			_ = cmd.Wait()
			if left := must.Get(filepath.Glob(filepath.Join(cmd.Dir, ".*"))); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
			status, _ := cmd.ProcessState.Sys().(syscall.WaitStatus)
			if status.Signal() != c.signal && !cmd.ProcessState.Success() {
				t.Errorf("it ended with %v", cmd.ProcessState)
			}
		})
	}
}
