package ros2

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/fmath"
	"github.com/trotrt/trot/internal/runtime/operator"
)

const (
	// The desk dates a value when it gets it. One that has waited longer than this, for its writer's record, would
	// seem fresher than it is.
	maxWait = 100 * time.Millisecond
	// A refused request to stand or walk prints a warning, so these are taken no more often than a person gives them.
	armingInterval = 200 * time.Millisecond
)

var modeRequests = [...]control.Request{
	control.RequestStop, control.RequestSit, control.RequestStand, control.RequestWalk, control.RequestClear,
}

// commands brings what ROS says to the desk.
type commands struct {
	desk   *operator.Desk
	clock  clock.Clock
	source *operator.Source

	plain, stamped         *dds.Reader // of cmd_vel
	velocityTopic          string
	plainType, stampedType string
	modes                  dds.Topic
	externals              map[string]*external // by their DDS topic

	allowArming bool
	// waiting is a request for the next tick. It bypasses the desk's queue, which a flood would keep full.
	waiting    atomic.Uint32
	nextArming time.Duration // the tick's own

	badVelocity, velocityType, badMode, modeType, notAllowed *problem
}

func newCommands(n *node, o Options) (*commands, error) {
	velocity := o.Namespace.resolve("cmd_vel")
	mode := o.Namespace.Node() + "/mode"
	plain, stamped := twistType.on(velocity), twistStampedType.on(velocity)
	c := &commands{
		desk: n.session.Desk, clock: n.session.Clock,
		source:        n.session.Desk.NewSource(o.Timeout).Named("cmd_vel"),
		velocityTopic: plain.Name, plainType: plain.Type, stampedType: stamped.Type,
		modes: stringType.on(mode), externals: map[string]*external{}, allowArming: o.AllowArming,

		badVelocity:  n.problems.add("a message on %s is ignored: it is short, or a number is not finite", velocity),
		velocityType: n.problems.add(wrongType, velocity, twistType.name+" or TwistStamped"),
		badMode:      n.problems.add("a message on %s is ignored: expected stop, sit, stand, walk or clear", mode),
		modeType:     n.problems.add(wrongType, mode, stringType.name),
		notAllowed:   n.problems.add("%s may only stop or sit the robot; --ros-allow-arming allows the rest", mode),
	}
	c.plain = n.subscribe(plain, func(s dds.Sample) { c.takeVelocity(s, false) })
	c.stamped = n.subscribe(stamped, func(s dds.Sample) { c.takeVelocity(s, true) })
	c.stamped.SetHidden(true)

	c.modes.Urgent = true
	n.subscribe(c.modes, c.takeMode)

	for _, term := range n.session.Inputs {
		if err := c.subscribeExternal(n, term, o.Namespace.ExternalTopic(term.Name)); err != nil {
			return nil, err
		}
	}
	return c, nil
}

const wrongType = "a publisher of %s is not heard, since its type is not %s"

// fresh is false too for what the kernel has kept while the run was paused.
func (c *commands) fresh(s dds.Sample) bool { return c.clock.Now()-s.At <= maxWait && !c.desk.Paused() }

func (c *commands) takeVelocity(s dds.Sample, stamped bool) {
	t, err := decodeTwist(s.Payload, stamped)
	v := [3]float32{float32(t.linear.X), float32(t.linear.Y), float32(t.angular.Z)}
	if err != nil || !fmath.Finite(v[0]) || !fmath.Finite(v[1]) || !fmath.Finite(v[2]) {
		c.badVelocity.report()
	} else if c.fresh(s) {
		c.source.SetVelocity(v)
	}
}

func (c *commands) takeMode(s dds.Sample) {
	word, _ := decodeString(s.Payload) // a bad one is empty
	request := control.RequestNone
	for _, r := range modeRequests {
		if r.String() == string(word) {
			request = r
		}
	}
	switch {
	case request == control.RequestNone:
		c.badMode.report()
	case request == control.RequestStop:
		_ = c.desk.Request(request) // never refused
	case request == control.RequestSit:
		c.waiting.Store(uint32(request))
	case !c.allowArming:
		c.notAllowed.report()
	case !c.desk.Paused():
		c.waiting.CompareAndSwap(uint32(control.RequestNone), uint32(request)) // so it never displaces a sit
	}
}

// poll runs on the tick, after the desk, whose requests go first.
func (c *commands) poll(in *control.Input) {
	request := control.Request(c.waiting.Load())
	arming := request != control.RequestSit
	switch {
	case request == control.RequestNone:
		return
	case in.Request == control.RequestStop || arming && (in.Request == control.RequestSit || c.desk.Paused()):
		// It is dropped: nobody expects a robot that was just stopped to get up.
	case in.Request != control.RequestNone || arming && in.Time < c.nextArming:
		return
	case arming:
		in.Request = request
		c.nextArming = in.Time + armingInterval
	default:
		in.Request = request
	}
	c.waiting.CompareAndSwap(uint32(request), uint32(control.RequestNone))
}

// followWriters shows cmd_vel and the external terms with the types that they are published with. ROS's tools
// refuse a topic that has two. It also reports publishers of a wrong type, which DDS passes over in silence.
func (c *commands) followWriters(p *dds.Participant) {
	var plain, stamped bool
	p.Endpoints(func(e dds.Endpoint) {
		term := c.externals[e.Topic]
		switch {
		case !e.Writer:
		case term != nil:
			term.see(e.Type)
		case e.Topic == c.modes.Name:
			c.modeType.reportIf(string(e.Type) != c.modes.Type)
		case e.Topic != c.velocityTopic:
		case string(e.Type) == c.plainType:
			plain = true
		case string(e.Type) == c.stampedType:
			stamped = true
		default:
			c.velocityType.report()
		}
	})
	c.stamped.SetHidden(!stamped)
	c.plain.SetHidden(stamped && !plain)
	for _, term := range c.externals {
		term.show()
	}
}
