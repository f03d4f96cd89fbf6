package devicetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

// runFaster has the tests of raised rates and short commands.
func runFaster(t *testing.T, boot Boot) {
	for name, test := range map[string]func(*Rig){
		"under a millisecond": underAMillisecond, "poor line": poorLine, "slow adapter": slowAdapter,
		"lost answer to a switch": lostSwitched, "killed host": killedHost, "paused host": pausedHost,
		"burst of noise": burstOfNoise, "unplug at speed": func(r *Rig) { unplug(r.Open()); r.wantBaud(4e6) },
		"reset at speed": func(r *Rig) { resetAtSpeed(r, boot) }, "no loss leaves old gains": noOldGains,
	} {
		t.Run(name, func(t *testing.T) {
			r := New(t, boot)
			r.Config.MaxBaud = bridge.DefaultMaxBaud
			test(r)
		})
	}
}

func (r *Rig) wantBaud(want int) {
	r.Helper()
	if host := r.Host.Links()[0].Baud; host != want || max(r.Baud(), bridge.DefaultBaud) != want {
		r.Fatalf("the host is at %d baud and the device at %d; want %d", host, r.Baud(), want)
	}
}

func underAMillisecond(r *Rig) {
	r.Open().Arm().wantBaud(4e6)
	var sent int
	r.Tamper = func(f wire.Frame) []byte { sent += len(pass(f)); return pass(f) }
	c := Command(hal.Active)
	c.Position[0] = 0.7
	_ = r.Run(1, c)
	read, _ := wire.CycleSize(12, r.Host.Signals())
	if want := wire.FrameSize(0) + 63; sent != want || port.WireTime(read+63, 4e6) > 700*time.Microsecond {
		r.Errorf("the host sent %d bytes, not %d, and a reading takes %d", sent, want, read)
	}
	if got := r.Plant.Command.Position[0]; !Near(got, 0.7, 1e-3) || r.State.LinkErrors != 0 {
		r.Errorf("the target is %g, with %d link errors", got, r.State.LinkErrors)
	}
	r.Host.Close()
	r.Sleep(5 * time.Millisecond)
	if r.Baud() != 0 {
		r.Errorf("the device was left at %d baud", r.Baud())
	}
	r.WantOutput(SelfDamps)
}

func poorLine(r *Rig) {
	for _, carries := range []int{3e6, bridge.DefaultBaud} {
		var warnings string
		r.Cable.Carries, r.Config.Warn = carries, func(w string) { warnings += w }
		r.Open().Arm().wantBaud(carries)
		if !strings.Contains(warnings, fmt.Sprint("did not carry 4000000 baud, and runs at ", carries)) {
			r.Errorf("warnings: %q", warnings)
		}
		r.Host.Close()
		r.Sleep(Period)
	}
	r.Config.Period = 2 * time.Millisecond
	if err := r.Dial(); err == nil || !strings.Contains(err.Error(), "921600 baud is too slow for 500 Hz") {
		r.Errorf("got %v", err)
	}
	r.Cable.Carries = 0
	r.Open().Arm()

	// The line gets worse under a running host.
	r.Cable.Carries = 2e6
	_ = r.Run(1000, Command(hal.Limp))
	r.Arm().wantBaud(2e6)
}

func slowAdapter(r *Rig) {
	r.Cable.Adapter, r.Config.Warn = 3e6, func(w string) { r.Error(w) }
	r.Open().Arm().wantBaud(3e6)
	r.Host.Close()
	r.Sleep(Period)
	r.Config.MaxBaud = 2_500_000
	r.Open().Arm().wantBaud(2e6)
}

// The device has switched, and the host does not know.
func lostSwitched(r *Rig) {
	lost := false
	r.Tamper = func(f wire.Frame) []byte {
		if f.Kind == wire.KindSwitch && !lost {
			lost = true
			f.Seq--
		}
		return pass(f)
	}
	r.Open().Arm().wantBaud(4e6)
}

func killedHost(r *Rig) {
	for _, next := range []int{4e6, bridge.DefaultBaud} {
		r.Config.MaxBaud = 4e6
		r.Open().Arm().Cable.Unplug()
		r.Cable.Plug()
		start := r.Clock.Now()
		r.Config.MaxBaud = next
		r.Open().wantBaud(next)
		if took := r.Clock.Now() - start; took > 300*time.Millisecond {
			r.Errorf("the next host took %v", took)
		}
		r.Expect(hal.Limp, SelfDamps, hal.FaultWatchdog)
		r.Arm().Host.Close()
		r.Sleep(Period)
	}
}

func pausedHost(r *Rig) {
	r.Open().Sleep(time.Second)
	r.Arm().wantBaud(4e6)
	if r.State.LinkErrors != 0 {
		r.Errorf("%d link errors", r.State.LinkErrors)
	}
}

// The device falls back under a host that is still there.
func burstOfNoise(r *Rig) {
	r.Open().Arm().Cable.Carries = 1
	_ = r.Run(15, Command(hal.Active))
	r.Cable.Carries = 0
	_ = r.Run(8, Command(hal.Active))
	r.Expect(hal.Active, SelfDamps, hal.FaultWatchdog)
	r.Arm().wantBaud(4e6)
}

func resetAtSpeed(r *Rig, boot Boot) {
	r.Open().Arm().Device = boot(r)
	if err := r.Run(6, Command(hal.Active)); !errors.Is(err, hal.ErrReset) {
		r.Fatalf("got %v, want a reset", err)
	}
	if err := r.Run(25, Command(hal.Active)); err != nil || r.State.Armed {
		r.Fatalf("%v; armed %t", err, r.State.Armed)
	}
	r.WantOutput(SelfDamps)
	r.wantBaud(4e6)
}

// noOldGains loses, damages and repeats frames while the gains change. Whenever a command does arrive,
// the motors must have every field of it, as if all commands were whole.
func noOldGains(r *Rig) {
	rng := rand.New(rand.NewPCG(17, 0))
	r.Open().Arm()
	var arrived bool
	var short, lostInARow int
	r.Tamper = func(f wire.Frame) []byte {
		isCommand := f.Kind != wire.KindPoll
		fate := rng.IntN(12)
		if isCommand && lostInARow == 3 { // one more would trip the watchdog
			fate = 11
		}
		if isCommand {
			arrived = fate > 1
		}
		if f.Kind == wire.KindShort {
			short++
		}
		switch fate {
		case 0:
			return nil
		case 1:
			return append(pass(f)[:8], 0)
		case 2:
			return append(pass(f), pass(f)...)
		}
		return pass(f)
	}
	c := Command(hal.Active)
	for tick := range 600 {
		for _, field := range []*[hal.MaxJoints]float32{&c.Position, &c.Velocity, &c.Kp, &c.Kd, &c.Torque} {
			if rng.IntN(4) == 0 {
				field[rng.IntN(12)] = float32(1+rng.IntN(4)) / 4
			}
		}
		r.Delay = rng.IntN(12) == 0 // the state is lost to this tick, and comes in the next
		_ = r.Run(1, c)
		lostInARow++
		if !arrived {
			continue
		}
		lostInARow = 0
		got := &r.Plant.Command
		for i := range 12 {
			gains := Near(got.Kp[i], c.Kp[i], 0.04) && Near(got.Kd[i], c.Kd[i], 0.04)
			targets := Near(got.Position[i], c.Position[i], 0.04) && Near(got.Velocity[i], c.Velocity[i], 0.04)
			if !gains || !targets || !Near(got.Torque[i], c.Torque[i], 0.04) {
				r.Fatalf("tick %d: joint %d has %+v; want %+v", tick, i, got, c)
			}
		}
	}
	if short < 200 {
		r.Errorf("only %d commands were short", short)
	}
}
