package session_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/internal/runtime/session"
)

func withArmature(t *testing.T, robot *config.Robot, armature string) (*policy.Policy, error) {
	t.Helper()
	file := filepath.Join(configtest.HoldingPolicy(t, robot), "policy.yaml")
	if err := os.WriteFile(file, append(must.Get(os.ReadFile(file)), "armature: "+armature...), 0o600); err != nil {
		t.Fatal(err)
	}
	return config.LoadPolicy(filepath.Dir(file))
}

func TestThePolicysArmatureIsSimulated(t *testing.T) {
	robot := must.Get(config.LoadRobot("go2"))
	p := must.Get(withArmature(t, robot, `{FR_calf_joint: 10, "*": 0}`))
	world := must.Get((&session.Plan{Robot: robot, Policies: []*policy.Policy{p}}).OpenWorld(sim.Options{}))
	cmd := hal.Command{Drive: hal.Active}
	cmd.Torque[2], cmd.Torque[5] = 20, 20
	var state hal.State
	err := world.Write(&cmd)
	world.AdvanceTo(20 * time.Millisecond)
	if err := errors.Join(err, world.Read(&state)); err != nil {
		t.Fatal(err)
	}
	// 20 N·m give 10 kg·m² about 0.04 rad/s in that time.
	if heavy, own := state.Velocity[2], state.Velocity[5]; !(0.03 < heavy && heavy < 0.05 && own > 10*heavy) {
		t.Errorf("the knees turn at %g and %g rad/s", heavy, own)
	}
	for _, bad := range []string{"-0.01", "1000", "[0.01]"} {
		if _, err := withArmature(t, robot, bad); err == nil {
			t.Errorf("an armature of %s was taken", bad)
		}
	}
}
