package bus

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// timedPolls is enough for a median that one hiccup does not move.
	timedPolls = 5
	// timings is how often a line that seems slow is timed, so that a busy moment of this computer does not bar it.
	timings = 3
)

// Links says how each bus's replies have fared since Open.
func (r *Robot) Links() (links []port.Health) {
	for _, l := range r.lines {
		health := port.Health{Line: l.Name, Delay: l.delay, Replies: l.replies, Path: l.path}
		if l.traits.FixedRate == "" {
			health.Baud = l.Baud
		}
		links = append(links, health)
	}
	return links
}

// Transit implements port.Timed, for the last motor to get its command.
func (r *Robot) Transit() time.Duration { return r.transit }

// lastArrival is when the last request of the rounds under way reaches its motor.
func (r *Robot) lastArrival() (at time.Duration) {
	for _, l := range r.lines {
		at = max(at, l.arrival)
	}
	return at
}

// measureDelay finds what each exchange takes beyond its bytes, as through a USB adapter.
// The line is polled alone, so that it is not blamed for another's.
func (r *Robot) measureDelay(l *line) time.Duration {
	var delays []time.Duration
	for range timedPolls {
		start := r.clk.Now()
		l.beginRound(r.clk.Now)
		l.poll()
		l.end = start + openWait
		steps := len(l.round.exchanges)
		for step := range steps {
			l.send(step, r.clk.Now())
			l.collect(r.clk.Now)
		}
		if l.missed == 0 {
			delays = append(delays, (r.clk.Now()-start-l.wireTime(0, steps))/time.Duration(steps))
		}
	}
	if delays == nil {
		return 0 // a silent motor is waited for, which says nothing about the line
	}
	slices.Sort(delays)
	return max(0, delays[len(delays)/2])
}

// cycle is the time of the last poll, and of that and a command. A command's last reply is not waited for.
func (l *line) cycle() (poll, both time.Duration) {
	poll = l.expectedTime(0, len(l.round.exchanges))
	likeAPoll := poll - l.delay + port.WireTime(l.traits.CommandExcess, l.Baud)
	return poll, poll + cmp.Or(port.WireTime(l.traits.CommandSize, l.Baud), likeAPoll)
}

// checkTiming times every line, and sets its wait for a state.
func (r *Robot) checkTiming() (problems []error) {
	period := r.config.Period
	usual := period / 2
	for _, l := range r.lines {
		l.delay = r.measureDelay(l)
		for range timings - 1 {
			if poll, _ := l.cycle(); poll > period/4 {
				l.delay = min(l.delay, r.measureDelay(l))
			}
		}
		poll, both := l.cycle()
		onWire := l.wireTime(0, len(l.round.exchanges))
		l.path = port.Path{Reading: onWire, Waiting: poll - onWire, Command: both - poll}
		usual = max(usual, poll+period/4)
	}
	for _, l := range r.lines {
		l.wait = cmp.Or(l.ReplyTimeout, usual)
		if err := l.checkTiming(period); err != nil {
			problems = append(problems, err)
			l.wait = max(l.wait, usual) // so that an inspection hears the motors
		}
	}
	return problems
}

func (l *line) checkTiming(period time.Duration) error {
	poll, cycle := l.cycle()
	cause, fix := "", "raise the baud rate"
	if l.traits.FixedRate != "" {
		fix = "move motors to another bus"
	}
	if l.delay >= port.NotableDelay {
		cause = fmt.Sprintf(", as each exchange takes %v more than its bytes", l.delay.Round(10*time.Microsecond))
		fix = port.LatencyAdvice
	}
	switch {
	case cycle > period:
		return fmt.Errorf("bus %q is too slow for %.4g Hz: %d motors at %s take %v a cycle%s; "+
			"%s, use more buses, or run at %.0f Hz at most", l.Name, 1/period.Seconds(), len(l.motors), l.rate(),
			cycle.Round(time.Microsecond), cause, fix, math.Floor(1/cycle.Seconds()))
	case poll > l.wait:
		return fmt.Errorf("bus %q takes %v to answer a poll%s, and its reply_timeout_s is %g; %s, or raise that",
			l.Name, poll.Round(time.Microsecond), cause, l.wait.Seconds(), fix)
	}
	return nil
}
