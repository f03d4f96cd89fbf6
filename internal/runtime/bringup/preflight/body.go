package preflight

import (
	"github.com/trotrt/trot/internal/hal/body/wheels"
	"github.com/trotrt/trot/internal/runtime/config"
)

// body warns of what would mislead the simulator and the velocity estimator.
func (f *Findings) body(robot *config.Robot) {
	for _, doubt := range robot.Doubts {
		f.add("body", Warning, "%s", doubt)
	}
	if err := wheels.Measured(&robot.Description); err != nil {
		f.add("body", Warning, "%s", err)
	}
}
