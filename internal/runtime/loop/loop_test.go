package loop

import (
	"slices"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
)

func TestAMissedTickIsSkippedAndNeverCaughtUp(t *testing.T) {
	const ms = time.Millisecond
	r := newRig(t)
	for i, c := range []struct {
		stall, due, late time.Duration
		missed           int
	}{{0, 0, 0, 0}, {0, 20 * ms, 0, 0}, {25 * ms, 40 * ms, 5 * ms, 0}, {62 * ms, 100 * ms, 47 * ms, 2},
		{0, 120 * ms, 0, 0}} {
		r.pass(c.stall)
		r.tick.Step = -1
		before := clock.Real{}.Now()
		got := r.Tick()
		if got.In.Time != time.Minute+c.due || got.WakeLate != c.late || got.Missed != c.missed || r.observed != i+1 {
			t.Errorf("tick %d was due at %v: %+v", i, got.In.Time, got)
		}
		if now := r.Clock.Now(); now < got.In.Time || got.Step < 0 || got.Step > (clock.Real{}).Now()-before {
			t.Errorf("tick %d ran at %v, and its step took %v", i, now, got.Step)
		}
	}
}

func TestTheDelayCountsFromWhenTheStateWasSensed(t *testing.T) {
	const ms = time.Millisecond
	r := newRig(t)
	r.readTime = 2 * ms
	var previous time.Duration
	for _, c := range []struct {
		age  time.Duration
		err  error
		want time.Duration
	}{{3 * ms, nil, 5 * ms}, {-ms, nil, 2 * ms}, {1<<63 - 1, nil, time.Hour + 2*ms}, {3 * ms, hal.ErrTimeout, 2 * ms}} {
		r.state.Age, r.read = c.age, c.err
		if got := r.Tick(); got.Delay != c.want || got.In.Delay != previous {
			t.Errorf("an age of %v gives %v, and the tick is told of %v", c.age, got.Delay, got.In.Delay)
		}
		previous = c.want
	}
}

func TestAClearDisarmsTheDeviceAtOnce(t *testing.T) {
	r := newRig(t)
	for i, c := range []struct {
		request control.Request
		ticks   int
		want    []hal.Drive // on the last of those
	}{
		{control.RequestStand, 5, []hal.Drive{hal.Active}},
		{control.RequestStop, 2, []hal.Drive{hal.Damp}},
		{control.RequestClear, 1, []hal.Drive{hal.Limp, hal.Damp}},
		{control.RequestNone, 1, []hal.Drive{hal.Damp}},
		{control.RequestStop, 50, []hal.Drive{hal.Damp}},
		{control.RequestClear, 1, []hal.Drive{hal.Limp}},
	} {
		r.request = c.request
		for range c.ticks {
			r.Tick()
		}
		if !slices.Equal(r.drives, c.want) {
			t.Errorf("step %d wrote %v", i, r.drives)
		}
		if angle := r.sent[hal.Limp].Position[0]; len(r.drives) == 2 && angle != -0.5 {
			t.Errorf("the disarming command holds %g, and not the rest angle, which is sure to be in range", angle)
		}
	}
}

type brokenRobot struct{ hal.Robot }

func TestAbortDampsAndOutlivesABrokenDriver(t *testing.T) {
	r := newRig(t)
	r.Abort()
	if sent := r.sent[hal.Damp]; sent.Kd[0] != 2 || sent.Position[0] != -0.5 || sent.Kp[0] != 0 {
		t.Errorf("sent %+v", sent)
	}
	r.Robot = brokenRobot{}
	r.Abort()
}
