package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

// asPublished links a reference folder's files into a new one, but for those that its authors did not publish.
func asPublished(t *testing.T, folder string) string {
	var source struct{ Converted bool }
	if err := json.Unmarshal(must.Get(os.ReadFile(filepath.Join(folder, "source.json"))), &source); err != nil {
		t.Fatal(err)
	}
	added := []string{"source.json", "facts.md", "trace.csv", "expected.npz"}
	if source.Converted {
		added = append(added, "policy.onnx")
	}
	dir := t.TempDir()
	for _, e := range must.Get(os.ReadDir(folder)) {
		if slices.Contains(added, e.Name()) {
			continue
		}
		file := must.Get(filepath.Abs(filepath.Join(folder, e.Name())))
		if err := os.Symlink(file, filepath.Join(dir, e.Name())); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestFoldersAsPublishedMatchTheirTraces(t *testing.T) {
	for name, robot := range map[string]string{
		"anymalc-newton": "anymalc/anymalc.urdf", "pupper-rtneural": "pupper/pupper.urdf", "go1-torque": "go1",
		"go2-navila-blind": "go2", "go2-rlgym": "go2", "go2-ros2control": "go2", "go2-rough-isaaclab": "go2",
		"go2w-robotlab": "go2w",
	} {
		t.Run(name, func(t *testing.T) {
			folder, dir := testenv.Shared(t, "published", name), filepath.Join(t.TempDir(), "policy")
			if filepath.Ext(robot) == ".urdf" {
				robot = testenv.Shared(t, "robots", robot)
			}
			trot("import", asPublished(t, folder), "--robot", robot, "-o", dir).expect(t, exitOK, "in a trial walk")
			trot("replay", filepath.Join(folder, "trace.csv"), "--policy", dir).expect(t, exitOK, "match over")
			for _, doubt := range must.Get(config.LoadPolicy(dir)).Spec().Doubts {
				if doubt.Guessed != "" {
					t.Errorf("no trial walk confirmed this: %s", doubt)
				}
			}
		})
	}
}
