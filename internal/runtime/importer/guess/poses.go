package guess

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/body/stance"
)

// pose is a default pose that training may have had.
type pose struct {
	option
	angles []float64 // by joint
	// listed marks a config's bare list, whose angles follow the policy's order, whatever that is.
	listed bool
}

// usualPoses are for legs that hang straight at angles of zero. Each gives the left hips, and the thigh and calf
// in front and behind, as turns about x and y.
var usualPoses = []struct {
	words       string
	cost, hip   float64
	front, rear [2]float64
}{
	{"legged_gym's for Unitree's robots", 0, 0.1, [2]float64{0.8, -1.5}, [2]float64{1, -1.5}},
	{"robot_lab's", 0.5, 0, [2]float64{0.8, -1.5}, [2]float64{0.8, -1.5}},
	{"MuJoCo Playground's", 1, -0.1, [2]float64{0.9, -1.8}, [2]float64{0.9, -1.8}},
	{"Genesis's", 1.5, 0, [2]float64{0.8, -1.5}, [2]float64{1, -1.5}},
	{"MuJoCo Menagerie's", 2, 0, [2]float64{0.9, -1.8}, [2]float64{0.9, -1.8}},
	{"that of Unitree's examples", 2.5, 0, [2]float64{0.67, -1.3}, [2]float64{0.67, -1.3}},
	{"Spot's", 2.5, 0.1, [2]float64{0.9, -1.5}, [2]float64{1.1, -1.5}},
	{"ANYmal's", -1, 0, [2]float64{0.4, -0.8}, [2]float64{-0.4, 0.8}}, // few others can bend a knee forward
}

// poses lists those in which the robot can stand.
func (b *body) poses(hints Hints) []pose {
	all := []pose{{option: option{words: "the robot's stand pose", cost: 1.5}, angles: b.standPose()}}
	add := func(p pose) {
		if p.listed || b.canStand(p.angles) {
			all = append(all, p)
		}
	}
	for _, usual := range usualPoses {
		angles := b.standPose()
		for _, joint := range slices.Concat(b.legs[:]...) {
			p, bend := &b.parts[joint], usual.front
			if p.leg&rear != 0 {
				bend = usual.rear
			}
			angles[joint] = b.sign(joint) * [...]float64{outward(p.leg) * usual.hip, bend[0], bend[1], 0}[p.role]
		}
		add(pose{option: option{words: usual.words, cost: usual.cost}, angles: angles})
	}
	add(pose{option: option{words: "all zeros", cost: 2.5}, angles: make([]float64, len(b.robot.Joints))})
	for _, h := range hints.poses {
		p := pose{option{words: "that in " + h.file, cost: hintCost, file: h.file}, h.angles, h.names == nil}
		if p.listed && len(h.angles) == b.joints {
			add(p)
		}
		if _, whole := b.numbers(h.names); whole {
			p.angles = b.standPose()
			for i, name := range h.names {
				p.angles[slices.Index(b.robot.JointNames(), name)] = h.angles[i]
			}
			add(p)
		}
	}
	return all
}

// outward is the sign of a turn about x that takes a leg away from the body.
func outward(leg int) float64 {
	if leg&right != 0 {
		return -1
	}
	return 1
}

// canStand reports whether a pose is within the limits, and has the feet near where the robot's own has them.
func (b *body) canStand(angles []float64) bool {
	for i, j := range b.robot.Joints {
		if !(float64(j.Min) <= angles[i] && angles[i] <= float64(j.Max)) {
			return false
		}
	}
	const mostOffset = 0.5 // as a share of the standing height; a knee bent the wrong way goes further
	frames := stance.Frames(b.robot, angles)
	for leg, foot := range b.feet {
		own := b.parts[b.legs[leg][0]].foot
		if off := sole(frames, foot).Sub(own); off.Norm() > mostOffset*math.Abs(own.Z) {
			return false
		}
	}
	return true
}

// defaultPose is the candidate's, in its order of joints.
func (sp *space) defaultPose(c candidate) (angles []float32) {
	base := &sp.poses[c[poseSetting]]
	for i, joint := range sp.orders[c[orderSetting]].joints {
		p, at := &sp.parts[joint], joint
		if base.listed {
			at = i
		}
		thighs, calves := frontThighs, frontCalves
		if p.leg&rear != 0 {
			thighs, calves = rearThighs, rearCalves
		}
		shift := [...]float64{outward(p.leg) * sp.value(c, splay), sp.value(c, thighs), sp.value(c, calves), 0}[p.role]
		angles = append(angles, rounded(base.angles[at]+sp.sign(joint)*shift))
	}
	return angles
}

// rounded spares policy.yaml a 0.70000005, and a -0.
func rounded(v float64) float32 { return float32(math.Round(v*1e3)/1e3) + 0 }
