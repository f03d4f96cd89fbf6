package importer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/fmath"
)

// Rounding is what --float16 did: the largest change to a target of each kind, over so many ticks.
type Rounding struct {
	Angle  float32 `json:"max_target_change_rad"`
	Speed  float32 `json:"max_speed_change_rad_s,omitempty"`
	Torque float32 `json:"max_torque_change_nm,omitempty"`
	Ticks  int     `json:"ticks"`
	// Golden lists the files that now hold the rounded models' outputs.
	Golden []string `json:"renewed_golden_files,omitempty"`
}

func (r *Rounding) String() string {
	text := fmt.Sprintf("Rounded the weights to float16. Over %d made-up ticks, ", r.Ticks)
	text += fmt.Sprintf("the largest change to a joint target is %.2g rad", r.Angle)
	if r.Speed > 0 {
		text += fmt.Sprintf(", to a speed %.2g rad/s", r.Speed)
	}
	if r.Torque > 0 {
		text += fmt.Sprintf(", to a torque %.2g N·m", r.Torque)
	}
	if r.Golden != nil {
		text += ".\nThe outputs in " + strings.Join(r.Golden, " and ") +
			" matched before rounding, and are now the rounded ones"
	}
	return text + "."
}

// The two policies are compared over short episodes from a reset, each with a command of its own.
// More of either would find a slightly larger change, and make the import slower.
const episodes, episodeTicks = 10, 25

// compareTargets gives both policies the same observations, those of the exact one. Each keeps its own
// recurrent state, so an error that grows there is seen.
func compareTargets(exact, rounded *policy.Policy) (*Rounding, error) {
	spec, rng := exact.Spec(), rand.New(rand.NewPCG(1, 2))
	controls := spec.Controls()
	before := exact.NewPipeline()
	after := rounded.NewPipeline()
	r := new(Rounding)
	for range episodes {
		before.Reset()
		after.Reset()
		readings := exact.NewReadings()
		for i, c := range spec.Commands {
			readings.Commands[i] = c.Range[0] + rng.Float32()*(c.Range[1]-c.Range[0])
		}
		for range episodeTicks {
			randomReadings(rng, readings, spec.DefaultPose)
			before.Observe(readings)
			after.Observe(readings)
			copy(after.Observation(), before.Observation())
			before.Infer()
			after.Infer()
			if !before.Finite() {
				break // there is nothing to compare with, and the checks of the folder report it
			}
			if !after.Finite() {
				return nil, errors.New("with --float16 the policy gives NaN or infinity where it did not; " +
					"import it without")
			}
			before.Commit(1)
			after.Commit(1)
			r.add(controls, before.Targets(), after.Targets())
		}
	}
	return r, nil
}

// randomReadings makes up those of a robot on its feet, about as far from standing still as those of a walk.
func randomReadings(rng *rand.Rand, r *policy.Readings, pose []float32) {
	const angle, speed, turning, drift = 0.2, 2, 0.5, 0.5 // rad, rad/s, rad/s, m/s
	within := func(limit float32) float32 { return limit * (2*rng.Float32() - 1) }
	for i, q := range pose {
		r.Position[i], r.Velocity[i] = q+within(angle), within(speed)
	}
	for i := range r.Gyro {
		r.Gyro[i], r.LinearVelocity[i] = within(turning), within(drift)
	}
}

func (r *Rounding) add(controls []policy.Control, before, after []float32) {
	r.Ticks++
	for i, control := range controls {
		largest := &r.Angle
		switch control {
		case policy.SpeedControl:
			largest = &r.Speed
		case policy.TorqueControl:
			largest = &r.Torque
		}
		if change := fmath.Abs(after[i] - before[i]); fmath.Finite(change) {
			*largest = max(*largest, change)
		}
	}
}
