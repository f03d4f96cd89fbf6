package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/record/recordtest"
)

func TestOnlyClearedStopsMayExitZero(t *testing.T) {
	stop := func(in *control.Input) { in.Request = control.RequestStop }
	button := func(in *control.Input) { in.State.Faults |= hal.FaultEmergencyStop }
	const last = 100
	for name, c := range map[string]struct {
		faults           map[int]func(*control.Input) // by tick; each is cleared on the next
		cleared, allowed bool
	}{
		"no fault":              {nil, false, true},
		"two stops":             {map[int]func(*control.Input){10: stop, 50: stop}, true, true},
		"a stop left standing":  {map[int]func(*control.Input){10: stop, last: stop}, false, false},
		"another fault earlier": {map[int]func(*control.Input){10: button, 50: stop}, true, false},
	} {
		run, tick := recordtest.NewRun(recordtest.Recurrent()), 0
		run.Script = func(_ *recordtest.Run, in *control.Input, _ int) {
			tick++
			if fault := c.faults[tick]; fault != nil {
				fault(in)
			}
		}
		run.Ticks(t, last)
		for allow, want := range map[bool]bool{false: c.faults == nil, true: c.allowed} {
			var out bytes.Buffer
			result := runResult{Summary: run.Summary(), allowClearedStops: allow}
			failed := errors.Is(result.print(&console{stdout: &out, json: true}), errFailed)
			var got map[string]any
			if err := json.Unmarshal(out.Bytes(), &got); err != nil || failed == want || got["cleared"] != c.cleared {
				t.Errorf("%s, allowed %v: failed %v, cleared %v, %v", name, allow, failed, got["cleared"], err)
			}
		}
	}
}
