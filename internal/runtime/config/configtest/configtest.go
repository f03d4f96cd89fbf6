// Package configtest loads robots for tests.
package configtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/backend"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

// Robot loads text as a robot.yaml in a new folder.
func Robot(t testing.TB, text string) *config.Robot {
	t.Helper()
	path := filepath.Join(t.TempDir(), "robot.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	robot, err := config.LoadRobot(path)
	if err != nil {
		t.Fatal(err)
	}
	return robot
}

// Direct is the buses of a robot whose host drives them, for a test to change.
func Direct(robot *config.Robot) *backend.Direct { return robot.Hardware.Backend.(*backend.Direct) }

// Example loads a robot of examples/robots, with each old text replaced by the new one after it.
func Example(t testing.TB, name string, edits ...string) *config.Robot {
	t.Helper()
	text := string(must.Get(os.ReadFile(filepath.Join(testenv.Root(t), "examples", "robots", name+".yaml"))))
	for i := 0; i < len(edits); i += 2 {
		if !strings.Contains(text, edits[i]) {
			t.Fatalf("no %q in %s", edits[i], name)
		}
		text = strings.ReplaceAll(text, edits[i], edits[i+1])
	}
	return Robot(t, text)
}
