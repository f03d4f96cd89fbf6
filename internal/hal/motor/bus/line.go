package bus

import (
	"errors"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// minPatience is the least that a reply is waited for while the round has time: USB alone takes a millisecond.
	minPatience = 2 * time.Millisecond
	// lateReads bounds the reads past a deadline: what has arrived counts, but a flood must not hold the tick.
	lateReads = 8
)

// line is one bus at work.
type line struct {
	Bus
	traits  Traits
	conn    port.Conn
	motors  []tracked
	targets []Target

	round    Round
	stream   Stream
	in       [MaxFrame]byte
	awaited  Set // in the exchange under way
	deadline time.Duration
	missed   Set  // no reading since the last poll began
	down     bool // the port was gone in this round
	required bool // the exchange under way must be answered
	withheld bool // one was not, and so the round is over

	delay   time.Duration // of each exchange, beyond its bytes
	wait    time.Duration // for a whole poll
	end     time.Duration // of the round under way
	size    int           // of each awaited reply
	owed    Set           // counted as lost, and may yet come
	replies port.Replies
	path    port.Path
	arrival time.Duration // of the last request, at its motor
	// trailing are the last replies to a command. Nothing waits for them, so they have until the next round ends.
	trailing Set
}

// beginRound takes in what is left of the last round, so that it cannot pass for an answer in the next.
func (l *line) beginRound(now func() time.Duration) {
	l.down, l.withheld = false, false
	l.countLost(l.trailing)
	l.listen(now)
	l.trailing, l.awaited = l.awaited, 0
	l.drain()
}

// poll plans a round that reads every motor.
func (l *line) poll() {
	l.round.clear()
	l.Protocol.Poll(&l.round, l.missed)
	l.missed = All(len(l.motors))
}

// command plans a round that sends c.
func (l *line) command(c *hal.Command) {
	for i := range l.motors {
		l.targets[i] = l.motors[i].target(c)
	}
	l.round.clear()
	l.Protocol.Command(&l.round, c.Drive, l.targets)
}

// wireTime is the least that the round takes from one exchange up to another.
func (l *line) wireTime(from, to int) (total time.Duration) {
	for _, e := range l.round.exchanges[from:to] {
		replies := e.awaited.count()
		total += port.WireTime(e.to-e.from+replies*e.replySize, l.Baud) + time.Duration(replies)*l.traits.Turnaround
	}
	return total
}

// expectedTime is wireTime with the line's delay.
func (l *line) expectedTime(from, to int) time.Duration {
	return l.wireTime(from, to) + time.Duration(to-from)*l.delay
}

// send starts an exchange. Its replies get a share of the time to spare before the round's end,
// so that a silent motor does not use up that of the motors after it.
func (l *line) send(step int, now time.Duration) {
	steps := len(l.round.exchanges)
	if step >= steps || l.down || l.withheld {
		return
	}
	e := l.round.exchanges[step]
	spare := max(0, l.end-now-l.expectedTime(step, steps))
	if e.required {
		spare = max(spare, minPatience) // the round is better late than given up
	}
	l.required = e.required
	l.arrival = now + port.WireTime(e.to-e.from, l.Baud) + l.delay/2 // half of an exchange's delay is on the way out
	share := max(minPatience, spare/time.Duration(steps-step))
	l.deadline = now + l.expectedTime(step, step+1) + min(spare, share)
	l.awaited, l.size = e.awaited, e.replySize
	l.stream.Skipped = 0
	for i := range l.motors {
		if e.awaited.Has(i) {
			l.motors[i].asked = now
		}
	}
	l.check(l.conn.Write(l.round.Out[e.from:e.to], l.deadline))
}

// listen waits for the replies of the exchange under way.
func (l *line) listen(now func() time.Duration) {
	for late := 0; l.awaited != 0 && late < lateReads && l.read(l.deadline); {
		if now() >= l.deadline {
			late++
		}
	}
}

// collect ends the exchange under way. Noise of about a reply's size is taken for one that was damaged.
func (l *line) collect(now func() time.Duration) {
	l.listen(now)
	missing := l.awaited.count()
	damaged := min(missing, (l.stream.Skipped+l.size/2)/max(l.size, 1))
	l.replies.Damaged += uint32(damaged)
	l.replies.Lost += uint32(missing - damaged)
	l.owed |= l.awaited
	l.withheld = l.withheld || l.required && l.awaited != 0
	l.awaited, l.required = 0, false
}

func (l *line) countLost(motors Set) {
	l.replies.Lost += uint32(motors.count())
	l.owed |= motors
}

// drain takes in late replies, which must not pass for answers to the next request.
func (l *line) drain() {
	for range lateReads {
		if !l.read(0) {
			break
		}
	}
	l.stream.Reset()
}

// read takes the replies in one read of the port, and reports whether any bytes came.
func (l *line) read(deadline time.Duration) bool {
	n, err := l.conn.Read(l.in[:], deadline)
	l.stream.Feed(l.in[:n], l.Protocol.Split, l.take)
	l.check(err)
	return err == nil
}

// take books one reply to its motor.
func (l *line) take(frame []byte) {
	i, reading := l.Protocol.Decode(frame)
	if i < 0 {
		return
	}
	m := &l.motors[i]
	if l.trailing.Has(i) {
		l.trailing &^= 1 << i
		if reading == nil {
			return // it is no answer to a poll
		}
		if l.awaited.Has(i) {
			l.countLost(1 << i) // or it is late, which a second reply will show
		}
	} else if l.owed.Has(i) && !l.awaited.Has(i) {
		l.owed &^= 1 << i
		l.replies.CameLate()
	}
	l.awaited &^= 1 << i
	m.answered = true
	if reading != nil {
		m.reading, m.heard = *reading, m.asked
		m.misses, m.known = 0, true
		l.missed &^= 1 << i
	}
}

func (l *line) check(err error) {
	if errors.Is(err, hal.ErrDisconnected) {
		l.down, l.awaited = true, 0
	}
}
