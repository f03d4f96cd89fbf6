package hil

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
)

var everyJam = flag.Bool("every-jam", false, "run TestJamsOfEveryPolicy")

// jamTime is the time that examples/hil/joint-jammed.yaml allows.
const jamTime = 4500 * time.Millisecond

// jamEndsTheWalk reports whether the robot sits down or is damped within jamTime of a jam.
func jamEndsTheWalk(t *testing.T, who, joint string, speed, at float64, seed int) bool {
	s := parse(t, fmt.Sprintf("format: 1\nnoise: true\nduration_s: %g\nexpect: [{fell: false}]\n"+
		"timeline: [{command: [%g, 0, 0]}, {at_s: %g, inject: jam, joint: %s}]\n%s",
		at+jamTime.Seconds(), speed, at, joint, who))
	for _, tick := range (&Runner{Target: Sim}).play(s, seed).ticks {
		ended := tick.mode == control.ModeSittingDown || tick.mode == control.ModeDamping
		if ended && tick.at.Seconds() > at && tick.at.Seconds() < at+jamTime.Seconds() {
			return true
		}
	}
	return false
}

// The angle at which a knee locks decides how far its thigh can still swing.
func TestAKneeThatJamsAtAnyPointOfAStride(t *testing.T) {
	for seed := range 40 {
		at := 1 + 0.02*float64(seed)
		if !jamEndsTheWalk(t, "", "FR_calf_joint", 0.4, at, seed) {
			t.Errorf("seed %d: the robot walks on after a jam at %.2f s", seed, at)
		}
	}
}

// The counts that docs/evidence.md states.
func TestJamsOfEveryPolicy(t *testing.T) {
	if !*everyJam {
		t.Skip("a long sweep, which `make walks` runs")
	}
	walkers := map[string]string{}
	for _, name := range policyNames {
		walkers[name] = walker(t, name)
	}
	for joint, stated := range map[string]int{"FR_calf_joint": 44, "RL_calf_joint": 49, "FL_thigh_joint": 15} {
		found, tried := 0, 0
		for _, who := range walkers {
			for _, speed := range []float64{0.4, 1} {
				for seed, at := range []float64{1.5, 1.6, 1.7, 1.8, 1.9} {
					tried++
					if jamEndsTheWalk(t, who, joint, speed, at, seed) {
						found++
					}
				}
			}
		}
		t.Logf("%s: %d of %d", joint, found, tried)
		if found < stated {
			t.Errorf("%s: %d jams ended the walk, want %d", joint, found, stated)
		}
	}
}
