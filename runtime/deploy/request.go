package deploy

import (
	"context"
	"fmt"

	"github.com/trotrt/trot/control"
)

// Do makes a request, and waits until the robot stands, walks, is passive or damps, as was asked. If the robot
// will not or does not get there, the error is a [*Refusal]. Other errors say that ctx or the run has ended, or why a
// factory robot could not be taken over. When ctx ends, a change of mode that has begun goes on.
//
// It needs the run's ticks, so call it from another goroutine than Run's, and never from OnTick.
func (r *Runtime) Do(ctx context.Context, request control.Request) error {
	outcome, err := r.calls.Do(ctx, request)
	if err != nil {
		return fmt.Errorf("cannot %v: %w", request, err)
	}
	if !outcome.Done {
		return &Refusal{Request: request, Mode: outcome.Mode, Fault: outcome.Fault}
	}
	return nil
}

// Refusal says why a request was not carried out.
type Refusal struct {
	Request control.Request
	// Mode is the one that the robot was in instead.
	Mode control.Mode
	// Fault is what stood in the way. Its code is FaultNone if the request does not apply in that mode.
	Fault control.Fault
}

// Error gives the reason in words.
func (e *Refusal) Error() string {
	if e.Fault.Code != control.FaultNone {
		return fmt.Sprintf("cannot %v: %v: %s", e.Request, e.Fault.Code, e.Fault.Message())
	}
	why := fmt.Sprintf("the mode is %v", e.Mode)
	switch {
	case e.Request == control.RequestClear:
		why += ", so there is no fault to clear"
	case e.Request == control.RequestWalk && e.Mode == control.ModePolicy:
		why = "the robot is coming to a stand, and must reach it first"
	case e.Request == control.RequestWalk:
		why += ", and the robot must stand first"
	}
	return fmt.Sprintf("cannot %v: %s", e.Request, why)
}
