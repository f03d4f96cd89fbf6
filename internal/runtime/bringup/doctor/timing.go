package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/safetext"
)

func ms(d time.Duration) float64 { return d.Seconds() * 1e3 }

// slowest is the line whose exchanges have the most delay.
func (s *survey) slowest() (slowest port.Health) {
	for _, l := range s.links {
		if l.Delay >= slowest.Delay {
			slowest = l
		}
	}
	return slowest
}

// delay puts the measured delay into words, or gives "" for one that is not worth naming.
func (s *survey) delay() string {
	l := s.slowest()
	if l.Delay < port.NotableDelay {
		return ""
	}
	return safetext.Sprintf("; line %s delays each exchange by %.1f ms", l.Line, ms(l.Delay))
}

// cycle takes a command to last as long as a reading, since none may be sent to time it.
// The last reply to a command is not waited for, so the cycle has one delay less.
func (e *exam) cycle(s *survey, period time.Duration) {
	fix := "raise the baud rate, set the motors' reply delay to 0, spread them over more buses, or use a slower policy"
	if s.delay() != "" {
		fix = port.LatencyAdvice + "; or " + fix
	}
	read, worst := s.medianRead(), s.reads[len(s.reads)-1]
	cycle := max(read, 2*read-s.slowest().Delay)
	text := fmt.Sprintf("a reading takes %.1f ms (%.1f at worst), so a cycle about %.1f ms of the period's %.4g",
		ms(read), ms(worst), ms(cycle), ms(period))
	longest := min(period, e.robot.Limits.MaxDelay)
	switch {
	case cycle > longest:
		e.fail("cycle", fix, "%s; it may take %v at most%s", text, longest, s.delay())
	case 2*cycle > period:
		e.warn("cycle", fix, "%s, which leaves little for the policy%s", text, s.delay())
	default:
		e.ok("cycle", "%s%s", text, s.delay())
	}
}

// path breaks down the time from the sensors' sample to the command's arrival, on the line where that is longest.
func (e *exam) path(s *survey) {
	if s.links == nil {
		return
	}
	l := slices.MaxFunc(s.links, func(a, b port.Health) int { return cmp.Compare(a.Path.Total(), b.Path.Total()) })
	var ages []time.Duration
	for i := range s.states {
		ages = append(ages, s.states[i].Age)
	}
	slices.Sort(ages)
	age := ages[len(ages)/2]
	line := safetext.Sprintf("line %s", l.Line)
	if l.Baud != 0 {
		line += fmt.Sprintf(" at %d baud", l.Baud)
	}
	e.ok("delay", "%.2f ms from sensing to the device, plus the policy's step: the sample's age %.2f, "+
		"the reading on the wire %.2f, adapter and device %.2f, the command on the wire %.2f (%s)",
		ms(age+l.Path.Total()), ms(age), ms(l.Path.Reading), ms(l.Path.Waiting), ms(l.Path.Command), line)
}

// replies judges the late, the lost and the damaged apart, since each has another cure.
func (e *exam) replies(s *survey) {
	before := len(e.checks)
	judge := func(count int, fix, what string) {
		level := preflight.Warning
		if count > s.polls/2 { // a run rides out a missed reply, but not most of them
			level = preflight.Failure
		}
		if count > 0 {
			e.add("link", level, fix, "%d %s", count, what)
		}
	}
	const (
		wiring = "check the connectors, the ground wire and the bus's termination"
		alone  = "stop any other program that has the port open, and "
	)

	polls := fmt.Sprintf(" in %d polls", s.polls)
	total := port.Total(s.links)
	judge(int(total.Late), port.LatencyAdvice+", take load off this computer, or raise reply_timeout_s",
		"replies came too late for a run"+polls+s.delay())
	judge(int(total.Lost), alone+"check the power and the connectors", "replies were lost"+polls)
	judge(int(total.Damaged), alone+wiring, "replies were damaged"+polls)
	if len(e.checks) > before {
		return
	}

	// What is left was counted by the device, or by a driver that does not tell the causes apart.
	other := max(s.polls-len(s.states), int(s.last().LinkErrors-s.states[0].LinkErrors))
	judge(other, alone+wiring, "frames were damaged, repeated or lost"+polls)
	if other == 0 {
		e.ok("link", "no reply was late, lost or damaged%s", polls)
	}
}
