package port

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/must"
)

func in(d time.Duration) time.Duration { return clock.Real{}.Now() + d }

// serve runs an echo at link until the function returned is called.
func serve(t *testing.T, link string) (stop func()) {
	s := new(Server)
	must.Get(s.Add(new(echo), link))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Run(ctx, func(time.Duration) {}); err != nil {
			t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done; s.Close() }
	t.Cleanup(stop)
	return stop
}

func roundTrip(t *testing.T, conn Conn, p []byte) {
	wantErr(t, conn.Write(p, in(time.Minute)), nil)
	for n := 0; n < len(p); {
		n += must.Get(conn.Read(p[n:], in(time.Minute)))
	}
}

func TestEveryByteCrossesAPty(t *testing.T) {
	link := filepath.Join(t.TempDir(), "tty")
	serve(t, link)
	for _, baud := range []int{921600, 4_500_000} {
		conn := must.Get(Serial(link, baud, func(w string) { t.Error(w) })())
		p := make([]byte, 256)
		for i := range p {
			p[i] = byte(i)
		}
		want := string(p)
		if n := testing.AllocsPerRun(20, func() {
			roundTrip(t, conn, p)
			_, _ = conn.Read(p, in(100*time.Microsecond))
		}); n != 0 || string(p) != want {
			t.Fatalf("%v allocations; got % x", n, p)
		}
		wantErr(t, readErr(conn, 0), hal.ErrTimeout)
		if must.Get(unix.FcntlInt(uintptr(conn.(*tty).fd), unix.F_GETFD, 0))&unix.FD_CLOEXEC == 0 {
			t.Error("not close-on-exec")
		}
		conn.Close()
		wantErr(t, conn.Write(p, 0), hal.ErrDisconnected)
		wantErr(t, readErr(conn, 0), hal.ErrDisconnected)
		wantErr(t, conn.Close(), nil)
	}
}

func TestOpenSaysWhatIsWrong(t *testing.T) {
	dir := t.TempDir()
	link, file := filepath.Join(dir, "tty"), filepath.Join(dir, "file")
	serve(t, link)
	defer must.Get(Serial(link, 9600, nil)()).Close()
	wantErr(t, os.WriteFile(file, []byte("16\n"), 0o600), nil)
	for path, want := range map[string]string{
		link: "in use", file: "not a serial", dir: "not a serial", file + "2": "not there",
	} {
		if _, _, err := Open(path, 9600); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	if err := explain("p", unix.EACCES); !strings.Contains(err.Error(), "dialout") {
		t.Error(err)
	}
	if w := latencyWarning("p", file); !strings.Contains(w, "16 ms") {
		t.Errorf("warning %q", w)
	}
}

func TestWriteIsBounded(t *testing.T) {
	var s Server // never run, so nobody reads
	defer s.Close()
	conn := must.Get(Serial(must.Get(s.Add(new(echo), "")), 9600, nil)())
	defer conn.Close()
	wantErr(t, conn.Write(make([]byte, 1<<20), in(10*time.Millisecond)), hal.ErrTimeout)
}

func TestReconnectToANewServer(t *testing.T) {
	link := filepath.Join(t.TempDir(), "tty")
	stop := serve(t, link)
	conn := must.Get(Reconnect(Serial(link, 9600, nil), clock.Real{}))
	defer conn.Close()
	stop()
	wantErr(t, readErr(conn, in(time.Minute)), hal.ErrDisconnected)
	serve(t, link)
	for conn.Write(nil, 0) != nil {
		time.Sleep(time.Millisecond)
	}
	roundTrip(t, conn, []byte("again"))
}

func TestServerLiftsADeadClientsExclusion(t *testing.T) {
	link := filepath.Join(t.TempDir(), "tty")
	serve(t, link)
	fd := must.Get(unix.Open(link, unix.O_RDWR|unix.O_NOCTTY, 0))
	defer unix.Close(fd)
	wantErr(t, unix.IoctlSetInt(fd, unix.TIOCEXCL, 0), nil)
	for end := in(time.Minute); ; time.Sleep(time.Millisecond) {
		set, err := unix.IoctlGetInt(fd, unix.TIOCGEXCL)
		if err != nil {
			t.Skip("this kernel cannot tell:", err)
		}
		if set == 0 {
			return
		}
		if in(0) > end {
			t.Fatal("still exclusive")
		}
	}
}

func TestOnlyStaleLinksAreReplaced(t *testing.T) {
	t.Chdir(t.TempDir())
	var live, s Server
	defer live.Close()
	defer s.Close()
	must.Get(live.Add(new(echo), "live"))
	wantErr(t, os.WriteFile("file", nil, 0o600), nil)
	for link, target := range map[string]string{
		"tofile": "file", "dangling": "gone", "reused": must.Get(os.Readlink("live")),
	} {
		wantErr(t, os.Symlink(target, link), nil)
	}
	wantErr(t, unix.Lutimes("reused", make([]unix.Timeval, 2)), nil)
	for link, ok := range map[string]bool{
		"live": false, "file": false, "tofile": false, "no/dir": false, "dangling": true, "reused": true,
	} {
		if _, err := s.Add(new(echo), link); (err == nil) != ok {
			t.Errorf("%s: %v", link, err)
		}
	}
	if _, err := s.Add(new(echo), "dangling"); err == nil {
		t.Error("two devices share a link")
	}
	s.Close()
	if left := strings.Join(must.Get(filepath.Glob("*")), " "); left != "file live tofile" {
		t.Errorf("left %s", left)
	}
}
