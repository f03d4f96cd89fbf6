package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

func TestEveryCommandWarnsOfABlankValue(t *testing.T) {
	copyDemo(t, "scale: 0.05}", "scale: }")
	writeText("blank.yaml", `format: 1
base: demo
safety:
  max_tilt_rad:
  battery_limit_v: # TODO
limits:
  torque:
  velocity: {"*_calf_joint": null, "*": 20}
gamepad:
  # a section with nothing in it
`)
	writeText("scenario.yaml",
		"format: 1\nrobot: blank.yaml\npolicy: policy.yaml\nseed:\nduration_s: 0.1\nexpect: [{fell: false}]")
	const inPolicy = "policy.yaml:23:32: observations.obs.terms[4].scale has no value"
	demo := must.Get(config.LoadRobot(config.Demo))
	inRobot := []string{
		fmt.Sprintf("blank.yaml:4:3: safety.max_tilt_rad has no value, so %v is used", demo.Limits.MaxTilt),
		"blank.yaml:5:3: safety.battery_limit_v has no value, so 0 is used",
		fmt.Sprintf("blank.yaml:7:3: limits.torque has no value, so %v ", demo.Joints[0].MaxTorque),
		fmt.Sprintf("blank.yaml:8:14: limits.velocity.*_calf_joint has no value, so %v is used",
			demo.Joints[2].MaxVelocity),
	}
	both := append([]string{inPolicy}, inRobot...)
	o := trot("check", ".", "--robot", "blank.yaml").expect(t, exitOK, both...)
	if n := strings.Count(o.stderr, "has no value"); n != len(both) {
		t.Errorf("%d warnings:\n%s", n, o.stderr)
	}
	trot("run", ".", "--robot", "blank.yaml", "--sim", "--duration", "20ms", "--log",
		"a.mcap").expect(t, exitOK, both...)
	trot("replay", "a.mcap", "--policy", ".").expect(t, exitOK, inPolicy)
	trot("hil",
		"scenario.yaml").expect(t, exitOK, append(both, "scenario.yaml:4:1: seed has no value, so 1 is used")...)
	trot("import", "absent", "--robot", "blank.yaml", "-o", "out").expect(t, exitUsage, inRobot...)
	trot("sim", "--robot", "blank.yaml", "--link", "absent/tty").expect(t, exitUsage, inRobot...)
	trot("doctor", ".", "--robot", "blank.yaml", "--port", "absent").
		expect(t, exitFailed, "FAIL  "+inPolicy, "FAIL  "+inRobot[0])
}

func TestOurOwnFilesHaveNoBlanks(t *testing.T) {
	examples := filepath.Join(testenv.Root(t), "examples")
	robots := append(config.RobotPresets(), must.Get(filepath.Glob(filepath.Join(examples, "robots", "*.yaml")))...)
	for _, name := range robots {
		if blanks := must.Get(config.LoadRobot(name)).Blanks; blanks != nil {
			t.Error(blanks)
		}
	}
}
