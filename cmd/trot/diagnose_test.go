package main

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/must"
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
				run.expect(t, exitOK, `"causes": []`, `"not_judged": []`)
				return
			}
			run.expect(t, exitFailed).decode(t, &got)
			c := got.Causes[0]
			t.Log(c.Message)
			if len(got.Causes) != 1 || string(c.Kind) != want.Kind {
				t.Fatalf("%d causes, the first %s; want only %s", len(got.Causes), c.Kind, want.Kind)
			}
			if (c.Joint == nil) != (want.Joint == "") || c.Joint != nil && *c.Joint != want.Joint && *c.Joint != want.OtherJoint {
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
