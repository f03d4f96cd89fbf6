package main

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/record"
)

func saved(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	must.Get(0, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestFlawsActOnASimulatedRunAndStayOutOfItsLog(t *testing.T) {
	walk := func(section string, status int, phrases ...string) *record.Log {
		log := filepath.Join(t.TempDir(), "run.mcap")
		robot := saved(t, "robot.yaml", "format: 1\nbase: demo\n"+section)
		trot("run", demoPolicyFolder(t), "--robot", robot, "--sim", "--command", "0.5,0,0",
			"--duration", "3s", "--log", log).expect(t, status, phrases...)
		trot("replay", log).expect(t, exitOK, "bit for bit")
		data := must.Get(os.ReadFile(log))
		return must.Get(record.Read(bytes.NewReader(data), int64(len(data))))
	}
	sound := walk("", exitOK, "no fault")
	flawed := walk("simulated_flaws: {payload_kg: 2, weak_motor_nm: 15, joint_friction_nm: 0.1}", exitOK, "has flaws")
	walk("simulated_flaws: {gyro_scale: 57.3}", exitFailed, "state_implausible")
	if !reflect.DeepEqual(sound.Robot, flawed.Robot) {
		t.Error("the log's description has the flaws")
	}
}

func TestAScenarioAddsToItsRobotsFlaws(t *testing.T) {
	robot := saved(t, "robot.yaml", "format: 1\nbase: demo\nsimulated_flaws: {payload_kg: 100}")
	for section, status := range map[string]int{"noise: true": exitFailed, "payload_kg: 0": exitOK} {
		scenario := saved(t, "walk.yaml", "format: 1\nduration_s: 3\nsimulated_flaws: {"+section+"}\n"+
			"timeline: [{command: [0.5, 0, 0]}]\nexpect: [{mode: policy, fell: false}]")
		trot("hil", scenario, "--robot", robot, "--logs", t.TempDir()).expect(t, status)
	}
}
