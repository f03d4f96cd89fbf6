package deploy_test

import (
	"bufio"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/runtime/deploy"
)

// inRealTime is a run of the simulator as a Device.
func inRealTime() deploy.Options {
	policies := demoPolicy()
	device := must.Get(deploy.OpenRobot(deploy.RobotOptions{Robot: "demo", Period: policies[0].Period(), Sim: true}))
	return deploy.Options{Policies: policies, Robot: "demo", Device: device, NoRealtime: true}
}

func TestTheSocketStopsARun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s")
	t.Setenv("TROT_SOCKET", path)
	for _, place := range []string{path, "auto"} {
		o := inRealTime()
		o.Socket = place
		run, end := start(t, o)
		conn := must.Get(net.Dial("unix", path))
		must.Get(conn.Write([]byte(`{"op":"stop"}` + "\n")))
		if reply := must.Get(bufio.NewReader(conn).ReadString('\n')); !strings.Contains(reply, `"ok":true`) {
			t.Fatal(reply)
		}
		conn.Close()
		for mode, _ := run.Mode(); mode != control.ModeDamping; mode, _ = run.Mode() {
			time.Sleep(time.Millisecond)
		}
		end()
		if _, err := os.Stat(path); err == nil {
			t.Error("the socket outlived the run")
		}
	}
}

func TestAnAbsentGamepadIsWaitedFor(t *testing.T) {
	var heard string
	o := inRealTime()
	o.Gamepad, o.Warn = filepath.Join(t.TempDir(), "event0"), func(w string) { heard += w }
	if err := must.Get(deploy.Open(o)).Close(); err != nil || !strings.Contains(heard, "waiting for it") {
		t.Errorf("%v; Warn heard %q", err, heard)
	}
}

func TestOperatorsThatCannotWorkAreRefused(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	socket, gamepad := inRealTime(), inRealTime()
	socket.Socket, gamepad.Gamepad = filepath.Join(file, "s"), file
	virtual := deploy.Options{Policies: demoPolicy(), Robot: "demo", Sim: true, Socket: "auto"}
	refused := map[string]deploy.Options{"control socket": socket, file: gamepad, "needs real time": virtual}
	for want, o := range refused {
		if _, err := deploy.Open(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
