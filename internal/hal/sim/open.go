package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
)

// Options are all that can be chosen about a World. The zero value is the built-in physics on a flat floor.
type Options struct {
	// Scene, unless "", is an MJCF file to simulate with MuJoCo.
	Scene string
	// Terrain is the ground of the built-in physics.
	Terrain terrain.Spec
	// Seed decides all that is random.
	Seed uint64
	// Armature, in kg·m², takes the place of the robot's or the scene's for the joints that it names.
	Armature map[string]float32
}

// Open simulates the robot. Close the World after use.
func (o Options) Open(desc *hal.Description) (*World, error) {
	engine, err := o.start(desc)
	if err != nil {
		return nil, err
	}
	return NewWorld(desc, engine)
}

func (o Options) start(desc *hal.Description) (Engine, error) {
	if o.Scene != "" {
		if o.Terrain.Kind != "" {
			return nil, errors.New("a terrain is for the built-in physics, and a scene brings its own ground; give only one")
		}
		return mujoco.Start(desc, o.Scene, o.Armature)
	}
	built := *desc
	built.Joints = slices.Clone(desc.Joints)
	for i, j := range built.Joints {
		if armature, ok := o.Armature[j.Name]; ok {
			built.Joints[i].Armature = armature
		}
	}
	engine, err := physics.NewOn(&built, o.Terrain.Build(o.Seed))
	if err != nil {
		return nil, fmt.Errorf("cannot simulate robot %q: %w", desc.Name, err)
	}
	return engine, nil
}
