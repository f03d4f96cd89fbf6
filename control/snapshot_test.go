package control_test

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
)

// expectRestored restores a snapshot into a new controller, which must then be r's equal. It takes one tick.
func (r *rig) expectRestored(edits ...func(*control.Config)) {
	r.Helper()
	twin := newRig(r, edits...)
	// A snapshot may follow other bytes.
	if err := twin.c.RestoreState(r.c.AppendState([]byte("log"))[3:]); err != nil {
		r.Fatal(err)
	}
	if !reflect.DeepEqual(r.c.Memory(), twin.c.Memory()) {
		r.Fatalf("saved %+v, restored %+v", r.c.Memory(), twin.c.Memory())
	}
	*twin.in, twin.spoil = *r.in, r.spoil
	if got, want := twin.tick(), r.tick(); !reflect.DeepEqual(got, want) {
		r.Fatalf("the next tick is %+v, want %+v", got, want)
	}
}

func TestADoubtfulEstimateIsRestored(t *testing.T) {
	edits := []func(*control.Config){legged, running(t, observing(policy.LinearVelocity))}
	r := newRig(t, edits...)
	r.spoil = skidding
	r.stand().ask(control.RequestWalk)
	r.ticks(10)
	r.expectRestored(edits...)
}

func TestARestoredControllerRemembersTheSame(t *testing.T) {
	edits := []func(*control.Config){legged, slowJoints, running(t, unchanged, beyondRange)}
	r := newRig(t, edits...)
	r.in.Policy = 1
	r.walk().wish(0, 3)
	r.spoil = func(in *control.Input) { in.State.Position[0] = 0.5 }
	r.in.Delay, r.in.WriteFailed = time.Second, true
	r.in.State.Velocity[0], r.in.State.Torque[1], r.in.State.Gyro[2] = 0.6, -99, 0.1
	r.spoiled(1, silence)
	r.spoiled(1, spoilAction)
	r.in.WriteFailed = false
	r.tick()
	r.spoil = nil
	r.expectRestored(edits...)
	r.spoiled(1, func(in *control.Input) { in.WriteFailed = true })
	r.expectRestored(edits...)
	r.spoiled(4, func(in *control.Input) { in.State.Position[1] = 2 })
	r.ticks(3)
	r.expectRestored(edits...)
}

// The file is what the first release saved after these same ticks.
func TestASnapshotOfTheFirstReleaseRestores(t *testing.T) {
	r, restored := newRig(t, firstEdition), newRig(t, firstEdition)
	r.wish(1, -1)
	r.in.Velocity[0] = 0.5
	r.walk().spoiled(2, silence)
	saved, err := os.ReadFile("testdata/first-release.snapshot")
	if err != nil {
		t.Fatal(err)
	}
	if err := restored.c.RestoreState(saved); err != nil {
		t.Fatal(err)
	}
	*restored.in = *r.in
	r.in.Request, restored.in.Request = control.RequestSit, control.RequestSit
	for i := range 200 {
		if got, want := restored.tick(), r.tick(); !reflect.DeepEqual(got, want) {
			t.Fatalf("tick %d is %+v, want %+v", i, got, want)
		}
	}
	restored.expect(control.ModePassive, control.FaultNone)
}

func TestADamagedSnapshotIsRefused(t *testing.T) {
	r := newRig(t)
	sound := r.c.AppendState(nil)
	for i, c := range []struct {
		bytes []byte
		says  string
	}{
		{sound[:4], "version"},
		{slices.Concat([]byte{2}, sound[1:]), "version"},
		{sound[:5], "damaged"},
		{sound[:len(sound)-1], "damaged"},
		{slices.Concat([]byte{1, 0, 0, 0, 0}, sound[5:]), "damaged"},
		{slices.Concat([]byte{1, 255, 255, 255, 255}, sound[5:]), "damaged"},
	} {
		if err := r.c.RestoreState(c.bytes); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("case %d: %v", i, err)
		}
	}
}

func TestMaxStateSizeAllowsForEveryPolicyAndAFaultsText(t *testing.T) {
	long := func(s *policy.Spec) {
		s.Observations[1].History.Frames = 100
		s.Observations[1].Terms = slices.Repeat(s.Observations[1].Terms, 5)
	}
	r := newRig(t, running(t, unchanged, long, unchanged))
	most := r.c.MaxStateSize()
	r.in.Policy = 1
	r.stand().in.LinkError = strings.Repeat("x", 4000)
	r.in.Link = control.LinkDown
	r.tick()
	if got := len(r.c.AppendState(nil)); got > most {
		t.Errorf("%d bytes, and the bound is %d", got, most)
	}
}
