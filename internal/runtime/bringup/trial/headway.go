package trial

import (
	"math"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
)

// Headway compares ways to read one policy: 1 for a perfect walk, and 0 for a robot that stands, falls or cannot be
// simulated. It is 1 less the error as a share of the command, for the worse of a straight walk and a turn.
// A policy can walk straight with its left and right legs exchanged, so that alone earns at most a quarter.
func Headway(robot *config.Robot, p *policy.Policy) float64 {
	if !possible(robot, p) {
		return 0
	}
	want, got, ok := stages[0].velocity(robot, p)
	if !ok || want[0] == 0 {
		return 0
	}
	const reach = 0.5 // m; it weighs a veer against a speed
	straight := 1 - math.Hypot(math.Hypot(got[0]-want[0], got[1]), reach*got[2])/want[0]
	if straight <= 0 {
		return 0
	}

	turn := 0.0
	want, got, ok = stages[1].velocity(robot, p)
	if ok && want[2] > 0 {
		turn = 1 - math.Abs(got[2]-want[2])/want[2]
	}
	return max(straight/4, min(straight, turn))
}

// velocity walks the stage, and gives the command and what the robot made of it, unless the walk was cut short.
func (st stage) velocity(robot *config.Robot, p *policy.Policy) (want, got [3]float64, ok bool) {
	st.command = allowed(st.command, robot, p)
	w, err := st.walk(robot, p)
	if err != nil || w.Failed() || w.Sim.MeanVelocity == nil {
		return want, got, false
	}
	for i, v := range st.command {
		want[i] = float64(v)
	}
	return want, *w.Sim.MeanVelocity, true
}
