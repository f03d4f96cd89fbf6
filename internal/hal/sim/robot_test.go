package sim

import (
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/hal/haltest"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

func TestContract(t *testing.T) {
	description := &must.Get(config.LoadRobot("demo")).Description
	err := haltest.Check(func() (haltest.Rig, error) {
		w, err := New(description)
		if err != nil {
			return haltest.Rig{}, err
		}
		motors := func() hal.Command {
			c := w.command
			if c.Drive != hal.Active && c.Kd[0] > 0 {
				c.Drive = hal.Damp
			}
			return c
		}
		sleep := func(d time.Duration) { w.AdvanceTo(w.now + d) }
		return haltest.Rig{
			Robot: w.Robot(), Description: description, Motors: motors, Sleep: sleep, NoWatchdog: true,
		}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
