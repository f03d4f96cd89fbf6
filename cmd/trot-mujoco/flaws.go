package main

// #include <mujoco/mujoco.h>
import "C"

import (
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
)

// addFlaws makes the changes that only the model can hold. Trot acts out the other flaws itself.
func (s *scene) addFlaws(setup mujoco.Setup) {
	for i, j := range setup.Joints {
		*at(s.m.dof_frictionloss, s.motors[i].dof) += C.mjtNum(setup.JointFriction[j.Name])
	}
	if setup.FloorFriction > 0 {
		s.setFriction(C.mjtNum(setup.FloorFriction))
	}
	if setup.Payload > 0 {
		s.addPayload(setup.Payload, geom.V(setup.PayloadOffset))
	}
}

// setFriction sets that of sliding on both sides of every contact, since either side's may be the one that counts.
func (s *scene) setFriction(coefficient C.mjtNum) {
	m := s.m
	for g := range int(m.ngeom) {
		*at(m.geom_friction, 3*g) = coefficient
	}
	for p := range int(m.npair) {
		*at(m.pair_friction, 5*p), *at(m.pair_friction, 5*p+1) = coefficient, coefficient
	}
}

// addPayload fixes a point mass to the base, at an offset from its centre of mass.
func (s *scene) addPayload(mass float64, offset geom.Vec) {
	own := &floats(s.m.body_mass, s.base, 1)[0]
	if offset != (geom.Vec{}) {
		s.moveInertia(*own, mass/(*own+mass), offset)
	}
	*own += mass
	C.mj_setConst(s.m, s.d)
}

// moveInertia gives the base the inertial frame of itself and a payload, which has that share of their mass.
func (s *scene) moveInertia(own, share float64, offset geom.Vec) {
	m := s.m
	center := floats(m.body_ipos, 3*s.base, 3)
	for i, v := range offset.Scale(share).Array() {
		center[i] += v
	}
	q, moments := floats(m.body_iquat, 4*s.base, 4), floats(m.body_inertia, 3*s.base, 3)
	axes := geom.Quat{W: q[0], X: q[1], Y: q[2], Z: q[3]}.Mat()
	principal := geom.Mat{X: geom.Vec{X: moments[0]}, Y: geom.Vec{Y: moments[1]}, Z: geom.Vec{Z: moments[2]}}
	inertia := axes.Turn(&principal)
	inertia.AddPointMass(own*share, offset)
	tensor := inertia.Array()
	var vectors [9]C.mjtNum
	C.mju_eig3((*C.mjtNum)(&moments[0]), &vectors[0], (*C.mjtNum)(&q[0]), (*C.mjtNum)(&tensor[0][0]))

	// MuJoCo's short cuts and bounding boxes were worked out for the old frame.
	m.opt.disableflags |= C.mjDSBL_MIDPHASE
	*at(m.body_sameframe, s.base) = 0
	for g := range int(m.ngeom) {
		*at(m.geom_sameframe, g) = 0
	}
}
