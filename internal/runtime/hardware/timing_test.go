package hardware_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/hal/port/porttest"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

// delay puts a slow adapter on the first line.
func (r *rig) delay(by time.Duration) *porttest.Delayed {
	line := r.noise[r.Lines[0].Name]
	adapter := &porttest.Delayed{Device: line.Device, Delay: by}
	line.Device = adapter
	return adapter
}

func (r *rig) replies() port.Replies { return port.Total(r.Robot.(port.Monitored).Links()) }

func TestLateLostAndDamagedRepliesAreCountedApart(t *testing.T) {
	for _, example := range []string{"bridge", "m8010", "dynamixel", "feetech", "mit-can"} {
		for kind, spoil := range []func(*noisy, *porttest.Delayed){
			func(_ *noisy, adapter *porttest.Delayed) { adapter.Delay = 14 * time.Millisecond },
			func(line *noisy, _ *porttest.Delayed) { line.change = func([]byte) []byte { return nil } },
			func(line *noisy, _ *porttest.Delayed) { line.Device = garbled{line.Device} },
		} {
			r := newRig(t, configtest.Example(t, example))
			adapter, line := r.delay(0), r.noise[r.Lines[0].Name]
			r.open(hardware.Options{})
			spoil(line, adapter)
			_ = r.Read(&r.state) // a bridge times out
			r.clock.SleepUntil(r.clock.Now() + 2*period)
			adapter.Delay, line.change, line.Device = 0, nil, adapter
			if err := r.Read(&r.state); err != nil {
				t.Fatal(err)
			}
			got := r.replies()
			for i, count := range []uint32{got.Late, got.Lost, got.Damaged} {
				if (count > 0) != (i == kind) {
					t.Errorf("%s, fault %d: counted %+v", example, kind, got)
				}
			}
		}
	}
}

// garbled sends other bytes for its replies, between their first and their last.
type garbled struct{ port.Device }

func (g garbled) Baud() int { return port.Baud(g.Device) }

func (g garbled) Due() time.Duration { return port.Due(g.Device) }

func (g garbled) Receive(now time.Duration, in, reply []byte) []byte {
	reply = g.Device.Receive(now, in, reply)
	for i := 1; i < len(reply)-1; i++ {
		reply[i] = '?'
	}
	return reply
}

func TestABusIsJudgedByTheTimeThatItsExchangesTake(t *testing.T) {
	robot := allOnOneBus(t)
	r := newRig(t, robot)
	r.delay(time.Microsecond) // to the adapter's next millisecond
	mentions(t, r.tryOpen(robot, hardware.Options{}), `bus "fr" is too slow for 50 Hz`, "more than its bytes", "USB")

	// The same adapter suits a leg to a bus, and a slower one suits motors that answer together.
	for example, delay := range map[string]time.Duration{"m8010": time.Millisecond, "dynamixel": 8 * time.Millisecond} {
		r = newRig(t, configtest.Example(t, example))
		r.delay(delay)
		r.open(hardware.Options{}).arm()
		if r.state.LinkErrors != 0 {
			t.Errorf("%s: %+v", example, r.replies())
		}
	}
}

func TestReplyTimeout(t *testing.T) {
	for example, edit := range map[string][2]string{
		"bridge":    {"baud: 921600", "baud: 921600, reply_timeout_s: "},
		"dynamixel": {"baud: 3000000", "baud: 3000000\n      reply_timeout_s: "},
	} {
		with := func(seconds string) *rig { return newRig(t, configtest.Example(t, example, edit[0], edit[1]+seconds)) }
		r := with("0.015")
		adapter := r.delay(0)
		r.open(hardware.Options{}).arm()
		adapter.Delay = 10 * time.Millisecond
		r.run(20, hal.Active)
		if !r.state.Armed || r.state.LinkErrors != 0 {
			t.Errorf("%s: armed %t, with %+v", example, r.state.Armed, r.replies())
		}

		r = with("0.019")
		mentions(t, r.tryOpen(r.robot, hardware.Options{}), "too little of the period")
		r = with("0.015")
		r.robot.Limits.MaxDelay = 12 * time.Millisecond
		mentions(t, r.tryOpen(r.robot, hardware.Options{}), "max_delay_s")
		r = with("0.005")
		r.delay(8 * time.Millisecond)
		mentions(t, r.tryOpen(r.robot, hardware.Options{}), "USB adapter's latency", "reply_timeout_s")
	}
}
