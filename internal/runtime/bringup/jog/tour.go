package jog

import (
	"errors"
	"math"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/runtime/loop"
)

const (
	// A joint goes out for moveTime, rests, and comes back. At the usual speed that is 9°, which the eye can follow.
	moveTime, restTime = 500 * time.Millisecond, 200 * time.Millisecond
	standTime          = time.Second
	// Sensors may need a moment for their first good state, so a refusal is not final at once.
	askEvery    = 500 * time.Millisecond
	maxRefusals = 4
	// armTimeout covers the taking over of a factory robot.
	armTimeout = 30 * time.Second
)

// Move is what one joint did on a tour.
type Move struct {
	Joint string  `json:"joint"`
	Asked float32 `json:"asked_rad"`
	Moved float32 `json:"moved_rad"`
}

// Tour moves joints a little and back, one by one, may stand and sit, and ends the session.
// Its results are for after that. It is a loop.Observer.
type Tour struct {
	Moves []Move
	// Stood reports that the robot held its stand pose. Sagging was then the furthest from it, by Sag.
	Stood   bool
	Sagging string
	Sag     float32

	operator *Operator
	joints   []int
	stands   bool

	period  time.Duration
	mode    control.Mode
	elapsed time.Duration // in this mode, or with this joint
	over    bool

	// These follow the arming.
	armed    bool
	askedAt  time.Duration
	refusals int
	refusal  control.Fault // the latest

	// These are of the joint that is being moved.
	direction               float32
	startAngle, startTarget float32
}

// Tour takes the place of a person. With every, it moves all joints, and otherwise the one that is chosen.
func (o *Operator) Tour(every bool) *Tour {
	if every {
		return o.startTour(o.joints, true)
	}
	return o.startTour([]int{o.Joint()}, false)
}

func (o *Operator) startTour(joints []int, stands bool) *Tour {
	o.tour = &Tour{
		Moves: make([]Move, 0, len(joints)), operator: o, joints: joints, stands: stands,
		period: o.session.Period(), askedAt: -askEvery,
	}
	o.session.Loop.Observers = append(o.session.Loop.Observers, o.tour)
	return o.tour
}

// Err says why the tour never began, if it did not.
func (t *Tour) Err() error {
	switch {
	case t.armed:
		return nil
	case t.refusals > 0:
		return errors.New("the robot cannot be armed: " + t.refusal.Message())
	}
	return errors.New("the robot was not armed")
}

func (t *Tour) jogging() bool { return len(t.Moves) < len(t.joints) }

// outward is true until the joint's move has been measured.
func (t *Tour) outward() bool { return t.elapsed < moveTime+restTime }

// steer gives way to any request of a person's, such as a stop.
func (t *Tour) steer(in *control.Input) {
	in.Velocity = [3]float32{}
	t.over = t.over || in.Request != control.RequestNone
	switch {
	case t.over:
	case !t.armed && t.elapsed-t.askedAt >= askEvery:
		t.askedAt = t.elapsed
		in.Request = control.RequestStand
		if t.jogging() {
			in.Request = control.RequestJog
		}
	case t.mode != control.ModeJog:
	case !t.jogging():
		in.Request = control.RequestStand
	default:
		in.JogJoint = t.joints[len(t.Moves)]
		if t.elapsed < moveTime {
			in.Velocity[0] = t.direction
		} else if !t.outward() && t.elapsed < 2*moveTime+restTime {
			in.Velocity[0] = -t.direction
		}
	}
}

// Observe follows the modes, and measures.
func (t *Tour) Observe(tick *loop.Tick) {
	t.elapsed += t.period
	if tick.Out.Mode != t.mode {
		t.mode = tick.Out.Mode
		t.elapsed = 0
	}
	t.armed = t.armed || t.mode != control.ModePassive
	switch t.mode {
	case control.ModePassive:
		if tick.Out.Warning.Code != control.FaultNone {
			t.refusals++
			t.refusal = tick.Out.Warning
		}
		t.over = t.over || t.armed || t.refusals == maxRefusals || t.elapsed > armTimeout
	case control.ModeJog:
		t.followJoint(tick)
	case control.ModeStand:
		if t.elapsed >= standTime && tick.In.Link == control.LinkOK {
			t.measureStand(&tick.In.State)
		}
	case control.ModeDamping:
		t.over = true
	}
	if t.over {
		t.operator.session.End()
	}
}

func (t *Tour) followJoint(tick *loop.Tick) {
	if !t.jogging() {
		return
	}
	moves := t.Moves[:len(t.Moves)+1] // with the one under way, which joins Moves once the joint is back
	if t.elapsed >= 2*(moveTime+restTime) {
		t.Moves = moves
		t.elapsed = 0
		t.over = t.over || !t.jogging() && !t.stands
		t.followJoint(tick)
		return
	}
	i := t.joints[len(t.Moves)]
	j := &t.operator.session.Robot.Joints[i]
	angle, target := tick.In.State.Position[i], tick.Out.Target[i]
	if t.elapsed == 0 {
		t.operator.Choose(i)
		t.startAngle, t.startTarget = angle, target
		t.direction = float32(math.Copysign(1, float64(j.Max+j.Min-2*target))) // where there is more room
	}
	if t.outward() && tick.In.Link == control.LinkOK {
		moves[len(t.Moves)] = Move{Joint: j.Name, Asked: target - t.startTarget, Moved: angle - t.startAngle}
	}
}

func (t *Tour) measureStand(s *hal.State) {
	for _, i := range t.operator.joints {
		j := &t.operator.session.Robot.Joints[i]
		if sag := max(s.Position[i]-j.Stand, j.Stand-s.Position[i]); sag >= t.Sag {
			t.Sag, t.Sagging = sag, j.Name
		}
	}
	t.Stood = true
	t.over = true
}
