package guess

import (
	"math"
	"slices"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/body/stance"
	"github.com/trotrt/trot/internal/hal/sim/physics"
	"github.com/trotrt/trot/internal/safetext"
)

// Legs are numbered FL, FR, RL, RR: bit 0 is the right side, and bit 1 the rear.
const (
	legCount = 4
	right    = 1
	rear     = 2
)

var legNames = [legCount]string{"FL", "FR", "RL", "RR"}

// role is a joint's place in its leg.
type role int

const (
	hip role = iota
	thigh
	calf
	wheel
)

// body is a robot as a quadruped. It goes by geometry, and never by names. Joints have the hardware's numbers.
type body struct {
	robot  *hal.Description
	legs   [legCount][]int // each from the base down
	feet   [legCount]hal.Foot
	joints int // in all legs
	wheels int
	parts  []part // by joint
}

// part is a joint of a leg, as it is while the robot stands.
type part struct {
	leg  int
	role role
	axis geom.Vec
	// foot is where the leg meets the ground, and sweep how that moves as the joint turns.
	foot, sweep geom.Vec
}

func newBody(robot *hal.Description) (*body, error) {
	if _, err := physics.New(robot); err != nil {
		return nil, safetext.Errorf("--guess needs trial walks, and robot %s cannot be simulated: %w", robot.Name, err)
	}
	b := &body{robot: robot, parts: make([]part, len(robot.Joints))}
	frames := stance.Frames(robot, b.standPose())
	var middle geom.Vec
	for _, foot := range robot.Feet {
		middle = middle.Add(sole(frames, foot).Scale(1.0 / legCount))
	}
	for _, foot := range robot.Feet {
		b.addLeg(frames, foot, middle)
	}
	unlike := func(leg []int) bool { return len(leg) == 0 || len(leg) != len(b.legs[0]) }
	if len(robot.Feet) != legCount || slices.ContainsFunc(b.legs[:], unlike) || b.wheels%legCount != 0 {
		return nil, safetext.Errorf("--guess needs four legs of one kind, each with two or three joints and perhaps "+
			"a wheel; robot %s has others", robot.Name)
	}
	return b, nil
}

// sole is the lowest point of a foot.
func sole(frames []geom.Frame, foot hal.Foot) geom.Vec {
	return frames[foot.Body].Point(geom.V(foot.Sphere.Center)).Sub(geom.Vec{Z: foot.Sphere.Radius})
}

// addLeg leaves out a leg with too few joints, or too many.
func (b *body) addLeg(frames []geom.Frame, foot hal.Foot, middle geom.Vec) {
	at := sole(frames, foot)
	leg := 0
	if at.Y < middle.Y {
		leg |= right
	}
	if at.X < middle.X {
		leg |= rear
	}
	next := calf
	if foot.Wheel {
		next = wheel
		b.wheels++
	}
	var joints []int
	for i := foot.Body; b.robot.Bodies[i].Parent >= 0; i = b.robot.Bodies[i].Parent {
		link := &b.robot.Bodies[i]
		axis := frames[i].Rotation.Apply(geom.V(link.Axis))
		b.parts[link.Joint] = part{
			leg: leg, role: next, axis: axis, foot: at, sweep: axis.Cross(at.Sub(frames[i].Position)),
		}
		joints = slices.Insert(joints, 0, link.Joint)
		next--
	}
	if first := next + 1; first == hip || first == thigh {
		b.legs[leg], b.feet[leg] = joints, foot
		b.joints += len(joints)
	}
}

func (b *body) standPose() []float64 {
	angles := make([]float64, len(b.robot.Joints))
	for i, j := range b.robot.Joints {
		angles[i] = float64(j.Stand)
	}
	return angles
}

func (b *body) names(joints []int) (names []string) {
	for _, j := range joints {
		names = append(names, b.robot.Joints[j].Name)
	}
	return names
}

// sign is -1 for a joint that turns against the usual axis, which is x for a hip and y for the others.
func (b *body) sign(joint int) float64 {
	p := &b.parts[joint]
	if p.role == hip {
		return math.Copysign(1, p.axis.X)
	}
	return math.Copysign(1, p.axis.Y)
}

// mirror gives the joint on the other side, and the sign with which it makes the mirrored motion.
func (b *body) mirror(joint int) (other int, sign float64) {
	p := &b.parts[joint]
	other = b.legs[p.leg^right][slices.Index(b.legs[p.leg], joint)]
	mirrored := geom.Vec{X: -p.axis.X, Y: p.axis.Y, Z: -p.axis.Z}
	return other, math.Copysign(1, mirrored.Dot(b.parts[other].axis))
}

// usualKp is about what people train this robot with. The power fits robots from 3 to 70 kg to within a half.
func (b *body) usualKp() float64 {
	const go2Kp, go2Moment, power = 25, 65, 0.75
	return go2Kp * math.Pow(stance.Moment(b.robot)/go2Moment, power)
}
