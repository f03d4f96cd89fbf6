package sim

import (
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
)

// Open simulates the robot in an MJCF scene with MuJoCo, or as New does when scene is "". Close the World after use.
func Open(desc *hal.Description, scene string) (*World, error) {
	if scene == "" {
		return New(desc)
	}
	engine, err := mujoco.Start(desc, scene)
	if err != nil {
		return nil, err
	}
	return NewWorld(desc, engine)
}
