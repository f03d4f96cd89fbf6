//go:build linux

package firmware

import (
	"context"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/hostfw"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// patience bounds each wait in real time. Only a failure uses it up.
const patience = time.Minute

// serve runs a server until the test ends. What its devices touch belongs to whoever holds the lock returned.
func serve(t *testing.T, s *port.Server, advance func(time.Duration)) *sync.Mutex {
	var mu sync.Mutex
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() {
		mu.Lock()
		defer mu.Unlock()
		done <- s.Run(ctx, func(now time.Duration) {
			mu.Unlock()
			mu.Lock() //nolint:staticcheck // lets the test in
			advance(now)
		})
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			t.Error(err)
		}
		s.Close()
	})
	return &mu
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

// startHostPort runs the Linux port on ptys. The lock guards the plant.
func startHostPort(t *testing.T, p peripherals, advance func(time.Duration)) (*hostfw.Firmware, *sync.Mutex) {
	var server port.Server
	config := hostfw.Config{IMU: must.Get(server.Add(p.devices[imuUART], ""))}
	for _, dev := range p.devices[:buses] {
		config.Buses = append(config.Buses, must.Get(server.Add(dev, "")))
	}
	mu := serve(t, &server, advance)
	fw, err := hostfw.Start(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := fw.Close(); err != nil {
			t.Error(err)
		}
	})
	return fw, mu
}

func TestHostPort(t *testing.T) {
	t.Chdir(build(t, "host", "gcc"))
	t.Setenv("PATH", must.Get(filepath.Abs("build")))
	_, err := hostfw.Start(hostfw.Config{IMU: "Makefile"})
	if err == nil || !strings.Contains(err.Error(), "Makefile: not a serial port") {
		t.Errorf("got %v", err)
	}

	r := devicetest.New(t, func(*devicetest.Rig) port.Device { return nil })
	p := attach(&r.Plant, r.Config)
	fw, mu := startHostPort(t, p, func(time.Duration) {})
	robot, err := bridge.Open(port.Serial(fw.Port, bridge.DefaultBaud, nil), clock.Real{}, r.Config)
	if err != nil {
		t.Fatal(err)
	}
	defer robot.Close()

	// A busy machine can trip the firmware at any time, so each step is tried until it works.
	var state hal.State
	tick := func(drive hal.Drive) bool {
		_ = robot.Write(devicetest.Command(drive))
		return robot.Read(&state) == nil
	}
	motorsDamp := func() bool {
		mu.Lock()
		defer mu.Unlock()
		return p.Safe()
	}
	arm := func() {
		until(t, "arming", func() bool { return tick(hal.Limp) && tick(hal.Active) && state.Armed })
		until(t, "the motors to follow", func() bool {
			if tick(hal.Active) && !state.Armed {
				tick(hal.Limp)
			}
			return !motorsDamp()
		})
	}

	arm()
	_ = fw.SetStop(true)
	until(t, "the stop", func() bool {
		return tick(hal.Active) && state.Faults&hal.FaultEmergencyStop != 0 && motorsDamp()
	})
	_ = fw.SetStop(false)
	arm()
	until(t, "the watchdog", motorsDamp)
	arm()
	fw.Close()
	until(t, "damping at exit", motorsDamp)
}
