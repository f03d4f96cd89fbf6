package diagnose

import (
	"math"
	"slices"

	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Kind names a cause.
type Kind string

// The kinds of cause.
const (
	CommandDelay  Kind = "command_delay"
	IMUDelay      Kind = "imu_delay"
	Gain          Kind = "gain"
	WeakMotor     Kind = "weak_motor"
	JointSign     Kind = "joint_sign"
	JointOffset   Kind = "joint_offset"
	JointsSwapped Kind = "joints_swapped"
	IMUMounting   Kind = "imu_mounting"
	GyroScale     Kind = "gyro_scale"
	JointFriction Kind = "joint_friction"
	Payload       Kind = "payload"
	Slippery      Kind = "slippery"
)

// The least flaws that are causes. Sound robots have smaller ones, and policies are trained to bear them.
const (
	minCommandDelay = 0.012 // s
	minIMUDelay     = 0.015 // s
	minGainError    = 1.33  // a factor, either way
	minAngle        = 0.1   // rad, of an offset or a mounting
	minPayload      = 0.13  // of the robot's mass: 2 kg on a Go2
	minFriction     = 0.016 // of model.torque: 1 N·m on a Go2
	maxWeakness     = 0.8   // of the motor's described limit
)

// everyJoint stands in the place of a joint for a flaw that all have, or that is not a joint's.
const everyJoint = -1

// suspect is a flaw that may be there.
type suspect struct {
	kind  Kind
	joint int
	// pairs are the joints that are swapped.
	pairs [][2]int
	// sizes are those to try first, in rising order. A flaw with no size has none.
	sizes []float64
	// add gives the robot this flaw.
	add func(guess *flaws, size float64)
	// details are further numbers of the flaw, which are fitted only once it looks likely.
	details []parameter
}

// parameter is a number among the flaws, and how far either way to look for its best value.
type parameter struct {
	of    func(*flaws) *float64
	reach float64
}

func scaled(by float64, sizes ...float64) []float64 {
	for i := range sizes {
		sizes[i] *= by
	}
	return sizes
}

// suspects lists every flaw that the dynamics can show.
func (m *model) suspects() []suspect {
	list := slices.Concat(m.motorSuspects(), m.wiringSuspects(), m.swapSuspects(), imuSuspects())
	list = append(list, delaySuspect(), suspect{
		kind: Payload, joint: everyJoint, sizes: scaled(m.mass, -0.4, -0.2, 0.1, 0.25, 0.5, 0.8, 1.3, 2.2),
		add:     func(guess *flaws, size float64) { guess.payload = size },
		details: []parameter{{func(guess *flaws) *float64 { return &guess.payloadAhead }, m.leg / 2}},
	})
	for j := everyJoint; j < len(m.joints); j++ {
		list = append(list, suspect{
			kind: JointFriction, joint: j, sizes: scaled(m.torque, 0.008, 0.025, 0.05, 0.09, 0.16),
			add: m.toJoints(j, func(f *jointFlaws, size float64) { f.friction = size }),
		})
	}
	return list
}

// toJoints makes a suspect's add from a change to one joint, or to every one.
func (m *model) toJoints(joint int, change func(*jointFlaws, float64)) func(*flaws, float64) {
	return func(guess *flaws, size float64) {
		for j := range m.joints {
			if joint == everyJoint || joint == j {
				change(&guess.joints[j], size)
			}
		}
	}
}

func delaySuspect() suspect {
	return suspect{
		kind: CommandDelay, joint: everyJoint,
		sizes: scaled(0.001, 0, 10, 20, 30, 40, 50, 60, 75, 90, 110, 130, 160, 200),
		add:   func(guess *flaws, size float64) { guess.delay = size },
	}
}

// motorSuspects are the flaws that reported torque shows too.
func (m *model) motorSuspects() (list []suspect) {
	gains := []float64{0.1, 0.25, 0.45, 0.7, 1, 1.5, 2.3, 3.5, 6, 10, 20}
	for j := everyJoint; j < len(m.joints); j++ {
		list = append(list,
			suspect{kind: Gain, joint: j, sizes: gains, add: m.toJoints(j, func(f *jointFlaws, size float64) {
				f.kp = size
			})},
			// A wrong gear ratio or torque constant scales the damping too.
			suspect{kind: Gain, joint: j, sizes: gains, add: m.toJoints(j, func(f *jointFlaws, size float64) {
				f.kp, f.kd = size, size
			})},
			suspect{
				kind: WeakMotor, joint: j, sizes: scaled(m.torque, 0, 0.02, 0.04, 0.07, 0.11, 0.17, 0.25, 0.4),
				add: m.toJoints(j, func(f *jointFlaws, size float64) { f.limit = min(f.limit, size) }),
			})
	}
	return list
}

func (m *model) wiringSuspects() (list []suspect) {
	for j, described := range m.joints {
		// Robots are calibrated, and pass the checks before arming, in the rest pose.
		// So that is where a reading is right.
		list = append(list, suspect{
			kind: JointSign, joint: j,
			add: func(guess *flaws, _ float64) { guess.joints[j].mirror(float64(described.Rest)) },
		})
		if !described.Unbounded {
			list = append(list, suspect{
				kind: JointOffset, joint: j, sizes: []float64{-1.1, -0.7, -0.4, -0.17, 0.17, 0.4, 0.7, 1.1},
				add: func(guess *flaws, size float64) { guess.joints[j].shift -= size },
			})
		}
	}
	return list
}

// swapSuspects are two joints of a leg, the same joint of two legs, two whole legs, and two pairs of legs.
func (m *model) swapSuspects() (list []suspect) {
	legs := func(a, b int) (pairs [][2]int) {
		for i := range min(len(m.feet[a].joints), len(m.feet[b].joints)) {
			pairs = append(pairs, [2]int{m.feet[a].joints[i], m.feet[b].joints[i]})
		}
		return pairs
	}
	for a, f := range m.feet {
		for i, joint := range f.joints {
			for _, other := range f.joints[i+1:] {
				list = append(list, m.swaps([2]int{joint, other})...)
			}
		}
		for b := a + 1; b < len(m.feet); b++ {
			for _, pair := range legs(a, b) {
				list = append(list, m.swaps(pair)...)
			}
			list = append(list, m.swaps(legs(a, b)...)...)
		}
	}
	if len(m.feet) == 4 {
		for _, p := range [][4]int{{0, 1, 2, 3}, {0, 2, 1, 3}, {0, 3, 1, 2}} {
			list = append(list, m.swaps(append(legs(p[0], p[1]), legs(p[2], p[3])...)...)...)
		}
	}
	return list
}

// swaps are the ways in which joints can be exchanged: as they are; with each zeroed in the rest pose afterwards;
// and with motors that turn opposite ways besides, as those of a left and a right leg often do.
func (m *model) swaps(pairs ...[2]int) []suspect {
	way := func(zeroed, mirrored bool) suspect {
		return suspect{kind: JointsSwapped, joint: pairs[0][0], pairs: pairs, add: func(guess *flaws, _ float64) {
			for _, p := range pairs {
				guess.joints[p[0]], guess.joints[p[1]] = guess.joints[p[1]], guess.joints[p[0]]
				for side, j := range p {
					rest := float64(m.joints[j].Rest)
					if zeroed {
						guess.joints[j].shift += rest - float64(m.joints[p[1-side]].Rest)
					}
					if mirrored {
						guess.joints[j].mirror(rest)
					}
				}
			}
		}}
	}
	list := []suspect{way(false, false), way(true, true)}
	if slices.ContainsFunc(pairs, func(p [2]int) bool { return m.joints[p[0]].Rest != m.joints[p[1]].Rest }) {
		list = append(list, way(true, false))
	}
	return list
}

func imuSuspects() []suspect {
	const reach = 0.4 // rad; a larger tilt is found as a suspect's own size
	roll := parameter{func(guess *flaws) *float64 { return &guess.imu.mounting.X }, reach}
	pitch := parameter{func(guess *flaws) *float64 { return &guess.imu.mounting.Y }, reach}
	tilts := []float64{-0.6, -0.35, -0.15, 0.15, 0.35, 0.6}
	return []suspect{
		{
			kind: IMUDelay, joint: everyJoint, sizes: scaled(0.001, 0, 20, 40, 60, 80, 100, 130, 160, 200),
			add: func(guess *flaws, size float64) { guess.imu.delay = size },
		},
		{
			kind: IMUMounting, joint: everyJoint, sizes: tilts, details: []parameter{pitch},
			add: func(guess *flaws, size float64) { guess.imu.mounting.X = size },
		},
		{
			kind: IMUMounting, joint: everyJoint, sizes: tilts, details: []parameter{roll},
			add: func(guess *flaws, size float64) { guess.imu.mounting.Y = size },
		},
		{
			kind: IMUMounting, joint: everyJoint, sizes: scaled(math.Pi/4, -4, -3, -2, -1, 0, 1, 2, 3, 4),
			add:     func(guess *flaws, size float64) { guess.imu.mounting.Z = snapped(size) },
			details: []parameter{roll, pitch},
		},
	}
}

// snapped rounds a heading to a right angle if it is within 12° of one, since a walk shows it no better than that.
func snapped(yaw float64) float64 {
	if right := math.Round(yaw/(math.Pi/2)) * math.Pi / 2; math.Abs(yaw-right) < 12*math.Pi/180 {
		return right
	}
	return yaw
}

// turnOf is the angle of a mounting.
func turnOf(mounting geom.Vec) float64 {
	m := geom.RollPitchYaw(mounting)
	return math.Acos(clamp((m.X.X+m.Y.Y+m.Z.Z-1)/2, 1))
}

// matters reports whether a flaw is large enough to be a cause.
func (m *model) matters(f *fit) bool {
	switch f.kind {
	case CommandDelay:
		return f.size >= minCommandDelay
	case IMUDelay:
		return f.size >= minIMUDelay
	case Gain:
		return f.size >= minGainError || f.size <= 1/minGainError
	case WeakMotor:
		return f.size <= maxWeakness*m.strongest(f.joint)
	case JointOffset:
		return math.Abs(f.size) >= minAngle
	case IMUMounting:
		return turnOf(f.flaws.imu.mounting) >= minAngle
	case JointFriction:
		return f.size >= minFriction*m.torque
	case Payload:
		return math.Abs(f.size) >= minPayload*m.mass
	}
	return true
}

// strongest is a joint's described torque limit, or the highest of all.
func (m *model) strongest(joint int) (limit float64) {
	for j, described := range m.joints {
		if joint == everyJoint || joint == j {
			limit = max(limit, float64(described.MaxTorque))
		}
	}
	return limit
}
