package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/testenv/netns"
	"github.com/trotrt/trot/internal/testenv/witness"
)

func TestSimSendsScansToARun(t *testing.T) {
	if witness.Supervise(t) {
		return
	}
	dir := t.TempDir()
	port, socket := filepath.Join(dir, "robot"), filepath.Join(dir, "s")
	robot := startTrot(t, nil, "sim", "--robot", "demo", "--link", port, "--scan-to", socket)
	robot.await(t, "ready")
	run := startTrot(t, nil, "run", demoSeeing(t, smallScan), "--robot", "demo", "--port", port, "--socket", socket,
		"--auto", "--duration", "500ms", "--no-log")
	robot.await(t, `takes the scans ["height_scan"]`)
	run.await(t, "s  policy")
	run.finish(t).expect(t, exitOK)
	_ = robot.Process.Signal(os.Interrupt)
	robot.finish(t).expect(t, exitOK)
}

func TestCycloneFilmsAndTheLogReplays(t *testing.T) {
	withPeer(t, buildCyclone, func(hosts netns.Hosts, program string) {
		peer := startPeer(t, hosts.Near, program, "lo")
		peer.do("film 128")
		port, log := filepath.Join(t.TempDir(), "robot"), filepath.Join(t.TempDir(), "run.mcap")
		startTrot(t, nil, "sim", "--robot", "demo", "--link", port).await(t, "ready")
		run := startTrot(t, nil, "run", demoSeeing(t, depthImage), "--robot", "demo", "--port", port, "--ros", "lo",
			"--auto", "--no-socket", "--log", log)
		run.await(t, "s  policy")
		time.Sleep(time.Second)
		peer.do("film 0")
		run.await(t, "fault external_stale")
		run.finish(t).expect(t, exitFailed)
		trot("replay", log).expect(t, exitOK, "bit for bit")

		walked := 0
		opened := must.Get(record.Open(log))
		defer opened.Close()
		must.Get(0, opened.Each(func(tick *record.Tick) error {
			pixels := tick.In.External[0].Values
			if tick.Out.Mode == control.ModePolicy &&
				slices.Equal([]float32{pixels[0], pixels[16000]}, []float32{0, 16}) {
				walked++
			}
			return nil
		}))
		if walked < 50 {
			t.Errorf("the log has the frame on %d ticks of walking", walked)
		}
	})
}
