package main

import (
	"context"
	"encoding/binary"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds/ddstest"
	"github.com/trotrt/trot/internal/hal/factory"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/realtime"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/netns"
)

// buildGo2 compiles the peer in testdata/go2 as "peer", and imports a policy as "walk", into a new folder.
func buildGo2(t *testing.T) string {
	dir, source := t.TempDir(), must.Get(filepath.Abs("testdata/go2"))
	testenv.Path(t, "/usr/include/dds/dds.h", "Cyclone DDS")
	compile(t, dir, "idlc", source+"/go2.idl")
	compile(t, dir, "cc", "-O2", "-Wall", "-Wextra", "-Werror", "-I.", source+"/go2.c", "go2.c", "-lddsc", "-o", "peer")
	trot("import", testenv.Shared(t, "policies", "go2-robotlab"), "--robot", "go2", "-o", dir+"/walk").expect(t, exitOK)
	return dir
}

// go2Sensed and go2Driven are the structs of go2.c.
type (
	go2Sensed struct {
		Quaternion         [4]float32
		Gyro, Acceleration [3]float32
		Q, DQ, Tau         [12]float32
		Mishap             go2Mishap
	}
	go2Mishap struct{ Keys, Mute, Rival, LossPercent uint32 }
	go2Driven struct {
		Q, DQ, Tau, Kp, Kd                    [12]float32
		Commands, Early, Bad, Released, Drops uint32
	}
)

// go2Seen is what the robot has done so far.
type go2Seen struct {
	go2Driven
	drive     hal.Drive
	since, at time.Duration // when that drive began, and now
	travelled float64       // m, forward
	fell      bool
}

// cycloneGo2 is that peer on the far host, with a simulated body.
type cycloneGo2 struct {
	t      *testing.T
	mu     sync.Mutex
	mishap go2Mishap
	seen   go2Seen
}

func startGo2(t *testing.T, hosts netns.Hosts, program string, args ...string) *cycloneGo2 {
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(),
		`CYCLONEDDS_URI=<General><Interfaces><NetworkInterface name="`+netns.Cable+`"/></Interfaces></General>`)
	cmd.Stderr = os.Stderr
	input, output := must.Get(cmd.StdinPipe()), must.Get(cmd.StdoutPipe())
	// Fd makes reads block in the kernel. Through Go's poller they would cost several times the physics.
	output.(*os.File).Fd()
	t.Cleanup(realtime.AddProcessors())
	// A robot does not wait its turn behind other programs. The peer inherits this.
	t.Cleanup(realtime.RaiseProcess())
	hosts.Far.Start(cmd)
	g := &cycloneGo2{t: t}
	var running sync.WaitGroup
	running.Go(func() {
		if err := g.live(t.Context(), input, output); err != nil {
			t.Errorf("the robot failed: %v", err)
		}
	})
	t.Cleanup(running.Wait)
	g.await("the robot to stand", func(s go2Seen) bool { return s.drive == hal.Active && s.at-s.since > time.Second })
	return g
}

func (g *cycloneGo2) live(ctx context.Context, input io.Writer, output io.Reader) error {
	const period = 2 * time.Millisecond
	body := &must.Get(config.LoadRobot("go2")).Description
	world := must.Get(sim.New(body))
	motors := factory.NewMotors(world, body)
	var clk clock.Real
	var pacer clock.Pacer
	var seen go2Seen
	for start := clk.Now(); ctx.Err() == nil && world.Err() == nil; clk.SleepUntil((seen.at/period + 1) * period) {
		now := clk.Now()
		pacer.Yield(now)
		world.AdvanceTo(now - start)
		truth, s := world.Truth(), motors.Sense()
		seen.travelled += truth.LinearVelocity[0] * (now - seen.at).Seconds()
		seen.at, seen.fell = now, truth.Fell
		g.mu.Lock()
		sensed := go2Sensed{
			s.Quaternion, s.Gyro, s.Acceleration,
			[12]float32(s.Position[:]), [12]float32(s.Velocity[:]), [12]float32(s.Torque[:]), g.mishap,
		}
		g.mu.Unlock()
		if err := binary.Write(input, binary.NativeEndian, &sensed); err != nil {
			return err
		}
		if err := binary.Read(output, binary.NativeEndian, &seen.go2Driven); err != nil {
			return err
		}
		motors.Follow(seen.command())
		if motors.Drive() != seen.drive {
			seen.drive, seen.since = motors.Drive(), clk.Now()
		}
		g.mu.Lock()
		g.seen = seen
		g.mu.Unlock()
	}
	return world.Err()
}

func (d *go2Driven) command() *hal.Command {
	var c hal.Command
	for i := range d.Q {
		c.Position[i], c.Velocity[i], c.Torque[i], c.Kp[i], c.Kd[i] = d.Q[i], d.DQ[i], d.Tau[i], d.Kp[i], d.Kd[i]
	}
	return &c
}

func (g *cycloneGo2) suffer(m go2Mishap) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mishap = m
}

func (g *cycloneGo2) now() go2Seen {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.seen
}

func (g *cycloneGo2) await(what string, done func(go2Seen) bool) go2Seen {
	g.t.Helper()
	ddstest.Await(g.t, what, func() bool {
		time.Sleep(10 * time.Millisecond)
		return done(g.now())
	})
	return g.now()
}
