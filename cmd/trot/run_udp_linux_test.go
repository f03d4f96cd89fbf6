package main

import (
	"bufio"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// everyUDPRobot is an environment variable and not a flag, since the tests run again in namespaces.
const everyUDPRobot = "TROT_EVERY_UDP_ROBOT"

// udpTest runs in namespaces, with the robots' usual addresses on Far. A slow one is left to `make backends`.
func udpTest(t *testing.T, slow bool, test func(far netns.Host)) {
	if slow && os.Getenv(everyUDPRobot) == "" {
		t.Skip("`make backends` runs this")
	}
	netns.RunWitnessed(t, func(hosts netns.Hosts) {
		hosts.Far.IP("address", "add", "192.168.123.10/24", "dev", netns.Cable)
		hosts.Far.IP("address", "add", "192.168.1.120/24", "dev", netns.Cable)
		hosts.Near.IP("address", "add", "192.168.1.99/24", "dev", netns.Cable)
		test(hosts.Far)
	})
}

func serveUDPRobot(t *testing.T, far netns.Host, robot string) *running {
	r := &running{Cmd: trotProcess(t, "sim", "--robot", robot, "--network", netns.Cable, "--json")}
	r.Stdout = &r.stdout
	r.lines = bufio.NewScanner(must.Get(r.StderrPipe()))
	far.Start(r.Cmd)
	r.await(t, "ready")
	return r
}

func stopUDPRobot(t *testing.T, r *running) (got simResult) {
	t.Helper()
	_ = r.Process.Signal(syscall.SIGINT)
	r.finish(t).expect(t, exitOK).decode(t, &got)
	return got
}

// udpRobotFile gives a preset's name, or a robot.yaml that adds hardware to it.
func udpRobotFile(t *testing.T, base, hardware string) string {
	if hardware == "" {
		return base
	}
	path := filepath.Join(t.TempDir(), "robot.yaml")
	if err := os.WriteFile(path, []byte("format: 1\nbase: "+base+"\nhardware: "+hardware+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

var udpRobots = []struct{ name, base, hardware string }{
	{"go1_old", "go1", "{unitree_udp: {layout: go1_old}}"},
	{"go1_masked", "go1", "{unitree_udp: {layout: go1, crc: masked}}"},
	{"a1", "a1", ""},
	{"aliengo", "aliengo", ""},
	{"lite3", "lite3", "{lite3: {sim_host: 192.168.1.99}}"},
}

func TestAGo1WalksOverUDP(t *testing.T) {
	t.Parallel()
	onnx := testenv.Shared(t, "policies", "go1-playground", "policy.onnx")
	udpTest(t, false, func(far netns.Host) {
		policy := filepath.Join(t.TempDir(), "walk")
		trot("import", onnx, "--preset", "playground-go1", "--robot", "go1", "-o", policy).expect(t, exitOK)
		robot := serveUDPRobot(t, far, "go1")
		startTrot(t, nil, "run", policy, "--robot", "go1", "--network", netns.Cable,
			"--auto", "--command", "0.5,0,0", "--duration", "3s").finish(t).expect(t, exitOK, "no fault")
		// 3 s at 0.5 m/s, less the start.
		if got := stopUDPRobot(t, robot); got.Sim.Fell || got.Motors != "damping" || got.Position[0] < 1.1 {
			t.Errorf("%+v", got)
		}
	})
}

func TestOtherRobotsStandAndSitOverUDP(t *testing.T) {
	for _, c := range udpRobots {
		t.Run(c.name, func(t *testing.T) {
			udpTest(t, true, func(far netns.Host) {
				file := udpRobotFile(t, c.base, c.hardware)
				policy := configtest.HoldingPolicy(t, must.Get(config.LoadRobot(file)))
				robot := serveUDPRobot(t, far, file)
				startTrot(t, nil, "doctor", "--robot", file, "--network", netns.Cable).finish(t).
					expect(t, exitOK, "cable0 is up", "states a second", " 0 failed")
				startTrot(t, nil, "run", policy, "--robot", file, "--network", netns.Cable,
					"--auto", "--duration", "1s").finish(t).expect(t, exitOK, "sitting_down", "no fault")
				if got := stopUDPRobot(t, robot); got.Sim.Fell || got.Motors != "damping" {
					t.Errorf("%+v", got)
				}
			})
		})
	}
}

// The emulated Go1 keeps its last command for ever, and a Lite3 for a second, so only the watcher can have damped it.
func TestAKilledOrFrozenRunIsDampedOverUDP(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, base, hardware string
		signal               syscall.Signal
		slow                 bool
	}{
		{"go1_killed", "go1", "", syscall.SIGKILL, false},
		{"go1_frozen", "go1", "", syscall.SIGSTOP, true},
		{"lite3_killed", "lite3", "{lite3: {sim_host: 192.168.1.99}}", syscall.SIGKILL, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			udpTest(t, c.slow, func(far netns.Host) {
				file := udpRobotFile(t, c.base, c.hardware)
				policy := configtest.HoldingPolicy(t, must.Get(config.LoadRobot(file)))
				robot := serveUDPRobot(t, far, file)
				run := startTrot(t, nil, "run", policy, "--robot", file, "--network", netns.Cable, "--auto")
				run.await(t, "standing_up")
				time.Sleep(300 * time.Millisecond)
				_ = run.Process.Signal(c.signal)
				time.Sleep(600 * time.Millisecond)
				if got := stopUDPRobot(t, robot); got.Motors != "damping" || got.WatchdogTrips != 0 {
					t.Errorf("%+v", got)
				}
				_ = run.Process.Kill()
				run.finish(t)
			})
		})
	}
}

func TestAnInterfaceOnAnotherSubnetIsNamed(t *testing.T) {
	netns.Run(t, func(netns.Hosts) {
		for robot, address := range map[string]string{"go1": "192.168.123.10", "lite3": "192.168.1.120"} {
			trot("doctor", "--robot", robot, "--network", netns.WiFi).expect(t, exitFailed, "cannot reach "+address)
		}
	})
}
