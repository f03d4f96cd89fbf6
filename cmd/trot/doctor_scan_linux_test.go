package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/testenv/witness"
)

func TestAScanTurnsAURDFIntoARobot(t *testing.T) {
	if witness.Supervise(t) {
		return
	}
	w := newWorkshop(t, "robstride")
	urdf := filepath.Join(testenv.Root(t), "internal", "runtime", "config", "builtin", "robots", "demo", "demo.urdf")
	scanned := trot("doctor", "--scan", "--robot", urdf, "--port", w.ports).
		expect(t, exitOK, "robstride through socketcan, ids", "type: witmotion", "#   m8010: ").stdout

	file := filepath.Join(t.TempDir(), "robot.yaml")
	saveText(t, file, scanned)
	trot("check", "--robot", file).expect(t, exitUsage, "model", "RS02")
	saveText(t, file, strings.ReplaceAll(scanned, "model: #", "model: RS02 #"))
	trot("check", "--robot", file).expect(t, exitOK, "stood within")
}

func TestScanUsage(t *testing.T) {
	notAPort := filepath.Join(t.TempDir(), "file")
	trot("doctor", "--scan", "--port", notAPort).expect(t, exitUsage, "is no CAN interface, serial port or folder")
	saveText(t, notAPort, "")
	trot("doctor", "--scan", "--port", notAPort).expect(t, exitFailed, "not a serial device", "Nothing answered")
	trot("doctor", "--scan", "--port", notAPort, "--probe", "odrive").expect(t, exitUsage, "m8010, mit")
	trot("doctor", "--robot", "demo", "--port", notAPort, "--probe", "mit").expect(t, exitUsage, "needs --scan")
	trot("doctor").expect(t, exitUsage, "--robot")
}

func saveText(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
