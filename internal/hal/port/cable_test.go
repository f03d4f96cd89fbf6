package port

import (
	"errors"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
)

// echo answers with what it gets, and says stream at each tick.
type echo struct {
	stream string
	got    int
	at     time.Duration
}

func (e *echo) Receive(now time.Duration, in, reply []byte) []byte {
	e.got, e.at = e.got+len(in), now
	return append(reply, in...)
}

func (e *echo) Tick(_ time.Duration, out []byte) []byte { return append(out, e.stream...) }

func wantErr(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("got error %v, want %v", got, want)
	}
}

func readErr(c Conn, deadline time.Duration) error {
	_, err := c.Read(make([]byte, 64), deadline)
	return err
}

func TestCableTakesWireTime(t *testing.T) {
	clk, dev := new(clock.Virtual), new(echo)
	conn := must.Get(NewCable(clk, dev, 1_000_000).Dial())
	buf := make([]byte, 64)
	wantErr(t, conn.Write(buf[:33], 0), nil)
	wantErr(t, readErr(conn, 0), hal.ErrTimeout)
	n := must.Get(conn.Read(buf, time.Second))
	if n != 33 || dev.at != 330*time.Microsecond || clk.Now() != 660*time.Microsecond {
		t.Fatalf("%d bytes, there at %v and back at %v", n, dev.at, clk.Now())
	}
	wantErr(t, readErr(conn, 5*time.Millisecond), hal.ErrTimeout)
	if clk.Now() != 5*time.Millisecond {
		t.Fatalf("timed out at %v", clk.Now())
	}
	if n := testing.AllocsPerRun(100, func() {
		_ = conn.Write(buf, 0)
		_, _ = conn.Read(buf, clk.Now()+time.Second)
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestCableBoundsItsBuffers(t *testing.T) {
	clk := new(clock.Virtual)
	conn := must.Get(NewCable(clk, &echo{stream: "0123456789"}, 1_000_000).Dial())
	clk.SleepUntil(time.Second)
	big := make([]byte, 3*bufferSize)
	if n := must.Get(conn.Read(big, 0)); n != bufferSize {
		t.Fatalf("a backlog of %d bytes", n)
	}
	wantErr(t, conn.Write(big, clk.Now()+time.Millisecond), hal.ErrTimeout)
	wantErr(t, conn.Write(big, clk.Now()+time.Second), nil)
}

func TestCableDeliversAfterClose(t *testing.T) {
	clk, dev := new(clock.Virtual), new(echo)
	cable := NewCable(clk, dev, 115200)
	conn := must.Get(cable.Dial())
	if _, err := cable.Dial(); err == nil {
		t.Fatal("dialled twice")
	}
	wantErr(t, conn.Write([]byte("bye"), 0), nil)
	conn.Close()
	wantErr(t, conn.Write([]byte("more"), 0), hal.ErrDisconnected)
	clk.SleepUntil(time.Millisecond)
	if dev.got != 3 {
		t.Fatalf("the device got %d bytes", dev.got)
	}
	wantErr(t, readErr(must.Get(cable.Dial()), time.Second), hal.ErrTimeout)
}

func TestReconnect(t *testing.T) {
	clk := new(clock.Virtual)
	cable := NewCable(clk, new(echo), 115200)
	conn := must.Get(Reconnect(cable.Dial, clk))
	cable.Unplug()
	for range 3 {
		wantErr(t, readErr(conn, time.Hour), hal.ErrDisconnected)
		clk.SleepUntil(clk.Now() + redialPeriod)
	}
	cable.Plug()
	wantErr(t, conn.Write([]byte("x"), 0), nil)
	wantErr(t, readErr(conn, time.Hour), nil)

	cable.Unplug()
	cable.Plug()
	clk.SleepUntil(clk.Now() + time.Second)
	wantErr(t, conn.Write([]byte("x"), 0), hal.ErrDisconnected) // even a short loss is seen
	conn.Close()
	clk.SleepUntil(clk.Now() + time.Second)
	wantErr(t, conn.Write([]byte("x"), 0), hal.ErrDisconnected)
}

func TestSlowDialDoesNotStallTheCaller(t *testing.T) {
	cable := NewCable(new(clock.Virtual), new(echo), 115200)
	first, entered, release := true, make(chan struct{}), make(chan struct{})
	conn := must.Get(Reconnect(func() (Conn, error) {
		if !first {
			close(entered)
			<-release
		}
		first = false
		return cable.Dial()
	}, clock.Real{}))
	cable.Unplug()
	cable.Plug()
	for waiting := true; waiting; time.Sleep(time.Millisecond) {
		select {
		case <-entered:
			waiting = false
		default:
		}
		wantErr(t, readErr(conn, 0), hal.ErrDisconnected)
	}
	close(release)
	conn.Close()
	must.Get(cable.Dial()) // Close released what the dial returned
}
