package main

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/internal/hal/bridge/hostfw"
	"github.com/trotrt/trot/internal/hal/port"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate/handtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/emulate"
	"github.com/trotrt/trot/internal/testenv"
)

// workshop is a mis-wired robot on ptys, and a hand that reads what trot prints and types the answers.
type workshop struct {
	file, truth *config.Robot
	text, ports string
	prompts     chan string
	keys        io.Reader
	printed     strings.Builder
}

func (w *workshop) Write(p []byte) (int, error) {
	w.printed.Write(p)
	if bytes.Contains(p, []byte("ress Enter")) {
		w.prompts <- string(p)
	}
	return len(p), nil
}

func newWorkshop(t *testing.T, example string) *workshop {
	text, err := os.ReadFile(filepath.Join(testenv.Root(t), "examples", "robots", example+".yaml"))
	if err != nil {
		t.Fatal(err)
	}
	w := &workshop{text: string(text), ports: t.TempDir(), prompts: make(chan string, 100)}
	w.file = configtest.Robot(t, w.text)
	w.truth = handtest.Miswire(w.file)
	hand := handtest.New(&w.truth.Description)
	newRig := emulate.New
	if _, bridged := w.truth.Hardware.BehindBridge(); bridged {
		newRig = emulate.NewBehindBridge
	}
	rig, err := newRig(w.truth, hand)
	var server port.Server
	for i := 0; err == nil && i < len(rig.Lines); i++ {
		_, err = server.Add(rig.Lines[i].Device, filepath.Join(w.ports, rig.Lines[i].Name))
	}
	keys, keyboard, pipeErr := os.Pipe()
	w.keys = keys
	if err != nil || pipeErr != nil {
		t.Fatal(err, pipeErr)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended, answer := make(chan error), ""
	go func() {
		ended <- server.Run(ctx, func(now time.Duration) {
			if len(w.prompts) > 0 {
				prompt := <-w.prompts
				answer = "\n"
				if strings.Contains(prompt, "Save this") {
					answer = "y\n"
				}
				hand.Hear(prompt)
			}
			if hand.Advance(now) && answer != "" {
				_, _ = keyboard.WriteString(answer)
				answer = ""
			}
		})
	}()
	t.Cleanup(func() {
		cancel()
		if <-ended != nil || server.Close() != nil || keyboard.Close() != nil || hand.Driven {
			t.Error("the ptys failed, or a motor was driven")
		}
	})
	return w
}

func TestCalibrateFindsTheWiringAndThePolicyThenWalks(t *testing.T) {
	w := newWorkshop(t, "m8010")
	before := handtest.Walk(w.file, w.truth)
	var stdout bytes.Buffer
	status := execute([]string{"calibrate", "--json", "--robot", w.file.Source, "--port", w.ports}, w.keys, &stdout, w)
	var result calibrateResult
	outcome{status, stdout.String(), w.printed.String()}.
		expect(t, exitOK, "bus fr → rl", "direction 1 → -1", "[0, 0, 90] → [0, 0, -90]").
		decode(t, &result)
	t.Logf("before: %v\n%s", before, &w.printed)

	saved := must.Get(config.LoadRobot(w.file.Source))
	handtest.Agree(t, saved, w.truth)
	if old, err := os.ReadFile(result.Backup); err != nil || string(old) != w.text || !result.Saved {
		t.Errorf("%+v: %v", result, err)
	}
	if after := handtest.Walk(saved, w.truth); before == nil || after != nil {
		t.Errorf("walking before: %v; after: %v", before, after)
	}
}

func TestCalibrateThroughTheFirmware(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "trot-firmware")
	testenv.Tool(t, "gcc")
	args := []string{"-C", filepath.Join(testenv.Root(t), "firmware"), "host", "BUILD=" + filepath.Dir(binary)}
	if out, err := exec.CommandContext(t.Context(), testenv.Tool(t, "make"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	w := newWorkshop(t, "bridge")
	c := hostfw.Config{Binary: binary, IMU: filepath.Join(w.ports, backend.IMULine)}
	behind, _ := w.truth.Hardware.BehindBridge()
	for _, name := range behind.BusNames() {
		c.Buses = append(c.Buses, filepath.Join(w.ports, name))
	}
	firmware, err := hostfw.Start(c)
	if err != nil {
		t.Fatal(err)
	}
	defer firmware.Close()
	var stderr bytes.Buffer
	status := execute([]string{"calibrate", "--robot", w.file.Source, "--port", firmware.Port}, w.keys, w, &stderr)
	outcome{status, w.printed.String(), stderr.String()}.expect(t, exitOK, "bus 0 → 3", "Saved.")
	handtest.Agree(t, must.Get(config.LoadRobot(w.file.Source)), w.truth)
}

func TestCalibrateWithoutAUserChangesNothing(t *testing.T) {
	w := newWorkshop(t, "m8010")
	trot("calibrate", "--robot", w.file.Source, "--port", w.ports).
		expect(t, exitFailed, "calibration was stopped", "is as it was")
	files, _ := os.ReadDir(filepath.Dir(w.file.Source))
	if text, err := os.ReadFile(w.file.Source); err != nil || string(text) != w.text || len(files) != 1 {
		t.Errorf("the folder holds %v: %v", files, err)
	}
	trot("calibrate", "--robot", "go2").expect(t, exitUsage, "is a preset", "base: go2")
}

func TestDoctorOnPtys(t *testing.T) {
	w := newWorkshop(t, "m8010")
	var result doctorResult
	// How the cycle is judged depends on this machine's load.
	trot("doctor", "--json", "--robot", w.file.Source, "--port", w.ports).decode(t, &result)
	counts := map[string]int{}
	for _, c := range result.Checks {
		counts[c.Check]++
	}
	if counts["port"] != 5 || counts["motor"] != 12 || counts["imu"] != 1 {
		t.Errorf("%+v", result)
	}
	trot("doctor", "--robot", "demo", "--port", filepath.Join(w.ports, "none")).
		expect(t, exitFailed, "FAIL  line bridge", "fix: check the cable")
}
