package socket

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/operator"
)

const stand = `{"op":"stand"}`

func (b *bench) pauseServer(d time.Duration) { b.pauses.SleepUntil(b.pauses.Now() + d) }

func (b *bench) pauseTick(d time.Duration) { b.session.Clock.SleepUntil(b.session.Clock.Now() + d) }

// leave connects, sends a line and hangs up, all before the server looks.
func (b *bench) leave(line string) {
	conn := must.Get(net.Dial("unix", b.server.listener.path))
	must.Get(conn.Write([]byte(line + "\n")))
	conn.Close()
}

func (b *bench) catchUp() {
	for range 10 {
		b.server.accepted = -acceptGap
		b.server.round(0)
	}
}

func TestWhatWaitedThroughAPauseIsRefused(t *testing.T) {
	b := newBench(t)
	c := b.dial()
	// More than one read takes, and a line that is unfinished.
	padded := stand + strings.Repeat(" ", maxLine/2) + "\n"
	c.write(padded + padded + ahead + "\n" + stand[:5])
	b.leave(stand)
	b.leave(stand)
	b.pauseServer(3 * time.Second)
	b.catchUp()
	c.write(stand[5:] + "\n")
	b.catchUp()
	for range 4 {
		if reply := must.Get(c.replies.ReadString('\n')); !strings.Contains(reply, "paused") {
			t.Errorf("the reply is %s", reply)
		}
	}
	b.expectVelocity(0)
	b.expectMode(control.ModePassive)

	c.do(ahead)
	b.leave(stand)
	b.catchUp()
	b.expectMode(control.ModeStandingUp)
}

func TestAStopOutlastsAPause(t *testing.T) {
	b := newBench(t)
	b.leave(stop)
	b.leave(`{"op":"clear"}`)
	b.pauseServer(3 * time.Second)
	b.pauseTick(3 * time.Second)
	b.catchUp()
	b.run(time.Second)
	b.expectMode(control.ModeDamping)
}

func TestAShortPauseRefusesNothing(t *testing.T) {
	b := newBench(t)
	b.leave(stand)
	b.pauseServer(450 * time.Millisecond)
	b.pauseTick(450 * time.Millisecond)
	b.catchUp()
	if got := b.run(0).In.Request; got != control.RequestStand {
		t.Errorf("the request is %v", got)
	}
}

func TestAPauseOfTheTickAloneEmptiesTheQueue(t *testing.T) {
	c := newBench(t).dial()
	c.do(stand, stand)
	c.pauseTick(3 * time.Second)
	if reply := c.ask(stand); !strings.Contains(reply, "paused") {
		t.Errorf("the reply is %s", reply)
	}
	c.status()
	c.expectMode(control.ModePassive)
	// A gamepad's reader gets its old buttons only now.
	if err := c.session.Desk.Request(control.RequestStand); !errors.Is(err, operator.ErrPaused) {
		t.Errorf("just after the pause: %v", err)
	}
	c.run(200 * time.Millisecond)
	c.expectMode(control.ModePassive)
	c.do(stand)
	c.expectMode(control.ModeStandingUp)
}

func TestAPauseWithinARoundIsNotRestedOff(t *testing.T) {
	if rest := restAfter(3 * time.Second); rest > 50*time.Millisecond {
		t.Errorf("the server rests for %v", rest)
	}
}
