package bridge_test

import (
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge"
	"github.com/trotrt/trot/internal/hal/bridge/devicetest"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
)

func TestADeviceThatKnowsNoQueryGetsOnlyTheFirstKinds(t *testing.T) {
	r := devicetest.New(t, boot)
	r.Config.MaxBaud = bridge.DefaultMaxBaud
	r.Tamper = func(f wire.Frame) []byte {
		if f.Kind > wire.KindQuery {
			t.Errorf("it was sent kind %02x", f.Kind)
		}
		if f.Kind == wire.KindQuery {
			f.Kind = 0x55
		}
		return f.Append(nil)
	}
	r.Open()
	if r.Clock.Now() > 20*time.Millisecond {
		t.Errorf("opening took %v", r.Clock.Now())
	}
	r.Arm().Host.Close()
	if r.State.LinkErrors != 0 {
		t.Errorf("%d link errors", r.State.LinkErrors)
	}
	r.Sleep(devicetest.Period)
}

func TestADeviceThatNeverSwitchesRunsAtItsStartingRate(t *testing.T) {
	r := devicetest.New(t, boot)
	r.Config.MaxBaud = bridge.DefaultMaxBaud
	r.Tamper = func(f wire.Frame) []byte {
		if f.Kind == wire.KindSwitch {
			return nil
		}
		return f.Append(nil)
	}
	if baud := r.Open().Arm().Host.Links()[0].Baud; baud != bridge.DefaultBaud {
		t.Errorf("it runs at %d baud", baud)
	}
}

func TestATickAt1kHzAllocatesNothing(t *testing.T) {
	r := devicetest.New(t, boot)
	r.Config.MaxBaud, r.Config.Period = bridge.DefaultMaxBaud, time.Millisecond
	c := devicetest.Command(hal.Active)
	r.Open().Arm()
	n := testing.AllocsPerRun(200, func() { c.Position[0] += 1e-4; _ = r.Run(1, c) })
	if n != 0 || !r.State.Armed || r.State.LinkErrors != 0 {
		t.Errorf("%v allocations; %+v", n, r.State)
	}
}

func TestTransitCompletesTheTimeFromSampleToArrival(t *testing.T) {
	for _, maxBaud := range []int{0, bridge.DefaultMaxBaud} {
		r := devicetest.New(t, boot)
		r.Config.MaxBaud, r.Plant.State.Age = maxBaud, time.Millisecond
		r.Open().Arm()
		var sampled, arrived time.Duration
		r.Tamper = func(f wire.Frame) []byte {
			arrived = r.Clock.Now()
			if f.Kind == wire.KindPoll {
				sampled = arrived - time.Millisecond
			}
			return f.Append(nil)
		}
		c := devicetest.Command(hal.Active)
		for writes := 1; writes <= 2; writes++ { // a second command is whole, and queues behind the first
			start := r.Clock.Now()
			_ = r.Host.Read(&r.State)
			for range writes {
				c.Position[0] += 0.01
				_ = r.Host.Write(c)
			}
			got := r.Clock.Now() - start + r.State.Age + r.Host.Transit()
			r.Sleep(devicetest.Period) // during which the cable delivers only each quarter of a millisecond
			if late := arrived - sampled - got; late < 0 || late > 250*time.Microsecond {
				t.Errorf("up to %d baud, %d writes: got %v, and it took %v", maxBaud, writes, got, arrived-sampled)
			}
		}
	}
}
