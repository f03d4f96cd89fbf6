package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/offline/diagnose"
	"github.com/trotrt/trot/internal/testenv"
)

// The logs are of the release, driving a MuJoCo robot that shares no code with Trot.
func TestDiagnoseNamesTheFlawsOfAnIndependentDevice(t *testing.T) {
	dir, shared := t.TempDir(), testenv.Shared(t, "flawed-logs")
	testenv.Tool(t, "xz")
	unpack := exec.Command(testenv.Tool(t, "tar"), "-C", dir, "-xf", filepath.Join(shared, "logs.tar.xz"))
	if out, err := unpack.CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	var answers []struct {
		File, Kind          string
		Joint               string
		OtherJoint          string `json:"other_joint"`
		Estimate, Tolerance float64
	}
	must.Get(0, json.Unmarshal(must.Get(os.ReadFile(filepath.Join(shared, "answers.json"))), &answers))
	if len(answers) == 0 {
		t.Fatal("there are no answers")
	}
	for _, want := range answers {
		t.Run(want.File, func(t *testing.T) {
			var got diagnose.Result
			run := trot("diagnose", filepath.Join(dir, want.File), "--json")
			if want.Kind == "healthy" {
				run.expect(t, exitOK, `"causes": []`)
				return
			}
			run.expect(t, exitFailed).decode(t, &got)
			c := got.Causes[0]
			t.Log(c.Message)
			if len(got.Causes) != 1 || string(c.Kind) != want.Kind {
				t.Fatalf("%d causes, the first %s; want only %s", len(got.Causes), c.Kind, want.Kind)
			}
			if (c.Joint == nil) != (want.Joint == "") ||
				c.Joint != nil && *c.Joint != want.Joint && *c.Joint != want.OtherJoint {
				t.Errorf("want joint %q", want.Joint)
			}
			if (c.Estimate == nil) != (want.Tolerance == 0) ||
				c.Estimate != nil && math.Abs(*c.Estimate-want.Estimate) > want.Tolerance {
				t.Errorf("want %g ± %g", want.Estimate, want.Tolerance)
			}
		})
	}
}

func TestDiagnoseOfAHealthyWalkAndOfBadInput(t *testing.T) {
	t.Chdir(t.TempDir())
	log := recordDemo(t, "--log", "walk.mcap")
	trot("diagnose", log, "--robot", "demo").expect(t, exitOK, "No cause found", "command_delay")
	trot("diagnose", log, "--robot", "lite3").expect(t, exitUsage, "give the robot that the run used")
	trot("diagnose", "absent.mcap").expect(t, exitUsage, "absent.mcap")
	writeText("notes.mcap", "not a log")
	trot("diagnose", "notes.mcap").expect(t, exitUsage, "expected a log")
	whole := must.Get(os.ReadFile(log))
	writeText("cut.mcap", string(whole[:len(whole)*3/4]))
	trot("diagnose", "cut.mcap").expect(t, exitOK, "No cause found")
}

// gait is how a simulated walk went.
type gait struct {
	Sim struct {
		Fell         bool
		MeanVelocity [3]float64 `json:"mean_velocity"`
	}
}

// A robot that is set from the diagnosis falls if the logged one did, and otherwise walks as fast.
func TestTheSimulatorRepeatsWhatWasDiagnosed(t *testing.T) {
	policies := testenv.Shared(t, "policies")
	for _, name := range []string{"go2-robotlab", "go2-isaaclab"} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			trot("import", filepath.Join(policies, name), "--robot", "go2", "-o", "policy").expect(t, exitOK)
			walk := func(robot string, flags ...string) (g gait) {
				args := []string{"run", "policy", "--robot", robot, "--sim", "--command", "0.5,0,0"}
				args = append(args, "--duration", "5s", "--json")
				trot(append(args, flags...)...).decode(t, &g)
				return g
			}
			alike := func(a, b gait) bool {
				apart := math.Abs(a.Sim.MeanVelocity[0] - b.Sim.MeanVelocity[0])
				return a.Sim.Fell == b.Sim.Fell && (a.Sim.Fell || apart < 0.02)
			}
			for i, flaw := range []string{"command_delay_s: 0.04", "gain: 0.5"} {
				log := fmt.Sprint(i, ".mcap")
				writeText("real.yaml", "format: 1\nbase: go2\nsimulated_flaws: {noise: true, "+flaw+"}\n")
				logged := walk("real.yaml", "--log", log)
				trot("diagnose", log, "-o", "twin.yaml", "--force").expect(t, exitFailed, "Wrote twin.yaml")
				twin := walk("twin.yaml")
				t.Logf("%s: logged %v, repeated %v", flaw, logged.Sim, twin.Sim)
				if !alike(logged, twin) {
					t.Errorf("it does not repeat the run with\n%s", must.Get(os.ReadFile("twin.yaml")))
				}
			}
		})
	}
}

func TestDiagnoseWritesATwinOfAUsersRobot(t *testing.T) {
	const demoURDF = "internal/runtime/config/builtin/robots/demo/demo.urdf"
	urdf := must.Get(os.ReadFile(filepath.Join(testenv.Root(t), demoURDF)))
	t.Chdir(t.TempDir())
	must.Get(0, os.Mkdir("my robot", 0o777))
	writeText("my robot/rex.urdf", string(urdf))
	const text = "\ufeffformat: 1\r\nname: 'rex: 2'\r\nurdf: rex.urdf # beside this file\r\n" +
		"friction:\r\n  '*_calf_joint': 0.05\r\nsimulated_flaws:\r\n  gain: 0.6\r\n  gyro_scale: 1.01\r\n"
	writeText("my robot/robot.yaml", text)
	trot("run", "demo", "--robot", "my robot", "--sim", "--command", "0.4,0,0", "--duration", "1s", "--log", "a.mcap")

	trot("diagnose", "a.mcap", "-o", "twin.yaml").expect(t, exitUsage, "give --robot")
	trot("diagnose", "a.mcap", "--robot", "my robot", "-o", "my robot/robot.yaml", "--force").
		expect(t, exitUsage, "own file")
	trot("diagnose", "a.mcap", "--robot", "my robot", "-o", "a.mcap", "--force").expect(t, exitUsage, "never replaced")
	trot("diagnose", "a.mcap", "--robot", "my robot", "-o", "twin.yaml").expect(t, exitFailed, "kp_factor")
	trot("diagnose", "a.mcap", "--robot", "my robot", "-o", "twin.yaml").expect(t, exitUsage, "twin.yaml")
	got, want := must.Get(config.LoadRobot("twin.yaml")), must.Get(config.LoadRobot("my robot"))
	if !reflect.DeepEqual(got.Description, want.Description) {
		t.Error("the twin is built differently")
	}
	if gain := got.Flaws.Gain["FR_hip_joint"]; math.Abs(gain-0.6) > 0.03 || got.Flaws.GyroScale != 0 {
		t.Errorf("the twin has the flaws %+v", got.Flaws)
	}
}
