package hil

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/config"
)

var everyFreeze = flag.Bool("every-freeze", false, "TestFrozenEncoders tries every policy, and five points of a stride")

// freeze returns how long a walk goes on after the encoders freeze, or 0 if the robot is not stopped.
func freeze(t *testing.T, who, joints string, speed, at float64) time.Duration {
	s := parse(t, fmt.Sprintf("format: 1\nnoise: true\nduration_s: %g\nexpect: [{fell: false}]\n"+
		"timeline: [{command: [%g, 0, 0]}, {at_s: %g, inject: frozen_sensor, sensor: joint_position, joint: %q}]\n%s",
		at+3, speed, at, joints, who))
	for _, tick := range (&Runner{Target: Sim}).play(s, 1).ticks {
		if tick.mode == control.ModeDamping {
			return tick.at - time.Duration(at*float64(time.Second))
		}
	}
	return 0
}

// The times that docs/evidence.md states. Run it with -v for the worst of each kind.
func TestFrozenEncoders(t *testing.T) {
	names, moments := []string{config.Demo}, []float64{1.5}
	if *everyFreeze {
		names, moments = policyNames, []float64{1.5, 1.6, 1.7, 1.8, 1.9}
	}
	stated := map[string]time.Duration{
		"*": 200 * time.Millisecond, "FR_calf_joint": 800 * time.Millisecond, "RL_thigh_joint": 2500 * time.Millisecond,
	}
	for joints, within := range stated {
		var worst time.Duration
		for _, name := range names {
			who := walker(t, name)
			for _, speed := range []float64{0.4, 1} {
				for _, at := range moments {
					took := freeze(t, who, joints, speed, at)
					worst = max(worst, took)
					if took == 0 || took.Round(time.Millisecond) > within {
						t.Errorf("%s at %g m/s, %s frozen at %g s: stopped after %v, want within %v",
							name, speed, joints, at, took, within)
					}
				}
			}
		}
		t.Logf("%s: %v", joints, worst)
	}
}
