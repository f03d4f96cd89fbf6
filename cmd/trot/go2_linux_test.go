package main

import (
	"math"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/factory/watcher"
	"github.com/trotrt/trot/internal/testenv/netns"
)

const keysL2B = 1<<5 | 1<<9

// go2Trial is a Go2 on Cyclone DDS across a cable, and a policy for it.
type go2Trial struct {
	*cycloneGo2
	policy string
}

func (g go2Trial) start() *running {
	return startTrot(g.t, nil,
		"run", g.policy, "--robot", "go2", "--network", netns.Cable, "--auto", "--command", "0.5,0,0",
		"--no-log", "--socket", filepath.Join(g.t.TempDir(), "s"),
	)
}

// refused runs beside another publisher.
func (g go2Trial) refused() {
	g.t.Helper()
	before := g.now()
	g.suffer(go2Mishap{Rival: 1})
	g.start().finish(g.t).expect(g.t, exitFailed, "another program", "publishes commands")
	g.suffer(go2Mishap{})
	if after := g.now(); after.Commands != before.Commands || after.Released != before.Released {
		g.t.Errorf("beside another publisher, the robot went from %+v to %+v", before, after)
	}
}

// walk takes the robot over, and walks it with no loss and then with a tenth of all datagrams lost.
func (g go2Trial) walk() *running {
	g.t.Helper()
	run := g.start()
	run.await(g.t, "s  policy")
	time.Sleep(time.Second) // to get up to speed
	for _, loss := range []uint32{0, 10} {
		g.suffer(go2Mishap{LossPercent: loss})
		from := g.now()
		time.Sleep(2 * time.Second)
		to := g.now()
		span := (to.at - from.at).Seconds()
		speed, rate := (to.travelled-from.travelled)/span, float64(to.Commands-from.Commands)/span
		g.t.Logf("with %d%% lost: %.2f m/s, on %.0f commands a second", loss, speed, rate)
		if math.Abs(speed-0.49) > 0.1 || to.fell || to.drive != hal.Active || loss > 0 && rate > 480 {
			_ = run.Process.Signal(os.Interrupt)
			g.t.Fatalf("the robot is at %+v\n%s", to, run.finish(g.t).stderr)
		}
	}
	g.suffer(go2Mishap{})
	return run
}

// dampsWithin does something to a robot that is driven.
func (g go2Trial) dampsWithin(limit time.Duration, cause string, do func()) {
	g.t.Helper()
	g.await("the robot to be driven", func(s go2Seen) bool {
		return s.drive == hal.Active && s.at-s.since > 100*time.Millisecond
	})
	start := clock.Real{}.Now()
	do()
	damped := g.await("damping after "+cause, func(s go2Seen) bool { return s.drive == hal.Damp })
	took := damped.since - start
	g.t.Logf("damping came %.0f ms after %s", took.Seconds()*1000, cause)
	if took < 0 || took > limit {
		g.t.Errorf("the limit is %v", limit)
	}
}

// killed has a run die while it stands the robot up.
func (g go2Trial) killed() {
	g.t.Helper()
	run := g.start()
	run.await(g.t, "standing_up")
	g.dampsWithin(100*time.Millisecond, "kill -9", func() { _ = run.Process.Kill() })
	run.finish(g.t)
}

func (g go2Trial) frozen() {
	g.t.Helper()
	run := g.start()
	run.await(g.t, "standing_up")
	g.dampsWithin(watcher.Silence+100*time.Millisecond, "SIGSTOP", func() { _ = run.Process.Signal(syscall.SIGSTOP) })
	time.Sleep(250 * time.Millisecond) // the watcher's burst
	before := g.now()
	_ = run.Process.Signal(syscall.SIGCONT)
	run.finish(g.t).expect(g.t, exitFailed)
	if after := g.now(); after.since != before.since || after.Commands < before.Commands+50 {
		g.t.Errorf("a run that wakes up should be heard, and only damp; the robot went from %+v to %+v", before, after)
	}
}

func TestAGo2OnCyclone(t *testing.T) {
	// Each case runs in a process of its own, which finds what was built here.
	const key = "TROT_TEST_GO2"
	if os.Getenv(key) == "" {
		_ = os.Setenv(key, buildGo2(t)) //nolint:usetesting // t.Setenv forbids parallel cases
		t.Cleanup(func() { _ = os.Unsetenv(key) })
	}
	dir := os.Getenv(key)
	try := func(name string, peerArgs []string, story func(go2Trial)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			netns.RunWitnessed(t, func(hosts netns.Hosts) {
				g := go2Trial{startGo2(t, hosts, dir+"/peer", peerArgs...), dir + "/walk"}
				story(g)
				if s := g.now(); s.Early+s.Bad+s.Drops > 0 || s.drive != hal.Damp {
					t.Errorf("unsafe command: %d before the release, %d bad, %d drops, and in the end %+v",
						s.Early, s.Bad, s.Drops, s)
				}
			})
		})
	}
	try("best effort", nil, func(g go2Trial) {
		g.refused()
		run := g.walk()
		g.dampsWithin(100*time.Millisecond, "the last state", func() { g.suffer(go2Mishap{Mute: 1}) })
		run.finish(g.t).expect(g.t, exitFailed, "fault state_missing")
		g.refused()
		g.killed()
	})
	try("reliable", []string{"reliable"}, func(g go2Trial) {
		run := g.walk()
		g.dampsWithin(100*time.Millisecond, "L2+B", func() { g.suffer(go2Mishap{Keys: keysL2B}) })
		run.finish(g.t).expect(g.t, exitFailed, "fault emergency_stop")
		g.suffer(go2Mishap{})
		g.frozen()
		g.killed()
	})
}
