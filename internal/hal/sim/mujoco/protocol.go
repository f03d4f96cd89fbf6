// Package mujoco runs MuJoCo as a physics engine, in a child process, so that
// the trot binary needs neither cgo nor the library. It holds both ends of the pipe.
//
// The parent sends a line of JSON, and the child answers with one and a reply.
// From then on each request gets one reply; both are fixed rows of little-endian float64.
// A request whose dt is -N takes no step: N pairs of x and y follow it, and the answer is the ground's N heights.
package mujoco

import (
	"encoding/binary"
	"io"
	"math"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/physics"
)

const (
	protocolVersion = 1
	// Revisions count the additions to it, which a parent uses only with a child that has them.
	revisionHeights = 1 // and armature
	revisionFlaws   = 2
	revision        = revisionFlaws
	// maxPoints is the most heights that one request asks for.
	maxPoints = 256
)

type hello struct {
	Format int `json:"format"`
	Setup
}

// Setup is the scene to open, and the robot in it.
type Setup struct {
	Scene  string      `json:"scene"`
	Joints []hal.Joint `json:"joints"`
	// Feet holds, for each foot, the joint that moves its body.
	Feet []int `json:"feet"`
	// Armature takes the place of the scene's for the joints that it names.
	Armature map[string]float32 `json:"armature,omitempty"`
	// These are as in a flaw.Set.
	JointFriction map[string]float64 `json:"joint_friction,omitempty"`
	Payload       float64            `json:"payload,omitempty"`
	PayloadOffset [3]float64         `json:"payload_offset,omitzero"`
	FloorFriction float64            `json:"floor_friction,omitempty"`
}

type welcome struct {
	Error    string `json:"error,omitempty"`
	Revision int    `json:"revision,omitempty"`
}

// link lays out the requests and replies, in the same way at both ends.
type link struct {
	joints int
	state  *physics.State
	// A request's own fields. The base's linear velocity goes with it, to carry a push.
	dt      float64
	command [5][hal.MaxJoints]float64
	// A reply's own fields, each 0 or 1.
	touches, diverged float64

	// A question about the ground, and its answer.
	points  [maxPoints][2]float64
	heights [maxPoints]float64

	request, reply   []*float64
	question, answer []*float64
	buffer           []byte
}

func newLink(joints int, s *physics.State) *link {
	l := &link{joints: joints, state: s}
	l.request = []*float64{&l.dt, &s.Linear.X, &s.Linear.Y, &s.Linear.Z}
	l.reply = []*float64{
		&l.touches, &l.diverged, &s.Position.X, &s.Position.Y, &s.Position.Z,
		&s.Orientation.W, &s.Orientation.X, &s.Orientation.Y, &s.Orientation.Z,
		&s.Linear.X, &s.Linear.Y, &s.Linear.Z, &s.Angular.X, &s.Angular.Y, &s.Angular.Z,
	}
	for i := range s.FootForce {
		l.reply = append(l.reply, &s.FootForce[i])
	}
	for i := range joints {
		for k := range l.command {
			l.request = append(l.request, &l.command[k][i])
		}
		l.reply = append(l.reply, &s.Angle[i], &s.Speed[i], &s.Torque[i])
	}
	for i := range maxPoints {
		l.question = append(l.question, &l.points[i][0], &l.points[i][1])
		l.answer = append(l.answer, &l.heights[i])
	}
	l.buffer = make([]byte, 8*max(len(l.request), len(l.reply), len(l.question)))
	return l
}

func commandFields(c *hal.Command) [5]*[hal.MaxJoints]float32 {
	return [5]*[hal.MaxJoints]float32{&c.Position, &c.Velocity, &c.Kp, &c.Kd, &c.Torque}
}

func (l *link) send(w io.Writer, fields []*float64) error {
	for i, f := range fields {
		binary.LittleEndian.PutUint64(l.buffer[8*i:], math.Float64bits(*f))
	}
	_, err := w.Write(l.buffer[:8*len(fields)])
	return err
}

func (l *link) receive(r io.Reader, fields []*float64) error {
	if _, err := io.ReadFull(r, l.buffer[:8*len(fields)]); err != nil {
		return err
	}
	for i, f := range fields {
		*f = math.Float64frombits(binary.LittleEndian.Uint64(l.buffer[8*i:]))
	}
	return nil
}
