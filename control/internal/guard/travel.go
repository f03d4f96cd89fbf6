package guard

import (
	"math"
	"slices"
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/control/internal/vec"
	"github.com/trotrt/trot/hal"
)

const (
	// Travel is judged over 2 s, which holds a few strides of any gait, and anew after each part of that.
	partTime, parts = 500 * time.Millisecond, 4
	// A target or a joint that covers this much in every part is clearly at work.
	workingTravel = 0.15 // rad
	// A joint of a robot that steps covers 0.02 rad or more, and an encoder's noise 0.003.
	deadTravel = 0.005 // rad
	// Hips move little in a straight walk, so a still joint is taken for dead once its target and its peers cover this.
	witnessTravel = 0.025 // rad
	// A jammed joint also covers less than this share of what its target does.
	jammedFollowing = 0.3
	// A robot that shuffles on the spot may keep one knee stiff, so its peers must cover this much.
	fullStep = 0.2 // rad
	// A leg is stepping if the neighbouring joint covers this share of what those of the other legs do. A jam itself
	// shortens the step: a knee that locks bent can leave its thigh a share of 0.3.
	steppingShare = 0.25
	// A healthy leg may sit out a few steps, so it must look jammed at this many verdicts in a row.
	jammedVerdicts = 4
	// A wheel that covers this much in every part clearly rolls. That is 2 rad/s.
	rollingTravel = 1 // rad
)

// Travel finds a joint that stays put in a walk. Its target alone proves nothing, since a loaded joint
// may stand still while that sweeps. So it is compared with its peers, the same joint of the other legs.
type Travel struct {
	joints          []hal.Joint
	peers           [][]int     // by joint
	neighbour       map[int]int // by joint, its neighbour in the leg; a hip has none
	angles, targets []extent
	turning         extent // of the body's rate
	elapsed         time.Duration
	filled          int   // parts, ever
	lagged          []int // by joint, the verdicts in a row at which it looked jammed
	// rolled is, for each wheel, how far its commands would have turned it in this part.
	rolled []float32
}

// extent is the lowest and the highest value in each part.
type extent struct{ lo, hi [parts]float32 }

func (e *extent) add(part int, first bool, v float32) {
	if first {
		e.lo[part], e.hi[part] = v, v
	}
	e.lo[part], e.hi[part] = min(e.lo[part], v), max(e.hi[part], v)
}

func (e *extent) size() float32 { return slices.Max(e.hi[:]) - slices.Min(e.lo[:]) }

// steady is the least size of any part. One step to catch a shove, which may leave a leg out, does not add to it.
func (e *extent) steady() float32 {
	least := e.size()
	for part := range parts {
		least = min(least, e.hi[part]-e.lo[part])
	}
	return least
}

// total is the sum of the parts' sizes, which one slip does not dominate.
func (e *extent) total() (sum float32) {
	for part := range parts {
		sum += e.hi[part] - e.lo[part]
	}
	return sum
}

// NewTravel pairs wheels with each other, and joints by how far up their legs they are.
// A joint of no leg has no peers.
func NewTravel(robot *hal.Description) *Travel {
	n := len(robot.Joints)
	t := &Travel{
		joints:    robot.Joints,
		peers:     make([][]int, n),
		neighbour: map[int]int{},
		angles:    make([]extent, n),
		targets:   make([]extent, n),
		lagged:    make([]int, n),
		rolled:    make([]float32, n),
	}

	// A joint's level is its place in its leg, from 1 at the foot. It stays 0 for a joint of no leg.
	const wheelLevel = -1
	level := make([]int, n)
	for _, foot := range robot.Feet {
		var leg []int
		for body := foot.Body; body > 0; body = robot.Bodies[body].Parent {
			joint := robot.Bodies[body].Joint
			if robot.Joints[joint].Unbounded {
				level[joint] = wheelLevel
				continue
			}
			leg = append(leg, joint)
			level[joint] = len(leg)
		}
		for k := range len(leg) - 1 {
			t.neighbour[leg[k]] = leg[max(k-1, 1-k)] // the one below, or for the lowest the one above
		}
	}

	for i := range n {
		for other := range n {
			if other != i && level[i] != 0 && level[other] == level[i] {
				t.peers[i] = append(t.peers[i], other)
			}
		}
	}
	return t
}

// Reset begins a walk.
func (t *Travel) Reset() {
	t.elapsed, t.filled = 0, 0
	clear(t.lagged)
}

// Add takes a good state of a walk, and the command that led to it. It reports whether there is a new verdict.
func (t *Travel) Add(st *hal.State, sent *hal.Command, period time.Duration) bool {
	part, first := t.filled%parts, t.elapsed == 0
	for i := range t.angles {
		t.angles[i].add(part, first, st.Position[i])
		t.targets[i].add(part, first, t.target(i, sent, first, period))
	}
	t.turning.add(part, first, vec.Of(st.Gyro).Length())
	t.elapsed += period
	if t.elapsed < partTime {
		return false
	}
	t.elapsed = 0
	t.filled++
	return t.filled >= parts
}

// target is the angle that a command asks for, or the nearest thing to one where it asks for a speed or a torque.
func (t *Travel) target(i int, sent *hal.Command, first bool, period time.Duration) float32 {
	j := &t.joints[i]
	if !j.Unbounded {
		if sent.Kp[i] != 0 {
			return sent.Position[i]
		}
		return sent.Position[i] + (float32(sent.Kd[i]*sent.Velocity[i])+sent.Torque[i])/nominalKp(j)
	}
	if first {
		t.rolled[i] = 0
	}
	speed := sent.Velocity[i] + float32(sent.Torque[i]/j.MaxTorque*j.MaxVelocity)
	t.rolled[i] += float32(speed * Seconds(period))
	return t.rolled[i]
}

// Stuck is a joint that did not follow its target.
type Stuck struct {
	Joint        int
	Moved, Asked float32 // rad
	// Dead means that it did not move at all, so its encoder may be what has failed.
	Dead bool
}

// Verdict must be called once each time that Add returns true. It returns the joint that moved least,
// of those that are dead or go on moving less than share as far as their peers.
func (t *Travel) Verdict(share float32) (worst Stuck, found bool) {
	stepping := false
	// Where every joint reads still, only the body's rocking shows that the robot walks.
	allDead := t.turning.steady() > turningRate
	for i := range t.angles {
		stepping = stepping || !t.joints[i].Unbounded && t.angles[i].steady() > workingTravel
		allDead = allDead && t.angles[i].size() < deadTravel
	}

	for i := range t.angles {
		s := Stuck{Joint: i, Moved: t.angles[i].size(), Asked: t.targets[i].steady()}
		// Friction holds a wheel that is asked for little, so a still one is never taken for dead.
		if !t.joints[i].Unbounded {
			othersMove := stepping && t.peersMoved(i, (*extent).steady) > witnessTravel
			s.Dead = s.Moved < deadTravel && s.Asked > witnessTravel && (allDead || othersMove)
		}

		if t.looksJammed(i, share) {
			t.lagged[i]++
		} else {
			t.lagged[i] = 0
		}

		stuck := s.Dead || t.lagged[i] >= jammedVerdicts
		if stuck && (!found || s.Moved < worst.Moved) {
			worst, found = s, true
		}
	}
	return worst, found
}

// looksJammed reports whether a joint lags both its peers and its target, while it is clearly asked to move.
func (t *Travel) looksJammed(joint int, share float32) bool {
	moved := t.angles[joint].total()
	lagsPeers := moved < share*t.peersMoved(joint, (*extent).total)
	lagsTarget := moved < jammedFollowing*t.targets[joint].total()
	if !lagsPeers || !lagsTarget {
		return false
	}
	asked := t.targets[joint].steady()
	if t.joints[joint].Unbounded {
		return asked > rollingTravel && t.othersRoll(joint)
	}
	return asked > workingTravel && t.peersMoved(joint, (*extent).steady) > fullStep && t.legSteps(joint)
}

// legSteps reports whether the rest of a joint's leg moves as the other legs do. A robot may rest on one leg for a
// while, and in a turn or a side step its hips share the work unevenly. Neither is a jam.
func (t *Travel) legSteps(joint int) bool {
	neighbour, found := t.neighbour[joint]
	return found && t.angles[neighbour].total() >= steppingShare*t.peersMoved(neighbour, (*extent).total)
}

// othersRoll reports whether all other wheels turn. A robot that pivots holds both wheels of a side still.
func (t *Travel) othersRoll(wheel int) bool {
	still := func(peer int) bool { return t.angles[peer].steady() <= rollingTravel }
	return !slices.ContainsFunc(t.peers[wheel], still)
}

// peersMoved is the median, so that one wild leg, or a second stuck one, does not decide.
func (t *Travel) peersMoved(joint int, measure func(*extent) float32) float32 {
	var buffer [hal.MaxJoints]float32
	moved := buffer[:0]
	for _, peer := range t.peers[joint] {
		moved = append(moved, measure(&t.angles[peer]))
	}
	slices.Sort(moved)
	return buffer[len(moved)/2]
}

// Visit saves or restores what is remembered.
func (t *Travel) Visit(c *snapshot.Codec) {
	snapshot.Int(c, &t.elapsed)
	snapshot.Below(c, &t.filled, math.MaxInt32)
	c.Floats(t.turning.lo[:], t.turning.hi[:], t.rolled)
	for i := range t.angles {
		snapshot.Int(c, &t.lagged[i])
		c.Floats(t.angles[i].lo[:], t.angles[i].hi[:], t.targets[i].lo[:], t.targets[i].hi[:])
	}
}
