// Package handtest is an emulated person who calibrates a robot, for tests.
package handtest

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
)

// Slop is how far off the hand leaves each joint of a pose, at most.
const Slop = 0.03 // rad

const (
	speed = 3 // rad/s
	// swing, in rad, is what the hand makes of "about 30°".
	swing = 0.5
)

// Hand is a limp robot with the demo's axes, and somebody who does to it what the words say, roughly.
// It goes by no joint's name in them. It is a hal.Robot, to stand behind emulated devices.
type Hand struct {
	// Driven says that a motor was ever told to push.
	Driven bool

	robot        *hal.Description
	random       *rand.Rand
	angles, goal [hal.MaxJoints]float64
	body         geom.Quat
	tilt, turn   geom.Vec // the goal as a rotation vector, and the rate
	now          time.Duration
}

// New starts near the rest pose.
func New(d *hal.Description) *Hand {
	h := &Hand{robot: d, random: rand.New(rand.NewPCG(3, 4)), body: geom.Quat{W: 1}}
	h.pose(func(j hal.Joint) float32 { return j.Rest + 0.1 })
	h.angles = h.goal
	return h
}

func (h *Hand) pose(angle func(hal.Joint) float32) {
	for i, j := range h.robot.Joints {
		h.goal[i] = float64(angle(j)) + Slop*(2*h.random.Float64()-1)
	}
	h.tilt = geom.Vec{}
}

var legWords = regexp.MustCompile(`(front|rear) (left|right) (` +
	`thigh still, and (?:straighten|bend)|thigh so that the knee moves \w+|leg so that the foot moves \w+)`)

// What each phrase does to a left leg.
var phrases = map[string]struct {
	part string
	sign float64
}{
	"thigh still, and straighten": {"calf", 1}, "thigh still, and bend": {"calf", -1},
	"thigh so that the knee moves backward": {"thigh", 1}, "thigh so that the knee moves forward": {"thigh", -1},
	"leg so that the foot moves outward": {"hip", 1}, "leg so that the foot moves inward": {"hip", -1},
}

// Hear starts doing what a prompt asks.
func (h *Hand) Hear(text string) {
	switch {
	case strings.Contains(text, "legs folded"):
		h.pose(func(j hal.Joint) float32 { return j.Rest })
	case strings.Contains(text, "as when standing"):
		h.pose(func(j hal.Joint) float32 { return j.Stand })
	case strings.Contains(text, "Raise the front"):
		h.tilt = geom.Vec{X: 0.06, Y: -swing}
	case strings.Contains(text, "its left side"):
		h.tilt = geom.Vec{X: swing, Y: 0.04}
	case strings.Contains(text, "its right side"):
		h.tilt = geom.Vec{X: -swing}
	}
	for i, m := range legWords.FindAllStringSubmatch(text, -1) {
		if i == 0 { // it lets go of what it held
			h.pose(func(j hal.Joint) float32 { return j.Stand })
		}
		p := phrases[m[3]]
		if p.part == "hip" && m[2] == "right" {
			p.sign = -p.sign
		}
		leg := strings.ToUpper(m[1][:1] + m[2][:1]) // such as FL
		joint := slices.Index(h.robot.JointNames(), leg+"_"+p.part+"_joint")
		h.goal[joint] += swing * p.sign
	}
}

// Advance moves on to a time, and reports whether the hand has arrived.
func (h *Hand) Advance(now time.Duration) (still bool) {
	// After a stall it does not leap.
	dt := min(now-h.now, 5*time.Millisecond).Seconds()
	h.now = now
	for i, goal := range h.goal {
		h.angles[i] += min(max(goal-h.angles[i], -speed*dt), speed*dt)
	}
	left := h.tilt.Sub(geom.Vec{X: h.body.X, Y: h.body.Y, Z: h.body.Z}.Scale(2))
	h.turn = geom.Vec{}
	if left.Norm() > 0.001 {
		h.turn = left.Scale(min(20, speed/left.Norm()))
		h.body = h.body.Turned(h.turn.Scale(dt))
	}
	for i, goal := range h.goal {
		if math.Abs(goal-h.angles[i]) > 1e-6 {
			return false
		}
	}
	return h.turn == geom.Vec{}
}

// Read implements hal.Robot.
func (h *Hand) Read(s *hal.State) error {
	m := h.body.Mat()
	*s = hal.State{
		Has:          hal.HasAcceleration,
		Voltage:      12,
		Quaternion:   h.body.Narrow(),
		Gyro:         m.Undo(h.turn).Narrow(),
		Acceleration: m.Z.Scale(9.81).Narrow(),
	}
	for i, a := range h.angles {
		s.Position[i] = float32(a)
	}
	return nil
}

// Write implements hal.Robot.
func (h *Hand) Write(c *hal.Command) error {
	h.Driven = h.Driven || c.Drive == hal.Active
	return nil
}

// Close implements hal.Robot.
func (h *Hand) Close() error { return nil }
