package doctor

import (
	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
)

// beforeArming makes the checks that a run would, with whatever has been learnt of the devices.
func (e *exam) beforeArming() {
	a := &e.arming
	if len(a.Policies) > 0 {
		cfg := control.Config{Robot: e.robot.Description, Limits: e.robot.Limits, Policies: a.Policies}
		warn := func(w string) { e.warn("policy", "run `trot check`", "%s", w) }
		if err := preflight.StartAll(cfg, warn); err != nil {
			e.fail("policy", "run `trot check` with this robot", "%v", err)
		}
	}
	for _, f := range a.Check() {
		if f.Level == preflight.OK {
			e.ok(f.Check, "%s", f.Message)
		} else {
			e.addMessage(f.Check, f.Level, f.Message)
		}
	}
}
