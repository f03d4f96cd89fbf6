package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/hal/motor/bus"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/testenv"
)

func TestExampleRobotsLoad(t *testing.T) {
	dir := filepath.Join(testenv.Root(t), "examples", "robots")
	files, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range files {
		if r := mustRobot(t, filepath.Join(dir, f.Name())); len(r.Hardware.Motors) != len(r.Joints) {
			t.Errorf("%s has %d motors", f.Name(), len(r.Hardware.Motors))
		}
	}
}

func TestAPresetIsABridgeWithEveryDefault(t *testing.T) {
	h := mustRobot(t, "go2").Hardware
	if b, ok := h.Backend.(*backend.Bridge); !ok || *b != (backend.Bridge{Baud: 921600}) {
		t.Errorf("got %+v", h.Backend)
	}
	if m := h.Motors[7]; m != (backend.Motor{Bus: 2, Motor: bus.Motor{Joint: 7, ID: 1, Gear: 6.33}}) {
		t.Errorf("got %+v", m)
	}
}
