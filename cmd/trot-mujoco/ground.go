package main

/*
#include <math.h>
#include <mujoco/mujoco.h>

// castDown gives the height of the first geom of group 0 below each x and y.
static void castDown(const mjModel *m, const mjData *d, mjtNum from, const mjtNum *points, mjtNum *heights, int count) {
	const mjtByte groups[mjNGROUP] = {1};
	const mjtNum down[3] = {0, 0, -1};
	for (int i = 0; i < count; i++) {
		const mjtNum start[3] = {points[2 * i], points[2 * i + 1], from};
		int geom;
#if mjVERSION_HEADER >= 3005000
		mjtNum distance = mj_ray(m, d, start, down, groups, 1, -1, &geom, NULL);
#else
		mjtNum distance = mj_ray(m, d, start, down, groups, 1, -1, &geom);
#endif
		heights[i] = distance < 0 ? -INFINITY : from - distance;
	}
}
*/
import "C"

import (
	"slices"
	"unsafe"
)

// rayStart is how far above the base the rays begin, in m, as in Isaac Lab. From lower, they would start inside walls.
const rayStart = 20

// markGround puts in group 0, for the rays, just the geoms that the robot could stand on.
// Groups and colours are otherwise only for drawing.
func (s *scene) markGround() {
	m := s.m
	paired := slices.Concat(unsafe.Slice(m.pair_geom1, m.npair), unsafe.Slice(m.pair_geom2, m.npair))
	for g := range C.int(m.ngeom) {
		solid := *at(m.geom_contype, g) != 0 || *at(m.geom_conaffinity, g) != 0 || slices.Contains(paired, g)
		*at(m.geom_group, g) = 1
		if !solid || *at(m.body_rootid, *at(m.geom_bodyid, g)) == s.base {
			continue
		}
		*at(m.geom_group, g) = 0
		// A ray passes through what is invisible, and beside the part of an endless plane that is drawn.
		*at(m.geom_matid, g), *at(m.geom_rgba, 4*g+3) = -1, 1
		if *at(m.geom_type, g) == C.mjGEOM_PLANE {
			clear(floats(m.geom_size, 3*g, 2))
		}
	}
}

func (s *scene) Heights(points [][2]float64, heights []float64) error {
	if len(points) > 0 {
		from := C.mjtNum(s.pose[2] + rayStart)
		C.castDown(s.m, s.d, from, (*C.mjtNum)(&points[0][0]), (*C.mjtNum)(&heights[0]), C.int(len(points)))
	}
	return nil
}
