package bridge

import (
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// longWait hears a state through the slowest adapter: an FTDI's timer is 16 ms unless it was set.
	longWait = 60 * time.Millisecond
	// timedPolls is enough for a median that one hiccup does not move.
	timedPolls = 5
)

// Links says how the states have fared since Open. The delay is measured only if the Config is Patient.
func (r *Robot) Links() []port.Health {
	read, write := wire.CycleSize(r.joints, r.info.Signals)
	if r.offer.ShortCommands {
		write = wire.ShortSize(r.joints)
	}
	path := port.Path{Reading: r.wireTime(read - wire.FrameSize(0)), Waiting: r.delay, Command: r.wireTime(write)}
	return []port.Health{{Line: "bridge", Delay: r.delay, Replies: r.replies, Baud: r.rate.baud, Path: path}}
}

// Transit implements port.Timed. The device counts a state's age from the poll's arrival, so the poll's time on the
// wire comes off. An adapter's latency on the way out delays the poll and the command alike, and so is accounted for.
func (r *Robot) Transit() time.Duration { return r.transit }

func (r *Robot) wireTime(bytes int) time.Duration { return port.WireTime(bytes, r.rate.baud) }

// measureDelay finds how long a state takes, and how much of that is beyond its bytes. Both are 0 if none comes.
func (r *Robot) measureDelay() (delay, total time.Duration) {
	var times []time.Duration
	var s hal.State
	for i := 0; i < timedPolls && r.stage == inSession; i++ {
		start := r.clk.Now()
		if r.poll(&s, start+longWait) == nil {
			times = append(times, r.clk.Now()-start)
		}
	}
	if times == nil {
		return 0, 0
	}
	slices.Sort(times)
	total = times[len(times)/2]
	size, _ := wire.CycleSize(r.joints, r.info.Signals)
	return max(0, total-r.wireTime(size)), total
}

// explainNoState tells a device whose states are late from one that has none.
func (r *Robot) explainNoState() error {
	for end := r.clk.Now() + time.Second; r.stage != inSession && r.clk.Now() < end; {
		_ = r.shakeHands(r.clk.Now() + longWait) // the stage tells
		r.clk.SleepUntil(r.clk.Now() + time.Millisecond)
	}
	_, total := r.measureDelay()
	if total == 0 {
		return fmt.Errorf("the device %q answered, but gave no state; check the cable, its motors and its IMU",
			r.info.Name)
	}
	return fmt.Errorf("the device %q answers late: a state takes %v, and is waited for %v; "+
		"%s, or raise reply_timeout_s",
		r.info.Name, total.Round(100*time.Microsecond), r.wait, port.LatencyAdvice)
}
