package jog

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/runtime/bringup/calibrate"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/operator/gamepad"
	"github.com/trotrt/trot/internal/runtime/operator/keyboard"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/safetext"
)

// Help lists the keys in two lines of under 80 columns.
const Help = "2 jog  1 stand  3 sit or let go  SPACE stop  c clear fault  Ctrl-C quit\n" +
	"w/s raise/lower the joint's angle  a/d previous/next joint"

// pressTime is how long one press moves the joint. A terminal never tells of a release, and repeats a held key faster.
const pressTime = 150 * time.Millisecond

// Operator chooses the joint and its speed. It is a loop.Operator. Its other methods are for any goroutine.
type Operator struct {
	session *session.Session
	note    func(string)
	joints  []int // those that can be jogged

	place atomic.Int64 // of the chosen one among those, before it is wrapped
	// pressed is when the last press ends, with the sign of its direction.
	pressed atomic.Int64
	tour    *Tour // or nil
}

// Attach adds an Operator to a session that Plan describes. note must not wait for output.
func Attach(s *session.Session, note func(string)) *Operator {
	o := &Operator{session: s, note: note}
	for i, j := range s.Robot.Joints {
		if !j.Unbounded {
			o.joints = append(o.joints, i)
		}
	}
	// It goes after the desk, whose requests it changes, and before the pilot, which must have the last word.
	afterDesk := slices.Index(s.Loop.Operators, loop.Operator(s.Desk)) + 1
	s.Loop.Operators = slices.Insert(s.Loop.Operators, afterDesk, loop.Operator(o))
	return o
}

// Poll makes every request to walk one to jog.
func (o *Operator) Poll(in *control.Input) {
	if in.Request == control.RequestWalk {
		in.Request = control.RequestJog
	}
	in.JogJoint = o.Joint()
	end := time.Duration(o.pressed.Load())
	switch {
	case in.Time < end:
		in.Velocity[0] = 1
	case in.Time < -end:
		in.Velocity[0] = -1
	}
	if o.tour != nil {
		o.tour.steer(in)
	}
}

// Joint is the index of the one that is chosen.
func (o *Operator) Joint() int {
	n := int64(len(o.joints))
	return o.joints[(o.place.Load()%n+n)%n]
}

// Choose takes the index of a joint that is no wheel.
func (o *Operator) Choose(joint int) { o.place.Store(int64(slices.Index(o.joints, joint))) }

// Describe says what the chosen joint must do. No encoder can tell that a direction in robot.yaml is wrong.
func (o *Operator) Describe() string {
	joint, robot := o.Joint(), o.session.Robot
	name := safetext.Line(robot.Joints[joint].Name)
	if robot.Hardware.Stated {
		name += " (" + robot.Hardware.Address(robot.Hardware.Motors[joint]) + ")"
	}
	if effect := calibrate.Effect(&robot.Description, joint); effect != "" {
		return name + ": raising its angle " + effect
	}
	return name
}

func (o *Operator) step(by int64) {
	o.pressed.Store(0)
	o.place.Add(by)
	o.note(o.Describe())
}

// Keys replaces the keys that walk a robot with those that jog it.
func (o *Operator) Keys(k *keyboard.Keys) {
	k.Help = Help
	k.Take = func(key rune) bool {
		switch key {
		case 'w':
			o.press(k, 1)
		case 's':
			o.press(k, -1)
		case 'a', 'q': // the left arrow is q, and the right one e
			o.step(-1)
		case 'd', 'e', 'n':
			o.step(1)
		default:
			o.pressed.Store(0)
			return false
		}
		return true
	}
}

func (o *Operator) press(k *keyboard.Keys, sign int64) {
	if o.session.Status().Mode != control.ModeJog {
		k.Refuse("a joint moves only in a jog, which 2 starts while the robot is passive")
		return
	}
	o.pressed.Store(sign * int64(o.session.Clock.Now()+pressTime))
}

// Gamepad gives a listener whose forward stick moves the joint, and whose next-policy button chooses the next joint.
func (o *Operator) Gamepad() gamepad.Listener { return pad{Gamepad: o.session.Gamepad(o.note), jog: o} }

type pad struct {
	*operator.Gamepad
	jog *Operator
}

func (p pad) Act(a gamepad.Action) {
	switch a {
	case gamepad.NextPolicy:
		p.jog.step(1)
	case gamepad.HoldToWalk:
		p.Gamepad.Act(gamepad.Walk)
	default:
		p.Gamepad.Act(a)
	}
}
