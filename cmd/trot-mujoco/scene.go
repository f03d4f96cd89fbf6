package main

// #include <mujoco/mujoco.h>
import "C"

import (
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

// scene is a robot in MuJoCo. Its slices and pointers look into MuJoCo's memory.
type scene struct {
	m        *C.mjModel
	d        *C.mjData
	timestep float64
	state    physics.State

	base           C.int
	pose, velocity []float64
	motors         []motor
	feet           []C.int
}

type motor struct {
	angle, speed, applied, damping *float64
	passive, limit                 float64 // the scene's own damping; the torque limit
	body, dof                      C.int
}

func (s *scene) State() *physics.State { return &s.state }

func (s *scene) Close() error {
	C.mj_deleteData(s.d)
	C.mj_deleteModel(s.m)
	return nil
}

func (s *scene) Step(cmd *hal.Command, dt float64) error {
	linear := s.state.Linear.Array()
	copy(s.velocity, linear[:])
	steps := math.Ceil(dt/s.timestep - 1e-6) // a rounding error must not add a step
	s.m.opt.timestep = C.mjtNum(dt / steps)
	for range int(steps) {
		for i := range s.motors {
			s.motors[i].drive(cmd, i)
		}
		C.mj_step(s.m, s.d)
	}
	w := &s.d.warning
	if w[C.mjWARN_BADQPOS].number+w[C.mjWARN_BADQVEL].number+w[C.mjWARN_BADQACC].number > 0 {
		return errors.New("diverged") // and MuJoCo has reset itself, which must not pass for a walk
	}
	s.observe()
	return nil
}

// drive sets a motor's torque. Within its limit, kd goes in as joint damping,
// which MuJoCo integrates implicitly: as a torque it would shake a light leg.
func (m *motor) drive(cmd *hal.Command, i int) {
	kd := float64(cmd.Kd[i])
	spring := float64(cmd.Kp[i]) * (float64(cmd.Position[i]) - *m.angle)
	push := spring + kd*float64(cmd.Velocity[i]) + float64(cmd.Torque[i])
	if torque := push - kd**m.speed; math.Abs(torque) > m.limit {
		push, kd = math.Copysign(m.limit, torque), 0
	}
	*m.applied = push
	*m.damping = m.passive + kd
}

// observe copies MuJoCo's state into Trot's.
func (s *scene) observe() {
	out, p, v := &s.state, s.pose, s.velocity
	out.Position = geom.V([3]float64(p))
	out.Orientation = geom.Quat{W: p[3], X: p[4], Y: p[5], Z: p[6]}
	body := out.Orientation.Mat()
	out.Linear = geom.V([3]float64(v))
	out.Angular = body.Apply(geom.V([3]float64(v[3:]))) // MuJoCo has it in the body's axes
	for i, m := range s.motors {
		torque := *m.applied - (*m.damping-m.passive)**m.speed
		out.Angle[i], out.Speed[i] = *m.angle, *m.speed
		out.Torque[i] = min(max(torque, -m.limit), m.limit)
	}
	s.observeContacts()
}

func (s *scene) observeContacts() {
	out := &s.state
	out.FootForce, out.BaseTouches = [hal.MaxFeet]float64{}, false
	contacts := s.contacts()
	for i := range contacts {
		part := s.touched(&contacts[i])
		foot := slices.Index(s.feet, part)
		if part != s.base && foot < 0 {
			continue
		}
		var force [6]C.mjtNum
		C.mj_contactForce(s.m, s.d, C.int(i), &force[0])
		if foot >= 0 {
			out.FootForce[foot] += float64(force[0])
		} else if force[0] > 0 {
			out.BaseTouches = true
		}
	}
}

func (s *scene) contacts() []C.mjContact { return unsafe.Slice(s.d.contact, s.d.ncon) }

// touched is the moving body of the robot in a contact with anything else, or -1.
func (s *scene) touched(c *C.mjContact) C.int {
	part := C.int(-1)
	for _, g := range c.geom {
		if g < 0 { // a flex
			continue
		}
		if body := *at(s.m.geom_bodyid, g); *at(s.m.body_rootid, body) == s.base {
			if part >= 0 {
				return -1
			}
			part = *at(s.m.body_weldid, body)
		}
	}
	return part
}
