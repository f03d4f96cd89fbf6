package control_test

import (
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

// throughSlow passes the wish through a slow network on its way to the action.
func throughSlow(s *policy.Spec) {
	eye := s.Networks[0]
	eye.Name, eye.Every, eye.Delay = "eye", 5, 2
	s.Networks[0].Inputs = map[string][]policy.Source{"x": {"eye.y"}}
	s.Networks = []policy.Network{eye, s.Networks[0]}
}

func allLate(in *control.Input) { in.LateNetworks = ^uint32(0) }

// wishing walks up to the last tick before the slow network's first outputs are due.
func wishing(t *testing.T, edits ...func(*control.Config)) *rig {
	r := newRig(t, edits...)
	r.wish(1, -1)
	r.stand().ask(control.RequestWalk)
	r.tick()
	return r
}

func TestALateNetworkIsCountedAndHeld(t *testing.T) {
	r := wishing(t, running(t, throughSlow))
	if late := r.c.SlowNetworks(0)[0].Late(); late != 1 {
		t.Errorf("nobody has run the network, and its bit is %d", late)
	}
	if out := r.spoiled(3, allLate); out.Rules != control.RuleNetworkLate || out.Action[0] != 0 {
		t.Errorf("late: rules %v, action %v", out.Rules.Names(), out.Action)
	}
	if out := r.tick(); out.Rules != 0 || out.Action[0] != 1 {
		t.Errorf("done: rules %v, action %v", out.Rules.Names(), out.Action)
	}
	if out := r.spoiled(1, allLate); out.Rules != 0 {
		t.Errorf("nothing is due, and the rules are %v", out.Rules.Names())
	}
}

func TestTooMuchLatenessInASecondIsAFault(t *testing.T) {
	edit := running(t, throughSlow)
	r := wishing(t, edit)
	r.spoiled(6, allLate)
	r.tick()
	r.expectRestored(edit)
	r.spoil = allLate
	r.expectAfter(4, control.ModeDamping, control.FaultNetworkLate)
	r.expectMessage(r.out.Fault, `"eye" is late, and the policy has waited for 200 ms`)

	r.again().until(control.ModeStand)
	r.ask(control.RequestWalk)
	r.expectAfter(1+10, control.ModeDamping, control.FaultNetworkLate)
}

func TestOldLatenessIsForgotten(t *testing.T) {
	r := wishing(t, running(t, throughSlow))
	for range 4 {
		r.spoiled(9, allLate)
		r.ticks(50)
	}
	r.expect(control.ModePolicy, control.FaultNone)
}

func TestASlowNetworksNaNIsNamed(t *testing.T) {
	r := wishing(t, running(t, throughSlow))
	r.wish(-2000, 0)
	r.until(control.ModeDamping)
	r.expectMessage(r.out.Fault, "first at an output in echo.onnx")
}
