package main

import (
	"strings"
	"testing"

	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

func TestAGainThatTheBridgeRefusesFailsBeforeArming(t *testing.T) {
	const yaml = "format: 1\nbase: demo\nstand_gains: {kp: 18}\nhardware: {bridge: {max_kp: 20}}"
	robot := configtest.Robot(t, yaml).Source
	trot("check", "demo", "--robot", robot).expect(t, exitFailed, "refuses any over 20")
	got := trot("run", "demo", "--robot", robot, "--sim", "--no-log").expect(t, exitFailed, "refuses any over 20")
	if strings.Contains(got.stderr, "standing_up") {
		t.Errorf("the robot moved:\n%s", got.stderr)
	}
}

func TestSimUsesTheRobotsOwnMotors(t *testing.T) {
	walk := func(robot string, flags ...string) outcome {
		args := []string{"run", "demo", "--robot", robot, "--sim", "--command", "0.4,0,0"}
		args = append(args, "--duration", "3s", "--no-log")
		return trot(append(args, flags...)...)
	}
	weak := configtest.Example(t, "dynamixel", "{p: 800}", "{p: 60}").Source
	walk(weak).expect(t, exitFailed, "emulated dynamixel motors", "kp and kd of policy demo do not reach")
	walk(weak, "--ideal-motors").expect(t, exitOK, "ideal motors")
	trot("check", "demo", "--robot", weak).expect(t, exitOK, "kp and kd of policy demo do not reach")

	unreachable := configtest.Example(t, "dynamixel", "zero_rad: 0}", "zero_rad: 3}").Source
	walk(unreachable).expect(t, exitUsage, "reaches only")

	var got runResult
	walk(configtest.Example(t, "m8010").Source, "--true-velocity", "--json").expect(t, exitOK).decode(t, &got)
	if got.Sim.MeanVelocity[0] < 0.3 || got.NotInForce[0].Rule != "low_battery" {
		t.Errorf("got %+v", got)
	}
	trot("run", "demo", "--robot", "demo", "--ideal-motors").expect(t, exitUsage, "needs --sim")
}

func TestAClampOnMostTicksIsToldAndFailsNothing(t *testing.T) {
	const yaml = `{format: 1, base: demo, limits: {position: {"F?_calf_joint": [-2.85, -1.59]}}}`
	robot := configtest.Robot(t, yaml).Source
	trot("check", "demo", "--robot", robot).expect(t, exitOK,
		"warning: in a trial walk", "FR_calf_joint", "beyond_range")

	var verdict policyVerdict
	got := trot("check", "demo", "--robot", robot, "--json").expect(t, exitOK)
	got.decode(t, &verdict)
	if !verdict.OK || verdict.Trial.OK || strings.Count(got.stdout+got.stderr, "range_clamp") != 1 {
		t.Errorf("got %s%s", got.stdout, got.stderr)
	}
	trot("check", "demo", "--json").expect(t, exitOK, `"trial_walk": null`)

	run := []string{"run", "demo", "--sim", "--duration", "3s", "--no-log"}
	trot(append(run, "--robot", robot, "--command", "0.4,0,0")...).expect(t, exitOK,
		"range_clamp acted on", "FL_calf_joint")
	trot(append(run, "--robot", "demo", "--command", "9,0,0")...).expect(t, exitOK, "velocity_clamp acted on")
	trot(append(run, "--robot", "demo", "--json")...).expect(t, exitOK, `"limits_on_most_ticks": []`)
}
