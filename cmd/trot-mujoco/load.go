package main

// #include <stdlib.h>
// #include <mujoco/mujoco.h>
import "C"

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/safetext"
)

// leastTimestep, in seconds, bounds the number of MuJoCo's steps in one of Trot's.
const leastTimestep = 1e-6

// at is an element of one of MuJoCo's arrays.
func at[T any, I C.int | int](array *T, i I) *T { return &unsafe.Slice(array, i+1)[i] }

// floats is a run of one of MuJoCo's arrays.
func floats(array *C.mjtNum, from C.int, count int) []float64 {
	return unsafe.Slice((*float64)(at(array, from)), count)
}

func load(setup mujoco.Setup) (mujoco.Scene, error) {
	file := C.CString(setup.Scene)
	defer C.free(unsafe.Pointer(file))
	var problem [1000]C.char
	m := C.mj_loadXML(file, nil, &problem[0], C.int(len(problem)))
	if m == nil {
		return nil, errors.New(strings.TrimSpace(C.GoString(&problem[0])))
	}
	// Joint damping stands for kd, so it must be integrated implicitly.
	m.opt.disableflags &^= C.mjDSBL_EULERDAMP
	// Trot's command is the motor: the scene's actuators, of whatever kind, give no force.
	m.opt.disableflags |= C.mjDSBL_ACTUATION

	s := &scene{m: m, d: C.mj_makeData(m), timestep: float64(m.opt.timestep)}
	err := s.match(setup.Joints, setup.Feet)
	if err == nil {
		s.setArmature(setup)
		s.addFlaws(setup)
		s.markGround()
		err = s.lieDown(setup.Joints)
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// match finds the robot in the scene.
func (s *scene) match(joints []hal.Joint, feet []int) error {
	m := s.m
	if !(s.timestep >= leastTimestep) {
		return fmt.Errorf("the timestep is %g s; it must be at least 1e-6", s.timestep)
	}
	names := make([]string, m.njnt)
	for i := range names {
		names[i] = C.GoString(C.mj_id2name(m, C.mjOBJ_JOINT, C.int(i)))
	}
	for i, j := range joints {
		id := slices.Index(names, j.Name)
		if id < 0 {
			return fmt.Errorf("the scene has no joint %q; its nearest is %q, and the names must match the robot's",
				j.Name, safetext.Nearest(j.Name, names))
		}
		if *at(m.jnt_type, id) != C.mjJNT_HINGE {
			return fmt.Errorf("joint %q is not a hinge", j.Name)
		}
		body, dof := *at(m.jnt_bodyid, id), *at(m.jnt_dofadr, id)
		root := *at(m.body_rootid, body)
		if i == 0 {
			if err := s.takeBase(root); err != nil {
				return err
			}
		} else if root != s.base {
			return fmt.Errorf("joints %q and %q are on different robots", joints[0].Name, j.Name)
		}
		s.motors = append(s.motors, motor{
			angle:   &floats(s.d.qpos, *at(m.jnt_qposadr, id), 1)[0],
			speed:   &floats(s.d.qvel, dof, 1)[0],
			applied: &floats(s.d.qfrc_applied, dof, 1)[0],
			damping: &floats(m.dof_damping, dof, 1)[0],
			passive: float64(*at(m.dof_damping, dof)),
			limit:   float64(j.MaxTorque),
			body:    body,
			dof:     dof,
		})
	}
	for _, joint := range feet {
		s.feet = append(s.feet, s.motors[joint].body)
	}
	return nil
}

func (s *scene) setArmature(setup mujoco.Setup) {
	for i, j := range setup.Joints {
		if armature, ok := setup.Armature[j.Name]; ok {
			*at(s.m.dof_armature, s.motors[i].dof) = C.mjtNum(armature)
		}
	}
	if len(setup.Armature) > 0 {
		C.mj_setConst(s.m, s.d) // the softness of contacts and limits is scaled by the inertia
	}
}

func (s *scene) takeBase(body C.int) error {
	m := s.m
	free := *at(m.body_jntadr, body)
	if free < 0 || *at(m.jnt_type, free) != C.mjJNT_FREE {
		return errors.New("the robot's base is not free to move; give it a <freejoint/>")
	}
	s.base = body
	s.pose = floats(s.d.qpos, *at(m.jnt_qposadr, free), 7)
	s.velocity = floats(s.d.qvel, *at(m.jnt_dofadr, free), 6)
	return nil
}

// lieDown folds the robot where the scene has it, and lowers it to just above whatever is beneath.
func (s *scene) lieDown(joints []hal.Joint) error {
	const (
		step  = 0.002 // m, and so the most that the robot then drops
		reach = 5     // m, after which the search is given up
	)
	for i, j := range joints {
		*s.motors[i].angle = float64(j.Rest)
	}
	touches := func() bool {
		C.mj_fwdPosition(s.m, s.d)
		return slices.ContainsFunc(s.contacts(), func(c C.mjContact) bool { return s.touched(&c) >= 0 })
	}
	start := s.pose[2]
	for ; !touches(); s.pose[2] -= step {
		if s.pose[2] < start-reach {
			return errors.New("there is no floor under the robot; " +
				"give the scene that includes the robot's file, not that file itself")
		}
	}
	for ; touches(); s.pose[2] += step {
		if s.pose[2] > start+reach {
			return errors.New("the robot starts inside something; move its base in the scene")
		}
	}
	s.observe()
	return nil
}
