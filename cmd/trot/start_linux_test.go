package main

import (
	"bufio"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"
)

var (
	startPolicy = flag.String("policy", "demo", "for BenchmarkStart")
	startRobot  = flag.String("robot", "demo", "for BenchmarkStart")
)

// BenchmarkStart times the real binary from its start to its first tick, and reads its peak memory once it walks.
func BenchmarkStart(b *testing.B) {
	binary, link := filepath.Join(b.TempDir(), "trot"), filepath.Join(b.TempDir(), "tty")
	build := exec.CommandContext(b.Context(), "go", "build", "-o", binary, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	start := func(args ...string) (*exec.Cmd, func(string)) {
		cmd := exec.CommandContext(b.Context(), binary, args...)
		progress, _ := cmd.StderrPipe()
		if err := cmd.Start(); err != nil {
			b.Fatal(err)
		}
		lines := bufio.NewScanner(progress)
		return cmd, func(phrase string) {
			for !strings.Contains(lines.Text(), phrase) {
				if !lines.Scan() {
					b.Fatalf("trot %s ended before %q", args[0], phrase)
				}
			}
		}
	}
	_, await := start("sim", "--robot", *startRobot, "--link", link)
	await("ready")
	var total time.Duration
	var peakKB int
	for b.Loop() {
		began := time.Now()
		run, await := start("run", *startPolicy, "--robot", *startRobot, "--port", link, "--auto", "--duration", "2s")
		await("standing_up")
		total += time.Since(began)
		await("sitting_down")
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", run.Process.Pid))
		kB, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
		peakKB = max(peakKB, kB)
		await("passive")
		if err := run.Wait(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(total.Seconds()*1e3/float64(b.N), "ms-to-first-tick")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}
