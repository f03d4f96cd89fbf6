package watcher

import (
	"bytes"
	"net"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/internal/must"
)

// robot is a socket on loopback, with a real watcher that may send to it.
type robot struct {
	*Watcher
	t    *testing.T
	conn *net.UDPConn
}

func newRobot(t *testing.T) robot {
	t.Parallel()
	conn := must.Get(net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	t.Cleanup(func() { _ = conn.Close() })
	return robot{must.Get(Start()), t, conn}
}

// entrust gives a will of Repeats datagrams, each full of one letter.
func (r robot) entrust(letter byte) {
	to := netip.MustParseAddrPort(r.conn.LocalAddr().String())
	will := Will{From: to.Addr()}
	for range Repeats {
		will.Datagrams = append(will.Datagrams, Datagram{to, bytes.Repeat([]byte{letter}, 900)})
	}
	r.Entrust(will)
}

func (r robot) expect(letter byte) {
	r.t.Helper()
	buffer := make([]byte, 2000)
	_ = r.conn.SetReadDeadline(time.Now().Add(20 * time.Second))
	for i := range Repeats {
		n, err := r.conn.Read(buffer)
		if err != nil || !bytes.Equal(buffer[:n], bytes.Repeat([]byte{letter}, 900)) {
			r.t.Fatalf("datagram %d is %q, %v", i, buffer[:n], err)
		}
	}
}

// die leaves the pipe as the kernel does for a process that is killed, and waits for the watcher to end.
func (r robot) die() {
	r.t.Helper()
	_ = unix.Close(r.pipe)
	if err := r.process.Wait(); err != nil {
		r.t.Errorf("the watcher ended with %v", err)
	}
}

func (r robot) expectNoMore() {
	r.t.Helper()
	_ = r.conn.SetReadDeadline(time.Now().Add(20 * time.Millisecond))
	if n, err := r.conn.Read(make([]byte, 2000)); err == nil {
		r.t.Errorf("%d more bytes came", n)
	}
}

func TestEachSilenceAndThenDeathCarryOutTheirWillOnce(t *testing.T) {
	r := newRobot(t)
	r.entrust('a')
	r.expect('a')
	// What a service manager sends to all that is left.
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGHUP, unix.SIGABRT} {
		_ = r.process.Process.Signal(signal)
	}
	r.entrust('b')
	r.die()
	r.expect('b')
	r.expectNoMore()
}

func TestAWatcherThatHasGoneIsNoticed(t *testing.T) {
	r := newRobot(t)
	defer r.Dismiss()
	if err := r.Reassure(0); err != nil {
		t.Fatal(err)
	}
	_ = r.process.Process.Kill()
	// A process that another test is starting may hold the pipe for a moment.
	for now := signPeriod; r.Reassure(now) == nil; now += signPeriod {
		if now > 20*time.Second {
			t.Fatal("it is still being reassured")
		}
		time.Sleep(signPeriod)
	}
}

func TestOnlyTheLastWholeWillCounts(t *testing.T) {
	const input = `{"From":"10.0.0.1"}` + "\n\n\n" + `{"From":"10.0.0.2"}` + "\n\n" + `{"From":"10.0.0.3"}`
	for size := 1; size <= len(input); size++ {
		var will Will
		var pending []byte
		for at := 0; at < len(input); at += size {
			pending = will.update(append(pending, input[at:min(at+size, len(input))]...))
		}
		if will.From.String() != "10.0.0.2" {
			t.Fatalf("in pieces of %d, the will is %+v", size, will)
		}
	}
}
