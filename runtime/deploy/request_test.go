package deploy_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config/configtest"
	"github.com/trotrt/trot/runtime/deploy"
)

func demoPolicy() []*policy.Policy { return []*policy.Policy{must.Get(deploy.LoadPolicy("demo"))} }

// start runs in the background. end sits the robot down and waits for the run to end.
func start(t *testing.T, o deploy.Options) (run *deploy.Runtime, end func()) {
	t.Helper()
	run = must.Get(deploy.Open(o))
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if _, err := run.Run(ctx); err != nil {
			t.Error(err)
		}
	}()
	end = func() {
		cancel()
		<-done
	}
	t.Cleanup(end)
	return run, end
}

func TestDoReachesEachModeOrSaysWhyNot(t *testing.T) {
	run, end := start(t, deploy.Options{Policies: demoPolicy(), Robot: "demo", Sim: true})
	for _, step := range []struct {
		request control.Request
		mode    control.Mode
		refusal string
	}{
		{control.RequestWalk, control.ModePassive, "cannot walk: the mode is passive, and the robot must stand first"},
		{control.RequestStand, control.ModeStand, ""},
		{control.RequestClear, control.ModeStand, "cannot clear: the mode is stand, so there is no fault to clear"},
		{control.RequestWalk, control.ModePolicy, ""},
		{control.RequestWalk, control.ModePolicy, ""},
		{control.RequestStand, control.ModeStand, ""},
		{control.RequestSit, control.ModePassive, ""},
		{control.RequestStop, control.ModeDamping, ""},
		{control.RequestStand, control.ModeDamping, "cannot stand: stopped: the operator stopped the robot"},
		{control.RequestClear, control.ModePassive, ""},
	} {
		err := run.Do(t.Context(), step.request)
		refusal, refused := errors.AsType[*deploy.Refusal](err)
		if step.refusal == "" && err != nil || step.refusal != "" && (!refused || refusal.Error() != step.refusal) {
			t.Fatalf("%v: got %v, want %q", step.request, err, step.refusal)
		}
		if mode, _ := run.Mode(); mode != step.mode {
			t.Fatalf("after %v the mode is %v", step.request, mode)
		}
	}
	if run.Do(t.Context(), control.RequestNone) == nil || run.Do(t.Context(), 99) == nil {
		t.Error("what is no request was taken")
	}
	end()
	if err := run.Do(t.Context(), control.RequestStand); err == nil || !strings.Contains(err.Error(), "has ended") {
		t.Errorf("after the run: %v", err)
	}
}

func TestARefusalNamesItsFault(t *testing.T) {
	var warnings []string
	run, end := start(t, deploy.Options{
		Policies: []*policy.Policy{suppliedGravity(t)}, Robot: "demo", Sim: true,
		Warn: func(w string) { warnings = append(warnings, w) },
	})
	if err := run.Do(t.Context(), control.RequestStand); err != nil {
		t.Fatal(err)
	}
	err := run.Do(t.Context(), control.RequestWalk)
	refusal, _ := errors.AsType[*deploy.Refusal](err)
	if refusal == nil || refusal.Fault.Code != control.FaultExternalStale || refusal.Mode != control.ModeStand {
		t.Errorf("got %v", err)
	}
	end()
	if !slices.ContainsFunc(warnings, func(w string) bool { return strings.HasPrefix(w, "external_stale: ") }) {
		t.Errorf("Warn heard %q", warnings)
	}
}

func TestAStopEndsTheWaitForAStand(t *testing.T) {
	var run *deploy.Runtime
	opened := make(chan struct{})
	run, _ = start(t, deploy.Options{
		Policies: demoPolicy(), Robot: "demo", Sim: true,
		OnTick: func(_ *control.Input, out *control.Output) {
			<-opened
			if out.Mode == control.ModeStandingUp {
				_ = run.Request(control.RequestStop)
			}
		},
	})
	close(opened)
	refusal, _ := errors.AsType[*deploy.Refusal](run.Do(t.Context(), control.RequestStand))
	if refusal == nil || refusal.Fault.Code != control.FaultStopped {
		t.Errorf("got %v", refusal)
	}
}

func TestARequestThatWasGivenUpIsNotObeyed(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ticks := 0
	run := must.Get(deploy.Open(deploy.Options{
		Policies: demoPolicy(), Robot: "demo", Sim: true,
		OnTick: func(_ *control.Input, out *control.Output) {
			if out.Mode != control.ModePassive {
				t.Errorf("the mode is %v", out.Mode)
			}
			ticks++
			if ticks == 20 {
				cancel()
			}
		},
	}))
	gone, giveUp := context.WithCancel(t.Context())
	giveUp()
	for range 20 { // about half of them reach the queue
		if err := run.Do(gone, control.RequestStand); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	must.Get(run.Run(ctx))
}

func TestDoWaitsForAFactoryRobotToBeTakenOver(t *testing.T) {
	robot := configtest.Example(t, "unitree-dds", "base: go2", "base: demo").Source
	run, _ := start(t, deploy.Options{Policies: demoPolicy(), Robot: robot, Sim: true})
	if err := run.Do(t.Context(), control.RequestStand); err != nil {
		t.Fatal(err)
	}
}
