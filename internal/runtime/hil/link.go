package hil

import (
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/runtime/perception"
)

// link damages frames at the host's end of every line, so that it works on any target and for any protocol.
// A frame is what the host writes at once, or all that it reads before it writes again.
// Only dialling and closing may happen off the tick's goroutine.
type link struct {
	*schedule
	random *rand.Rand
	late   []delayedFrame // on their way to the robot, by time
	// datagrams says that the robot is on a network.
	datagrams bool
	// inputs are the external terms of the policy.
	inputs []perception.Input
}

// delayedFrame is bytes that are held back until they are due.
type delayedFrame struct {
	due   time.Duration
	bytes []byte
	to    *line
}

// damage is what happens to one frame.
type damage struct {
	drop, corrupt, repeat bool
	delay                 time.Duration
}

func (k *link) wrap(name string, dial port.Dialer) port.Dialer {
	return func() (port.Conn, error) {
		l := &line{link: k, name: name}
		if l.unplugged() {
			return nil, errors.New("the scenario has unplugged it")
		}
		var err error
		if l.Conn, err = dial(); err != nil {
			return nil, err
		}
		if k.datagrams {
			return &network{line: l}, nil
		}
		return l, nil
	}
}

// deliver sends what is due, and returns when the next is, or limit if that is sooner.
func (k *link) deliver(limit time.Duration) time.Duration {
	for len(k.late) > 0 {
		p, now := k.late[0], k.clock.Now()
		if p.due > now {
			return min(p.due, limit)
		}
		k.late = k.late[1:]
		if !p.to.lost {
			_ = p.to.Conn.Write(p.bytes, now) // the driver learns of a loss at its next call
		}
	}
	return limit
}

// sleepUntil lets late frames arrive while the host does nothing.
func (k *link) sleepUntil(t time.Duration) {
	for k.clock.Now() < t {
		k.clock.SleepUntil(k.deliver(t))
	}
}

// line is one open port.
type line struct {
	port.Conn
	link *link
	name string
	lost bool

	written bool // a line that is only read streams, and each read is a frame
	replied bool // reply is the damage of the frame being read
	reply   damage
	echo    []byte // that frame, if it is to come again
	arrived []delayedFrame
}

func (l *line) appliesHere(f *fault) bool { return f.line == "" || f.line == l.name }

func (l *line) unplugged() bool {
	return l.link.has(l.link.now(), func(f *fault) bool { return f.kind == unplug && l.appliesHere(f) })
}

// drawDamage decides at random what happens to the next frame in one direction.
func (l *line) drawDamage(d direction) (drawn damage) {
	applies := func(f *fault) bool {
		return f.kind.hitsSomeFrames() && l.appliesHere(f) && (f.direction == bothWays || f.direction == d)
	}
	for _, f := range l.link.on(l.link.now(), applies) {
		if l.link.random.Float64() < f.rate {
			drawn.drop = drawn.drop || f.kind == drop
			drawn.corrupt = drawn.corrupt || f.kind == corrupt
			drawn.repeat = drawn.repeat || f.kind == repeat
			drawn.delay += f.delay
		}
	}
	return drawn
}

// flipBit draws once whatever the length, so that how a port splits a frame leaves later draws as they are.
func (l *line) flipBit(p []byte) {
	bit := l.link.random.Uint64() % uint64(8*len(p))
	p[bit/8] ^= 1 << (bit % 8)
}

// SetBaud implements port.Tunable.
func (l *line) SetBaud(baud int) error { return port.SetBaud(l.Conn, baud) }

// check notes an error that means the line is gone for good.
func (l *line) check(err error) error {
	l.lost = l.lost || errors.Is(err, hal.ErrDisconnected)
	return err
}

func (l *line) Write(p []byte, deadline time.Duration) error {
	if l.lost || l.unplugged() {
		return l.check(hal.ErrDisconnected)
	}
	l.written = true
	l.endReply()

	damage := l.drawDamage(toRobot)
	if damage.drop || len(p) == 0 {
		return nil
	}
	if damage.corrupt {
		p = slices.Clone(p)
		l.flipBit(p)
	}
	if damage.repeat {
		p = slices.Repeat(p, 2)
	}

	// A serial line keeps its order, so a late frame holds up those behind it.
	k := l.link
	now := k.clock.Now()
	due := now + damage.delay
	k.deliver(now)
	for _, ahead := range k.late {
		if ahead.to == l {
			due = max(due, ahead.due)
		}
	}
	if due == now {
		return l.check(l.Conn.Write(p, deadline))
	}
	place := len(k.late)
	for place > 0 && k.late[place-1].due > due {
		place--
	}
	k.late = slices.Insert(k.late, place, delayedFrame{due: due, bytes: slices.Clone(p), to: l})
	return nil
}

// endReply lets a repeated frame come again ahead of the next, where it could be taken for that.
func (l *line) endReply() {
	if l.echo != nil {
		l.arrived = append(l.arrived, delayedFrame{bytes: l.echo})
	}
	l.replied = false
	l.echo = nil
}

func (l *line) Read(p []byte, deadline time.Duration) (int, error) {
	if l.lost || l.unplugged() {
		return 0, l.check(hal.ErrDisconnected)
	}
	k := l.link
	expired := false
	for {
		until := k.deliver(deadline)
		if len(l.arrived) > 0 {
			first := &l.arrived[0]
			if first.due <= k.clock.Now() {
				n := copy(p, first.bytes)
				first.bytes = first.bytes[n:]
				if len(first.bytes) == 0 {
					l.arrived = l.arrived[1:]
				}
				return n, nil
			}
			until = min(until, first.due)
		}
		if expired {
			return 0, hal.ErrTimeout
		}
		n, err := l.Conn.Read(p, until)
		switch {
		case errors.Is(err, hal.ErrDisconnected):
			return 0, l.check(err)
		case n > 0 && l.receive(p[:n]):
			return n, nil
		}
		expired = k.clock.Now() >= deadline
	}
}

// receive reports whether the host is to have p now; if not, p is lost or held back.
func (l *line) receive(p []byte) bool {
	if !l.written {
		l.endReply()
	}
	if !l.replied {
		l.replied = true
		l.reply = l.drawDamage(toHost)
		if l.reply.corrupt {
			l.flipBit(p)
		}
	}
	if l.reply.drop {
		return false
	}
	if l.reply.repeat {
		l.echo = append(l.echo, p...)
	}
	if l.reply.delay == 0 && len(l.arrived) == 0 {
		return true
	}
	l.arrived = append(l.arrived, delayedFrame{due: l.link.clock.Now() + l.reply.delay, bytes: slices.Clone(p)})
	return false
}
