package main

import (
	"path/filepath"
	"testing"

	"github.com/trotrt/trot/internal/runtime/config/configtest"
)

func TestJogWithNoTerminal(t *testing.T) {
	log := filepath.Join(t.TempDir(), "jog.mcap")
	var result jogResult
	trot("jog", "--robot", "demo", "--sim", "--joint", "RL_calf_joint", "--log", log, "--json").
		expect(t, exitOK).decode(t, &result)
	if m := result.Moves; len(m) != 1 || m[0].Joint != "RL_calf_joint" || m[0].Moved < 0.1 || result.Stood {
		t.Errorf("%+v", result)
	}
	trot("replay", log).expect(t, exitOK, "with no policy, agree")
	trot("report", log, "-o", log+".html").expect(t, exitOK)

	trot("jog", "--robot", "demo", "--sim", "--joint", "RL_calf").expect(t, exitUsage, `did you mean "RL_calf_joint"`)
	trot("jog", "--robot", "demo", "--port", log+".tty").expect(t, exitUsage, "no terminal")
}

func TestJogByKeys(t *testing.T) {
	u := onTerminal(t, trotProcess(t, "jog", "--robot", "demo", "--sim"))
	u.sees("previous/next joint")
	u.keyIn("d2")
	u.sees("FR_thigh_joint: raising its angle moves the front right knee backward")
	u.sees("s  jog")
	u.keyIn(" ")
	u.sees("fault stopped")
	u.keyIn("c")
	u.sees("passive")
	u.keyIn("\x03")
	u.sees("it was cleared")
}

func TestCheckARobotAlone(t *testing.T) {
	var v robotVerdict
	trot("check", "--robot", "demo", "--json").expect(t, exitOK, "stood within").decode(t, &v)
	if !v.OK || len(v.Joints) != 12 {
		t.Errorf("%+v", v)
	}
	stiff := configtest.Example(t, "mit-can", "hardware:", "stand_gains: {kp: 5000}\nhardware:")
	trot("check", "--robot", stiff.Source).expect(t, exitFailed, "FAIL", "stand_gains")
	trot("check").expect(t, exitUsage, "--robot")
}
