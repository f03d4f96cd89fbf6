package main

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// go2With writes the file of a Go2 that has these settings.
func go2With(t testing.TB, settings string) string {
	path := filepath.Join(t.TempDir(), "robot.yaml")
	text := "format: 1\nbase: go2\nhardware: {unitree_dds: {" + settings + "}}\n"
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAGo2sDomainAndAddressAreSettings(t *testing.T) {
	t.Parallel()
	netns.RunWitnessed(t, func(netns.Hosts) {
		simulator := go2With(t, "interface: lo, domain: 1")
		startTrot(t, nil, "sim", "--robot", simulator, "--network", "lo").await(t, "ready")
		trot("doctor", "--robot", "go2", "--network", "lo").expect(t, exitFailed, "no robot answers in DDS domain 0")
		trot("doctor", "--robot", simulator).expect(t, exitOK, "states a second", `"mcf", is running`)

		trot("doctor", "--robot", "go2", "--network", netns.WiFi).expect(t, exitFailed, "cannot reach 192.168.123.161")
		trot("doctor", "--robot", go2With(t, "address: "+netns.FarWiFiAddress), "--network", netns.Cable).
			expect(t, exitFailed, "cannot reach "+netns.FarWiFiAddress)
		trot("doctor", "--robot", go2With(t, "domain: 233")).expect(t, exitUsage, "232")
		trot("doctor", "--robot", go2With(t, "address: robot.local")).expect(t, exitUsage, "IPv4 address")
	})
}

// So it was released, before the preset knew a protocol.
func TestAGo2OnAPortIsABridge(t *testing.T) {
	port := filepath.Join(t.TempDir(), "robot")
	simulator := startTrot(t, nil, "sim", "--robot", "go2", "--link", port)
	simulator.await(t, "ready")
	robot := must.Get(config.LoadRobot("go2"))
	run := startTrot(t, nil, "run", configtest.HoldingPolicy(t, robot), "--robot", "go2", "--port", port,
		"--no-log", "--socket", filepath.Join(t.TempDir(), "s"))
	run.await(t, "Listening on") // after the handshake
	_ = run.Process.Kill()
	_ = simulator.Process.Kill()
	run.finish(t)
	simulator.finish(t)
	if robot.Hardware.IsFactory() || robot.Limits.BatteryWarn != 0 {
		t.Errorf("the preset has the hardware %+v, and the limits %+v", robot.Hardware, robot.Limits)
	}
	trot("run", configtest.HoldingPolicy(t, robot), "--robot", "go2").expect(t, exitUsage, "--port", "--network")
}

func processorTime() time.Duration {
	var u syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &u) // it cannot fail
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// BenchmarkWalkOverDDS counts every goroutine of a walk in real time. The robot is a process apart, on loopback.
// A minute is -benchtime 3000x.
func BenchmarkWalkOverDDS(b *testing.B) {
	file, walk := go2With(b, "interface: lo, domain: 213"), filepath.Join(b.TempDir(), "walk")
	source := testenv.Shared(b, "policies", "go2-robotlab")
	if output, err := trotProcess(b, "import", source, "--robot", "go2", "-o", walk).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	simulator := trotProcess(b, "sim", "--robot", file, "--network", "lo")
	if err := simulator.Start(); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = simulator.Wait() }) // it ends with the benchmark's context
	asTrotRuns := realtime.Default
	asTrotRuns.Process = true
	s := must.Get(session.Open(session.Plan{
		Robot: must.Get(config.LoadRobot(file)), Policies: []*policy.Policy{must.Get(config.LoadPolicy(walk))},
		Connect: session.OnHardware(hardware.Options{}), Realtime: asTrotRuns,
		Auto: true, Command: [3]float32{0.5},
	}))
	defer s.Close()

	ages := make([]time.Duration, 0, 1<<20)
	var before, after runtime.MemStats
	var used time.Duration
	err := s.RunUntil(func(t *loop.Tick) bool {
		if t.Out.Mode != control.ModePolicy {
			return t.Out.Mode == control.ModeDamping || len(ages) > 0 || s.Status().Time > time.Minute
		}
		more := b.Loop()
		if len(ages) == 0 {
			runtime.ReadMemStats(&before)
			used = processorTime()
		}
		ages = append(ages, t.In.State.Age)
		if !more {
			used = processorTime() - used
			runtime.ReadMemStats(&after)
		}
		return !more
	})
	if err != nil || after.Mallocs == 0 {
		sum := s.Summary()
		b.Fatalf("the walk ended after %d ticks, with %d missed and the rules %v: %v, %v",
			sum.PolicyTicks, sum.MissedTicks, sum.Rules, sum.Fault, err)
	}
	slices.Sort(ages)
	b.ReportMetric(float64(after.Mallocs-before.Mallocs), "allocations")
	b.ReportMetric(100*used.Seconds()/b.Elapsed().Seconds(), "%-of-a-core")
	b.ReportMetric(float64(ages[len(ages)/2].Microseconds()), "age-median-us")
	b.ReportMetric(float64(ages[len(ages)*99/100].Microseconds()), "age-p99-us")
	b.ReportMetric(float64(ages[len(ages)-1].Microseconds()), "age-worst-us")
}
