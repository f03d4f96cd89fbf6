//go:build linux

package firmware

import (
	"bytes"
	"math"
	"os/exec"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
)

// host is a host in lock step: it goes on only once the device has answered.
type host struct {
	*testing.T
	mu     *sync.Mutex
	seq    uint16
	out    []byte
	parser wire.Parser
	frames chan wire.Frame
}

func (h *host) Tick(_ time.Duration, out []byte) []byte {
	out, h.out = append(out, h.out...), nil
	return out
}

func (h *host) Receive(_ time.Duration, in, reply []byte) []byte {
	for _, b := range in {
		if f, ok := h.parser.Feed(b); ok {
			f.Payload = bytes.Clone(f.Payload)
			h.frames <- f
		}
	}
	return reply
}

func (h *host) send(kind wire.Kind, payload []byte) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.seq++
	h.out = wire.Frame{Kind: kind, Seq: h.seq, Payload: payload}.Append(h.out)
}

// ask repeats a request until it is answered: the firmware is silent while it starts.
func (h *host) ask(kind wire.Kind, payload []byte, want wire.Kind) []byte {
	h.Helper()
	var f wire.Frame
	first := h.seq + 1
	until(h.T, "a reply", func() bool {
		h.send(kind, payload)
		for timeout := time.After(500 * time.Millisecond); ; {
			select {
			case f = <-h.frames:
				if f.Seq >= first {
					return true
				}
			case <-timeout:
				return false
			}
		}
	})
	if f.Kind != want {
		h.Fatalf("frame %#x was answered by %#x %q", kind, f.Kind, f.Payload)
	}
	return f.Payload
}

// paced ticks an IMU by the firmware's time, which it tells from the packets on a bus.
type paced struct {
	port.Device
	bus *counted
}

func (p paced) Tick(_ time.Duration, out []byte) []byte { return p.Device.Tick(p.bus.now(), out) }

type counted struct {
	port.Device
	bytes int
}

func (c *counted) Receive(now time.Duration, in, reply []byte) []byte {
	c.bytes += len(in)
	return c.Device.Receive(now, in, reply)
}

// now takes the bus to be an unused one, with a broadcast each 2 ms.
func (c *counted) now() time.Duration { return time.Duration(c.bytes/17) * 2 * time.Millisecond }

// TestImageInQEMU runs the flashable image. Its time is a count of instructions, so it runs
// far slower than the wall clock, and slower still on a busy machine.
func TestImageInQEMU(t *testing.T) {
	dir := build(t, "stm32", "arm-none-eabi-gcc", "qemu-system-arm")
	r := devicetest.New(t, func(*devicetest.Rig) port.Device { return nil })
	r.Config.Description = devicetest.Describe(9) // the fourth bus stays unused, as a clock
	r.Config.Motors = bridge.DefaultMotors(9)
	p := attach(&r.Plant, r.Config)
	clock := &counted{Device: p.devices[3]}
	h := &host{T: t, frames: make(chan wire.Frame, 1000)}

	var server port.Server
	cmd := exec.Command("qemu-system-arm", "-M", "netduinoplus2", "-display", "none", "-monitor", "none",
		"-icount", "shift=0", "-kernel", "build/trot-stm32f405.bin")
	uarts := []port.Device{h, p.devices[0], p.devices[1], p.devices[2], clock, paced{p.devices[imuUART], clock}}
	for _, dev := range uarts {
		cmd.Args = append(cmd.Args, "-serial", must.Get(server.Add(dev, "")))
	}
	h.mu = serve(t, &server, func(time.Duration) {})
	var log bytes.Buffer
	cmd.Dir, cmd.Stderr, cmd.SysProcAttr = dir, &log, &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		if log.Len() > 0 {
			t.Log(&log)
		}
	}()

	var state hal.State
	command := wire.Command{Command: *devicetest.Command(hal.Active), Arm: true}
	poll := func() hal.State {
		t.Helper()
		if err := wire.DecodeState(h.ask(wire.KindPoll, nil, wire.KindState), &state, 9); err != nil {
			t.Fatal(err)
		}
		return state
	}
	motors := func(kp, kd float32) (at time.Duration) {
		t.Helper()
		until(h.T, "the motors' gains", func() bool {
			h.mu.Lock()
			defer h.mu.Unlock()
			at = clock.now()
			for i := range 9 {
				c := &r.Plant.Command
				gainsFit := devicetest.Near(c.Kp[i], kp, 0.04) && devicetest.Near(c.Kd[i], kd, 0.04)
				if !gainsFit || kp > 0 && !devicetest.Near(c.Position[i], 0.75, 1e-3) {
					return false
				}
			}
			return true
		})
		return at
	}
	arm := func() time.Duration {
		t.Helper()
		command.Request++
		h.send(wire.KindCommand, command.Append(nil, 9))
		return motors(20, 0.5)
	}

	motors(0, 2) // the broadcast, with no host
	var info wire.Info
	err := info.Decode(h.ask(wire.KindHello, nil, wire.KindInfo))
	if err != nil || info.Version != wire.Version || info.Watchdog != hal.WatchdogTimeout {
		t.Fatalf("%+v, %v", info, err)
	}
	if !info.RoughClock {
		t.Error("QEMU has no crystal, and the firmware does not say so")
	}
	h.ask(wire.KindPoll, nil, wire.KindNoSession)
	h.ask(wire.KindConfigure, must.Get(r.Config.Message()).Append(nil), wire.KindAccept)
	poll()
	readsRest := devicetest.Near(state.Position[8], 0.5, 1e-3) && devicetest.Near(state.Acceleration[2], 9.81, 0.03)
	if state.Armed || state.Faults != 0 || !readsRest {
		t.Fatalf("at rest: %+v", state)
	}

	arm()
	if !poll().Armed {
		t.Fatalf("not armed: %v", state.Faults)
	}
	bad := command
	bad.Position[4] = float32(math.NaN())
	h.send(wire.KindCommand, bad.Append(nil, 9))
	motors(0, 3)
	if poll().Armed || state.Faults&hal.FaultCommand == 0 {
		t.Fatalf("after a NaN: armed %v, faults %v", state.Armed, state.Faults)
	}

	armed := arm()
	silence := motors(0, 3) - armed
	if poll().Armed || state.Faults != hal.FaultWatchdog {
		t.Fatalf("after silence: armed %v, faults %v", state.Armed, state.Faults)
	}
	t.Logf("damped after %v of the firmware's time", silence)
}
