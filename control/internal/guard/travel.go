package guard

import (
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
	sweep = 0.15 // rad
	// A joint of a robot that steps covers 0.02 rad or more, and an encoder's noise 0.003.
	deadTravel = 0.005 // rad
	// Hips move little in a straight walk, so this is enough of a witness against one that is dead.
	stir = 0.025 // rad
	// A jammed joint also covers less than this share of what its target does.
	jammedFollowing = 0.3
	// A robot that shuffles on the spot may keep one knee stiff, so its peers must cover this much.
	fullStep = 0.2 // rad
	// A leg is stepping if the neighbouring joint covers this share of what those of the other legs do.
	steppingShare = 0.5
	// A healthy leg may sit out a few steps, so it must look jammed at this many verdicts in a row.
	jammedVerdicts = 4
	// A wheel that covers this much in every part clearly rolls. That is 2 rad/s.
	rolling = 1 // rad
)

// Travel finds a joint that stays put in a walk. Its target alone is no witness, since a loaded joint
// may stand still while that sweeps. So it is compared with the same joint of the other legs.
type Travel struct {
	joints          []hal.Joint
	peers           [][]int     // by joint
	mate            map[int]int // by joint, its neighbour in the leg; a hip has none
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
		joints: robot.Joints, peers: make([][]int, n), mate: map[int]int{}, rolled: make([]float32, n),
		angles: make([]extent, n), targets: make([]extent, n), lagged: make([]int, n),
	}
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
			t.mate[leg[k]] = leg[max(k-1, 1-k)] // the one below, or for the lowest the one above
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

// Verdict is for each time that Add has one. It returns the joint that moved least,
// of those that are dead or go on moving less than share as far as their peers.
func (t *Travel) Verdict(share float32) (worst Stuck, found bool) {
	stepping, allDead := false, t.turning.steady() > turningRate
	for i := range t.angles {
		stepping = stepping || !t.joints[i].Unbounded && t.angles[i].steady() > sweep
		// Where every joint reads still, the body's rocking is the witness.
		allDead = allDead && t.angles[i].size() < deadTravel
	}
	for i := range t.angles {
		s := Stuck{Joint: i, Moved: t.angles[i].size(), Asked: t.targets[i].steady()}
		peers := t.peersMoved(i, (*extent).steady)
		moved := t.angles[i].total()
		lags := moved < share*t.peersMoved(i, (*extent).total) && moved < jammedFollowing*t.targets[i].total()
		if t.joints[i].Unbounded {
			// Friction holds a wheel that is asked for little, so a still one is never taken for dead.
			lags = lags && s.Asked > rolling && t.othersRoll(i)
		} else {
			s.Dead = s.Moved < deadTravel && s.Asked > stir && (allDead || stepping && peers > stir)
			lags = lags && s.Asked > sweep && peers > fullStep && t.legSteps(i)
		}
		t.lagged[i]++
		if !lags {
			t.lagged[i] = 0
		}
		stuck := s.Dead || t.lagged[i] >= jammedVerdicts
		if stuck && (!found || s.Moved < worst.Moved) {
			worst, found = s, true
		}
	}
	return worst, found
}

// legSteps reports whether the rest of a joint's leg moves as the other legs do. A robot may rest on one leg for a
// while, and in a turn or a side step its hips share the work unevenly. Neither is a jam.
func (t *Travel) legSteps(joint int) bool {
	mate, found := t.mate[joint]
	return found && t.angles[mate].total() >= steppingShare*t.peersMoved(mate, (*extent).total)
}

// othersRoll reports whether all other wheels turn. A robot that pivots holds both wheels of a side still.
func (t *Travel) othersRoll(wheel int) bool {
	return !slices.ContainsFunc(t.peers[wheel], func(peer int) bool { return t.angles[peer].steady() <= rolling })
}

// peersMoved is the median, so that one wild leg, or a second stuck one, does not decide.
func (t *Travel) peersMoved(joint int, measure func(*extent) float32) float32 {
	var room [hal.MaxJoints]float32
	moved := room[:0]
	for _, peer := range t.peers[joint] {
		moved = append(moved, measure(&t.angles[peer]))
	}
	slices.Sort(moved)
	return room[len(moved)/2]
}

// Visit saves or restores what is remembered.
func (t *Travel) Visit(c *snapshot.Codec) {
	snapshot.Int(c, &t.elapsed)
	snapshot.Below(c, &t.filled, 1<<31-1)
	c.Floats(t.turning.lo[:], t.turning.hi[:], t.rolled)
	for i := range t.angles {
		snapshot.Int(c, &t.lagged[i])
		c.Floats(t.angles[i].lo[:], t.angles[i].hi[:], t.targets[i].lo[:], t.targets[i].hi[:])
	}
}
