package physics

import (
	"errors"
	"fmt"
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/wheels"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
)

// Gravity is in m/s².
const Gravity = 9.81

const (
	baseDOF = 6
	maxDOF  = baseDOF + hal.MaxJoints
	// maxSpeed, in m/s or rad/s, keeps absurd commands and pushes from running away to infinity.
	maxSpeed = 200
)

// State is the truth about a robot. Arrays are in the order of the description's joints and feet.
type State struct {
	// The base, in the world's frame: z is up, and the built-in ground at z = 0 where the robot starts.
	Position        geom.Vec
	Orientation     geom.Quat
	Linear, Angular geom.Vec

	Angle, Speed [hal.MaxJoints]float64
	// Over the last step: the motors' torque, the ground's force on each shank, and whether the base touched it.
	Torque      [hal.MaxJoints]float64
	FootForce   [hal.MaxFeet]float64
	BaseTouches bool
}

// Engine holds one robot.
type Engine struct {
	state  State
	joints []hal.Joint
	bodies []body
	ground terrain.Ground
	level  bool // the ground is a floor, for which there is a quicker way
	// friction is the coefficient between the robot and the ground.
	friction float64

	factor   [maxDOF][maxDOF]float64 // the mass matrix's lower triangle, then L of M = LᵀL
	pivot    [maxDOF]float64         // 1 over L's diagonal
	change   [maxDOF]float64         // L times the step's change of velocity
	residual float64                 // the speeds that a sweep of the solver changed, summed

	// A step starts from the last one's forces, acting for carry seconds: not for all
	// of a much longer step, as an impact within a short one looks like a huge force.
	lastStep, carry float64

	touching []*contact // room for every body's contacts
}

// New is NewOn a flat floor.
func New(d *hal.Description) (*Engine, error) { return NewOn(d, terrain.Floor{}) }

// NewOn puts the robot level and still in its rest pose, with its lowest point on the ground.
func NewOn(d *hal.Description, ground terrain.Ground) (*Engine, error) {
	if err := d.Validate(); err != nil {
		return nil, err
	}
	if len(d.Bodies) == 0 {
		return nil, errors.New("it has no bodies to simulate; give its robot.yaml a `urdf` or a `base`")
	}
	if err := wheels.Measured(d); err != nil {
		return nil, err
	}
	e := &Engine{joints: append([]hal.Joint(nil), d.Joints...), bodies: newBodies(d), ground: ground}
	e.friction = floorFriction
	_, e.level = ground.(terrain.Floor)
	if !e.level {
		addRods(e.bodies, d)
	}

	e.touching = make([]*contact, 0, contactsPerBody*len(e.bodies))
	e.state.Orientation.W = 1
	for i, j := range d.Joints {
		e.state.Angle[i] = float64(j.Rest)
	}

	e.place()
	lowest := e.clearance()
	if math.IsInf(lowest, 0) {
		return nil, errors.New("it has no collision shapes to stand on")
	}
	e.state.Position.Z = -lowest
	e.buildMass()
	dof := e.factorize()
	if dof >= baseDOF {
		name := d.Joints[e.bodies[dof-baseDOF+1].joint].Name
		return nil, fmt.Errorf("joint %q moves no mass; give its link an <inertial>, or the joint an `armature`", name)
	}
	if dof >= 0 {
		return nil, errors.New("its base has no mass or no inertia; give the link an <inertial>")
	}
	return e, nil
}

// clearance is how far the robot's lowest point is above the ground, with the base at the origin.
func (e *Engine) clearance() float64 {
	lowest := math.Inf(1)
	take := func(at geom.Vec, radius float64) { lowest = min(lowest, at.Z-radius-e.ground.Height(at.X, at.Y)) }
	for i := range e.bodies {
		b := &e.bodies[i]
		for _, p := range b.hull {
			take(b.frame.Point(p.center), p.radius)
		}
		if w := b.wheel; w != nil {
			for _, rim := range w.rims(b.axis, up) {
				take(b.frame.Point(w.center).Add(rim), 0)
			}
		}
	}
	return lowest
}

// SetFriction sets the coefficient between the robot and the ground.
func (e *Engine) SetFriction(coefficient float64) { e.friction = coefficient }

// Heights gives the ground's height at each x and y.
func (e *Engine) Heights(at [][2]float64, heights []float64) error {
	for i, p := range at {
		heights[i] = e.ground.Height(p[0], p[1])
	}
	return nil
}

// State is the robot now. A change to it takes effect at the next step.
func (e *Engine) State() *State { return &e.state }

// Close has nothing to release.
func (e *Engine) Close() error { return nil }

var errDiverged = errors.New("the simulation diverged; check the robot's masses and inertias")

// Step advances by dt seconds, which should be 5 ms at most, with the motors following all of the command.
func (e *Engine) Step(cmd *hal.Command, dt float64) error {
	e.place()
	e.buildMass()
	if e.factorize() >= 0 {
		return errDiverged
	}
	e.applyBias(dt)

	e.carry = min(dt, 2*e.lastStep)
	e.lastStep = dt
	e.prepareJoints(cmd, dt)
	touching := e.prepareContacts(dt)
	for range iterations {
		e.residual = 0
		e.solveJoints()
		e.solveContacts(touching)
		if e.residual < converged*dt {
			break
		}
	}

	e.keepForces(touching, dt)
	e.integrate(dt)
	if p := e.state.Position; math.IsNaN(p.X + p.Y + p.Z + e.state.Orientation.W) {
		return errDiverged
	}
	return nil
}

func (e *Engine) integrate(dt float64) {
	e.unfactor(&e.change)
	s, dv := &e.state, &e.change
	s.Linear = capped(s.Linear.Add(geom.V([3]float64(dv[0:3]))))
	s.Angular = capped(s.Angular.Add(geom.V([3]float64(dv[3:6]))))
	s.Position = s.Position.Add(s.Linear.Scale(dt))
	s.Orientation = s.Orientation.Turned(s.Angular.Scale(dt))
	for i := 1; i < len(e.bodies); i++ {
		b := &e.bodies[i]
		s.Speed[b.joint] = clamp(s.Speed[b.joint]+dv[b.dof], maxSpeed)
		s.Angle[b.joint] += s.Speed[b.joint] * dt
	}
}

func capped(v geom.Vec) geom.Vec {
	return geom.Vec{X: clamp(v.X, maxSpeed), Y: clamp(v.Y, maxSpeed), Z: clamp(v.Z, maxSpeed)}
}

// clamp branches, where min and max would spend longer on NaN and the sign of zero.
func clamp(x, bound float64) float64 {
	if x > bound {
		return bound
	}
	if x < -bound {
		return -bound
	}
	return x
}
