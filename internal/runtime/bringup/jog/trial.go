package jog

import (
	"cmp"

	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/runtime/bringup/preflight"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

// maxSag is three times what the derived stand gains allow a knee.
const maxSag = 0.3 // rad

// TryStanding stands a simulated robot up and sits it down, on the motors that its file describes.
// The simulator is not the robot, so a poor stand only warns. Devices that refuse to start are a failure.
func TryStanding(robot *config.Robot) preflight.Finding {
	finding := func(level preflight.Level, format string, args ...any) preflight.Finding {
		return preflight.Finding{Check: "stand", Level: level, Message: safetext.Sprintf(format, args...)}
	}
	if _, err := physics.New(&robot.Description); err != nil {
		return finding(preflight.Warning, "standing was not tried, as the robot cannot be simulated: %v", err)
	}

	robot = new(*robot) // a copy, to take the flaws off
	robot.Flaws = flaw.Set{}
	plan, err := Plan(robot, session.AsDescribed(sim.Options{}))
	if err != nil {
		return finding(preflight.Failure, "%v", err)
	}
	s, err := session.Open(plan)
	if err != nil {
		return finding(preflight.Failure, "%v", err)
	}
	tour := Attach(s, nil).startTour(nil, true)
	summary, err := s.Run()

	const advice = "compare `stand_pose`, `stand_gains` and `limits.torque` in robot.yaml, and the URDF's masses, " +
		"with the robot"
	fault := cmp.Or(summary.Fault, summary.SatDown)
	err = cmp.Or(err, tour.Err())
	switch {
	case err != nil:
		return finding(preflight.Warning, "in the simulator, %v", err)
	case fault != nil:
		return finding(preflight.Warning, "the simulated robot could not stand and sit: %s\n  "+advice, fault.Message)
	case tour.Sag > maxSag:
		return finding(preflight.Warning, "the simulated robot stood with %s %.2f rad from its pose\n  "+advice,
			tour.Sagging, tour.Sag)
	}
	return finding(preflight.OK, "with %s, the simulated robot stood within %.2f rad of its pose, and sat down",
		summary.SimulatedMotors, tour.Sag)
}
