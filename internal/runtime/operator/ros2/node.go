package ros2

import (
	"sync/atomic"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/spawn"
)

// Options say how a run joins ROS.
type Options struct {
	Transport dds.Transport
	Domain    int
	Namespace Namespace
	// Timeout is how long a cmd_vel stands. It must be positive.
	Timeout time.Duration
	// AllowArming lets the mode topic ask for more than a stop or a sit. DDS has no authentication.
	AllowArming bool
}

// Attach joins ROS until the session closes. Call it before the session runs, which must be in real time.
// The session's Warn must not wait, since the goroutine that brings a stop calls it.
func Attach(s *session.Session, o Options) error {
	n, err := join(s, o)
	if err != nil {
		return err
	}
	quit := make(chan struct{})
	ticker := time.NewTicker(n.lookPeriod())
	done := spawn.Go(func() {
		for {
			select {
			case <-quit:
				return
			case <-ticker.C:
				n.look()
			}
		}
	})
	s.OnClose(func() error {
		ticker.Stop()
		close(quit)
		<-done
		n.look() // so that the mode in which the run ended is known
		n.participant.Close()
		return nil
	})
	return nil
}

type node struct {
	session     *session.Session
	participant *dds.Participant
	graph       graph
	problems    problems
	commands    *commands
	sensors     *sensors
	diagnostics *diagnostics

	firstTick atomic.Int64 // its time, from which the status counts
	ticked    bool         // the tick's own
	published int64        // the number of ticks at the last look
}

func join(s *session.Session, o Options) (n *node, err error) {
	n = &node{
		session:     s,
		participant: dds.New(dds.Config{Domain: o.Domain, UserData: "enclave=/;"}),
		graph:       graph{namespace: o.Namespace},
		problems:    problems{warn: s.Warn},
	}
	n.commands, err = newCommands(n, o)
	if err != nil {
		return nil, err
	}
	n.sensors = newSensors(n, o.Namespace)
	n.diagnostics = newDiagnostics(n, o.Namespace)
	n.graph.publishOn(n.participant)
	if err := n.participant.Join(o.Transport); err != nil {
		return nil, err
	}
	s.Loop.Operators = append(s.Loop.Operators, n)
	return n, nil
}

func (n *node) subscribe(topic dds.Topic, handle func(dds.Sample)) *dds.Reader {
	r := n.participant.NewReader(topic, handle)
	n.graph.readers = append(n.graph.readers, r.GUID().Entity)
	return r
}

func (n *node) advertise(topic dds.Topic) *dds.Writer {
	w := n.participant.NewWriter(topic)
	n.graph.writers = append(n.graph.writers, w.GUID().Entity)
	return w
}

// Poll is the node's part of the tick.
func (n *node) Poll(in *control.Input) {
	if !n.ticked {
		n.ticked = true
		n.firstTick.Store(int64(in.Time))
	}
	n.commands.poll(in)
}

// lookPeriod is short enough that a tick is published well before the next.
func (n *node) lookPeriod() time.Duration { return max(n.session.Period()/4, time.Millisecond) }

// look publishes the latest tick, if it is new. Looking for it spares the tick from waking a goroutine.
func (n *node) look() {
	status := n.session.Status()
	if status.Counts.Ticks == n.published {
		return
	}
	n.published = status.Counts.Ticks
	sinceTick := n.session.Clock.Now() - time.Duration(n.firstTick.Load()) - status.Time
	tickTime := time.Now().Add(-sinceTick)
	n.commands.followWriters(n.participant)
	n.sensors.publish(&status, tickTime)
	n.diagnostics.publish(&status, tickTime)
}
