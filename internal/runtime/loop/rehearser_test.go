package loop

import (
	"testing"
	"time"

	"github.com/trotrt/trot/internal/clock"
)

// overrunner wakes late, and says that each state came early, both by so much.
type overrunner time.Duration

func (o overrunner) SleepUntil(pacer *clock.Pacer, due time.Duration) {
	pacer.SleepUntil(due + time.Duration(o))
}

func (o overrunner) Arrived(now time.Duration) time.Duration { return now - time.Duration(o) }

func TestARehearserTakesTheSleepAndDatesTheState(t *testing.T) {
	const ms = time.Millisecond
	r := newRig(t)
	r.readTime = 3 * ms
	if got := r.Tick(); got.Wait != 3*ms || got.Response != 0 {
		t.Errorf("with no rehearser: %+v", got)
	}
	r.Rehearser = overrunner(ms)
	if got := r.Tick(); got.WakeLate != ms || got.Wait != 3*ms || got.Response != ms {
		t.Errorf("with one: %+v", got)
	}
}
