package sim

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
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
	// Flaws make the robot differ from its description.
	Flaws flaw.Set
}

// Open simulates the robot. Close the World after use.
func (o Options) Open(desc *hal.Description) (*World, error) {
	built := o.build(desc)
	engine, err := o.start(built)
	if err != nil {
		return nil, err
	}
	w, err := NewWorld(desc, engine)
	if err != nil {
		return nil, err
	}
	// These come after the robot has been set down, so that it starts in the same pose with them as without.
	w.commands = newDelayLine[hal.Command](o.Flaws.CommandDelay)
	w.motors = newFlawedMotors(&o.Flaws, built.Joints)
	w.imu = newFlawedIMU(&o.Flaws, w.trueIMU())
	if o.Flaws.Noise > 0 {
		w.noise = newNoise(o.Seed, o.Flaws.Noise)
	}
	return w, nil
}

// build is a copy of the description, with the armature and the flaws that one can hold.
func (o Options) build(desc *hal.Description) *hal.Description {
	built := *desc
	built.Joints, built.Bodies = slices.Clone(desc.Joints), slices.Clone(desc.Bodies)
	for i := range built.Joints {
		j := &built.Joints[i]
		if armature, ok := o.Armature[j.Name]; ok {
			j.Armature = armature
		}
		if limit, ok := o.Flaws.WeakMotor[j.Name]; ok {
			j.MaxTorque = min(j.MaxTorque, float32(limit))
		}
		j.Friction += float32(o.Flaws.JointFriction[j.Name])
	}
	if o.Flaws.Payload > 0 && len(built.Bodies) > 0 {
		addPayload(&built.Bodies[0], o.Flaws.Payload, geom.V(o.Flaws.PayloadOffset))
	}
	return &built
}

func addPayload(base *hal.Body, mass float64, offset geom.Vec) {
	share := mass / (base.Mass + mass)
	inertia := geom.M(base.Inertia)
	inertia.AddPointMass(base.Mass*share, offset) // the reduced mass of the two
	base.Inertia = inertia.Array()
	base.Center = geom.V(base.Center).Add(offset.Scale(share)).Array()
	base.Mass += mass
}

func (o Options) start(built *hal.Description) (Engine, error) {
	f := &o.Flaws
	if o.Scene != "" {
		if o.Terrain.Kind != "" {
			return nil, errors.New("a terrain is for the built-in physics, and a scene brings its own ground; " +
				"give only one")
		}
		return mujoco.Start(built, mujoco.Setup{
			Scene: o.Scene, Armature: o.Armature, JointFriction: f.JointFriction,
			Payload: f.Payload, PayloadOffset: f.PayloadOffset, FloorFriction: f.FloorFriction,
		})
	}
	engine, err := physics.NewOn(built, o.Terrain.Build(o.Seed))
	if err != nil {
		return nil, fmt.Errorf("cannot simulate robot %q: %w", built.Name, err)
	}
	if f.FloorFriction > 0 {
		engine.SetFriction(f.FloorFriction)
	}
	return engine, nil
}
