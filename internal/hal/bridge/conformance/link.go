package conformance

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/hal/bridge/wire"
	"github.com/trotrt/trot/internal/hal/port"
)

const (
	// replyTime is far more than any run allows, since speed is for `trot doctor` to judge.
	replyTime = time.Second
	// A host repeats the frames of its handshake this often, and for this long.
	retryPeriod = 100 * time.Millisecond
	openTime    = 3 * time.Second
)

// unjudged is why a check says nothing about the device.
type unjudged string

func (u unjudged) Error() string { return string(u) }

const (
	errInterrupted unjudged = "the test was interrupted"
	errStalled     unjudged = "this computer or the line kept stalling for long enough to trip the watchdog"
)

// link is the host's end of the line. After a first error, its methods do nothing until that is cleared.
type link struct {
	ctx  context.Context
	conn port.Conn
	clk  clock.Clock
	err  error

	seq    uint16
	parser wire.Parser
	in     [1024]byte
	unread []byte // of in
	heard  bool   // any bytes at all
}

func (l *link) stop(err error) {
	if l.err == nil {
		l.err = err
	}
}

func (l *link) failf(format string, args ...any) { l.stop(fmt.Errorf(format, args...)) }

// failed reports an error that is the device's.
func (l *link) failed() bool {
	_, isUnjudged := errors.AsType[unjudged](l.err)
	return l.err != nil && !isUnjudged
}

func (l *link) sleep(d time.Duration) {
	if l.err == nil {
		l.clk.SleepUntil(l.clk.Now() + d)
	}
}

// frame encodes the next frame.
func (l *link) frame(kind wire.Kind, payload []byte) []byte {
	l.seq++
	return wire.Frame{Kind: kind, Seq: l.seq, Payload: payload}.Append(nil)
}

func (l *link) write(bytes []byte) {
	if l.ctx.Err() != nil {
		l.stop(errInterrupted)
	}
	if l.err == nil {
		l.stop(l.conn.Write(bytes, l.clk.Now()+replyTime))
	}
}

func (l *link) send(kind wire.Kind, payload []byte) { l.write(l.frame(kind, payload)) }

// receive gives the next sound frame, or false at the deadline. Its payload lasts until the next call.
func (l *link) receive(deadline time.Duration) (wire.Frame, bool) {
	for late := false; l.err == nil; {
		for i, b := range l.unread {
			if f, ok := l.parser.Feed(b); ok {
				l.unread = l.unread[i+1:]
				return f, true
			}
		}
		l.unread = nil
		if late {
			break // a port that floods must not hold the test
		}
		late = l.clk.Now() >= deadline
		n, err := l.conn.Read(l.in[:], deadline)
		if err != nil && !errors.Is(err, hal.ErrTimeout) {
			l.stop(err)
		}
		l.unread = l.in[:n]
		l.heard = l.heard || n > 0
	}
	return wire.Frame{}, false
}

// ask sends a frame, whose reply must be the next frame to come. That also shows that the device did not answer
// anything that was sent since the last reply. after describes those frames, for a failure's message.
func (l *link) ask(after string, kind wire.Kind, payload []byte) wire.Frame {
	l.send(kind, payload)
	return l.reply(after)
}

func (l *link) reply(after string) wire.Frame {
	f, ok := l.receive(l.clk.Now() + replyTime)
	switch {
	case !ok:
		l.failf("after %s, the device did not answer in %v", after, replyTime)
	case f.Seq != l.seq:
		l.failf("after %s, the device sent a frame of kind %02x and number %d; expected only the reply to number %d",
			after, byte(f.Kind), f.Seq, l.seq)
	}
	return f
}

// askUntilAnswered repeats a request, as a host does in its handshake, and passes over the replies to earlier ones.
func (l *link) askUntilAnswered(request func(), wait time.Duration) (wire.Frame, bool) {
	for end := l.clk.Now() + openTime; l.err == nil && l.clk.Now() < end; {
		request()
		if f, ok := l.await(l.clk.Now() + wait); ok {
			return f, true
		}
	}
	return wire.Frame{}, false
}

// await gives the reply to the last request. A flood of others does not hold it for long past the deadline.
func (l *link) await(deadline time.Duration) (wire.Frame, bool) {
	for f, ok := l.receive(deadline); ok; f, ok = l.receive(deadline) {
		if f.Seq == l.seq {
			return f, true
		}
		if l.clk.Now() >= deadline+replyTime {
			break
		}
	}
	return wire.Frame{}, false
}

// damaged spoils one bit of a frame's CRC, and leaves its COBS sound.
func damaged(frame []byte) []byte {
	last := 0 // the last byte that is no COBS code
	for code := 1; frame[code] != 0; code += int(frame[code]) {
		if frame[code] > 1 {
			last = code + int(frame[code]) - 1
		}
	}
	if frame[last] == 1 {
		frame[last] = 3 // a zero would end the frame
	} else {
		frame[last] ^= 1
	}
	return frame
}
