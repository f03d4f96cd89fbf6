package backend_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/bringup/doctor"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/runtime/hardware"
)

func TestSlcanWantsNativeUSB(t *testing.T) {
	folder := t.TempDir()
	device := func(name string) string {
		path := filepath.Join(folder, name)
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	var server port.Server
	defer server.Close()
	pty := must.Get(server.Add(nil, filepath.Join(folder, "front")))
	link := filepath.Join(folder, "ttyACM-by-name-only")
	if err := os.Symlink(device("ttyUSB3"), link); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		name, port       string
		checksumWarnings bool
	}{
		{"native USB", device("ttyACM4"), false},
		{"a pty", pty, false},
		{"a USB UART, by a link", link, true},
		{"the board's UART", device("ttyAMA0"), true},
		{"accepted", link + "\n      accept_no_checksum: true", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			robot := configtest.Example(t, "mit-can", "/dev/ttyACM0", c.port, "/dev/ttyACM1", device("ttyACM5"))
			failed := false
			for _, check := range doctor.Examine(fstest.MapFS{}, robot, newBench(robot).options, nil) {
				if check.Level == preflight.Failure {
					failed = strings.Contains(check.Fix, "accept_no_checksum")
				}
			}
			// A run on the real clock warns before it dials, so these lines need not be there.
			var warned string
			b := newBench(robot)
			_, _ = hardware.Open(robot, hardware.Options{
				Period: b.options.Period, IMU: idleIMU{}, Dial: emulate.Cables{}.Dial,
				Warn: func(w string) { warned += w },
			})
			if failed != c.checksumWarnings || strings.Contains(warned, `"front"`) != c.checksumWarnings {
				t.Errorf("the doctor failed it: %t; a run warned %q", failed, warned)
			}
			b.options.Warn = func(w string) { t.Errorf("on virtual cables: %s", w) }
			must.Get(hardware.Open(robot, b.options))
		})
	}
}

type idleIMU struct{ bus.IMU }

func (idleIMU) Close() error { return nil }

func TestTheDoctorNamesDamiaosAdapter(t *testing.T) {
	robot := configtest.Example(t, "mit-can")
	b := newBench(robot)
	for joint := range 6 {
		b.rig.Silence(joint, true)
	}
	for _, c := range doctor.Examine(fstest.MapFS{}, robot, b.options, nil) {
		if strings.Contains(c.Fix, "Damiao's own USB adapters are not slcan") {
			return
		}
	}
	t.Error("no check names it")
}
