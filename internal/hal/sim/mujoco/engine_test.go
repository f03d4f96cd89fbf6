package mujoco

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/runtime/config"
)

var rough = terrain.Spec{Kind: terrain.Rough, Size: 0.1}.Build(1)

func go2() *hal.Description {
	r, err := config.LoadRobot("go2")
	if err != nil {
		panic(err)
	}
	return &r.Description
}

// The test binary is its own child, with the built-in physics where MuJoCo would be.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != Program {
		os.Exit(m.Run())
	}
	if err := Serve(os.Stdin, os.Stdout, func(s Setup) (Scene, error) {
		switch filepath.Base(s.Scene) {
		case "refused":
			return nil, fmt.Errorf("no place for %s and feet %v", s.Joints[1].Name, s.Feet)
		case "crash":
			fmt.Fprintln(os.Stderr, "the library is missing")
			os.Exit(127)
		}
		return physics.NewOn(go2(), rough)
	}); err != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

func start(t *testing.T, scene string) (*Engine, error) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	dir := t.TempDir()
	self, err := os.Executable()
	scene = filepath.Join(dir, scene)
	err = errors.Join(err, os.Symlink(self, filepath.Join(dir, Program)), os.WriteFile(scene, nil, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return Start(go2(), Setup{Scene: scene})
}

func TestPipeChangesNoBit(t *testing.T) {
	remote, err := start(t, "fine")
	if err != nil {
		t.Fatal(err)
	}
	local, _ := physics.NewOn(go2(), rough)
	var cmd hal.Command
	touched := false
	for step := range 200 {
		for i := range 12 {
			cmd.Position[i], cmd.Velocity[i], cmd.Torque[i] = float32(local.State().Angle[i]), 0.5, -0.25
			cmd.Kp[i], cmd.Kd[i] = float32(i), 0.1
		}
		if step == 150 {
			local.State().Linear.Z -= 3
			remote.State().Linear.Z -= 3
		}
		err := errors.Join(local.Step(&cmd, 0.002), remote.Step(&cmd, 0.002))
		if err != nil || *local.State() != *remote.State() {
			t.Fatalf("step %d: %v\n%+v\n%+v", step, err, local.State(), remote.State())
		}
		touched = touched || remote.State().BaseTouches
	}
	if n := testing.AllocsPerRun(20, func() { _ = remote.Step(&cmd, 0.002) }); n != 0 || !touched {
		t.Errorf("%g allocations; touched: %v", n, touched)
	}
	if err := errors.Join(remote.Close(), remote.Close()); err != nil {
		t.Error(err)
	}
}

func TestHeightsCrossThePipe(t *testing.T) {
	remote, err := start(t, "fine")
	if err != nil {
		t.Fatal(err)
	}
	defer remote.Close()
	points, heights := make([][2]float64, 2*maxPoints+7), make([]float64, 2*maxPoints+7)
	for i := range points {
		points[i] = [2]float64{2 + 0.03*float64(i), -0.01 * float64(i)}
	}
	ask := func() { err = errors.Join(err, remote.Heights(points, heights), remote.Step(&hal.Command{}, 0.002)) }
	ask()
	if err != nil {
		t.Fatal(err)
	}
	for i, p := range points {
		if want := rough.Height(p[0], p[1]); heights[i] != want {
			t.Fatalf("height %d is %g, want %g", i, heights[i], want)
		}
	}
	if n := testing.AllocsPerRun(10, func() { _ = remote.Heights(points, heights) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
	remote.revision = 0
	if err := remote.Heights(points, heights); err == nil || !strings.Contains(err.Error(), "build it again") {
		t.Errorf("an old child gave %v", err)
	}
}

func TestFailures(t *testing.T) {
	expect := func(err error, want string) {
		t.Helper()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := start(t, "refused")
	expect(err, "refused: no place for FR_thigh_joint and feet [2 5 8 11]")
	_, err = start(t, "crash")
	expect(err, "trot-mujoco stopped (exit status 127)\n  the library is missing")

	e, err := start(t, "fine")
	if err != nil || e.child.Process.Kill() != nil {
		t.Fatal(err)
	}
	expect(errors.Join(e.Step(&hal.Command{}, 0.002), e.Step(&hal.Command{}, 0.002)), "killed")
	if err := e.Close(); err != nil {
		t.Errorf("the loss was reported twice: %v", err)
	}

	t.Setenv("PATH", t.TempDir())
	_, err = Start(go2(), Setup{Scene: "engine.go"})
	expect(err, "make -C cmd/trot-mujoco")
	_, err = Start(go2(), Setup{Scene: "absent.xml"})
	expect(err, "absent.xml")

	var answer strings.Builder
	err = Serve(strings.NewReader(`{"format":2}`+"\n"), &answer, nil)
	expect(errors.Join(err, errors.New(answer.String())), "one version")
}
