package ros2

import (
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/runtime/session"
)

const (
	// A warning or a problem is an event. It is shown for long enough that a person sees it.
	showFor = 5 * time.Second
	// maxValue cuts the users' names short, so that the message has a bound.
	maxValue = 128
	// maxValues is more than any status has.
	maxValues = 16
)

// diagnostics publishes three statuses, every slowPeriod and whenever the mode or the warning changes.
type diagnostics struct {
	writer      *dds.Writer
	participant *dds.Participant
	problems    *problems
	policies    []string
	message     diagnosticArray
	buffer      []byte

	next          time.Duration
	mode          control.Mode
	warning       control.FaultCode
	problemCount  int64
	problemsUntil time.Duration
	stats         dds.Stats

	unreachable, overflow, oversize, unsent *problem
}

func newDiagnostics(n *node, namespace Namespace) *diagnostics {
	d := &diagnostics{
		writer:      n.advertise(diagnosticArrayType.on("/diagnostics")), // all of a system's nodes share it
		participant: n.participant, problems: &n.problems,

		unreachable: n.problems.add("a ROS node is heard, but cannot be answered: it has no address on our subnet"),
		overflow: n.problems.add(
			"some ROS nodes are ignored: the limits are %d processes, and %d endpoints on our topics",
			dds.MaxPeers, dds.MaxEndpoints),
		oversize: n.problems.add("a ROS message is ignored, since it is far longer than its topic allows; " +
			"an image must be resized to its term"),
		unsent: n.problems.add("ROS messages could not be sent: the interface is down or congested"),
	}
	for _, p := range n.session.Control.Policies {
		d.policies = append(d.policies, p.Spec().Name)
	}
	robot := n.session.Control.Robot.Name
	for _, part := range []string{"mode", "loop", "ros"} {
		status := diagnosticStatus{name: namespace.Node()[1:] + ": " + part, hardware: robot}
		status.values = make([]keyValue, maxValues)
		for i := range status.values {
			status.values[i].value = make([]byte, maxValue)
		}
		d.message.statuses = append(d.message.statuses, status)
	}
	d.buffer = make([]byte, len(d.message.statuses)*(messageRoom+len(robot)))
	return d
}

func (d *diagnostics) publish(s *session.Status, tickTime time.Time) {
	warning := control.Fault{}
	if s.Time-s.WarningTime < showFor {
		warning = s.Warning
	}
	if s.Time < d.next && s.Mode == d.mode && warning.Code == d.warning {
		return
	}
	d.next = s.Time + slowPeriod
	d.mode = s.Mode
	d.warning = warning.Code

	d.describeMode(&d.message.statuses[0], s, warning)
	describeLoop(&d.message.statuses[1], s)
	d.describeROS(&d.message.statuses[2], s.Time)
	d.message.stamp = tickTime
	e := cdr.Encode(d.buffer)
	d.message.encode(&e)
	_ = d.writer.WriteStamped(e.Data(), tickTime) // the participant counts errors
}

// describeMode gives a fault in its parts, since putting it into a sentence would allocate.
func (d *diagnostics) describeMode(out *diagnosticStatus, s *session.Status, warning control.Fault) {
	out.begin(s.Mode.String())
	out.text("policy", d.policies[s.Policy])
	out.text("fault", s.Fault.Code.String())
	out.text("warning", warning.Code.String())
	cause := s.Fault
	switch {
	case s.Fault.Code != control.FaultNone:
		out.level = levelError
	case warning.Code != control.FaultNone:
		out.level = levelWarning
		cause = warning
	default:
		return
	}
	out.text("subject", cause.Subject)
	out.text("detail", cause.Detail)
	out.number("value", cause.Value)
	out.number("limit", cause.Limit)
}

func describeLoop(out *diagnosticStatus, s *session.Status) {
	out.begin("ok")
	if s.Link != control.LinkOK {
		out.level = levelError
		out.message = "the robot does not answer"
	}
	out.count("ticks", s.Counts.Ticks)
	out.count("missed_ticks", s.Counts.MissedTicks)
	out.count("link_errors", int64(s.State.LinkErrors)+s.Counts.FailedWrites)
}

func (d *diagnostics) describeROS(out *diagnosticStatus, now time.Duration) {
	stats, before := d.participant.Stats(), d.stats
	d.stats = stats
	d.unreachable.reportIf(stats.Unreachable != before.Unreachable)
	d.overflow.reportIf(stats.Overflows != before.Overflows)
	d.oversize.reportIf(stats.Oversize != before.Oversize)
	d.unsent.reportIf(stats.SendErrors != before.SendErrors)

	count := d.problems.count.Load()
	if count != d.problemCount {
		d.problemCount = count
		d.problemsUntil = now + showFor
	}
	out.begin("ok")
	if now < d.problemsUntil {
		out.level = levelWarning
		out.message = d.problems.latest.Load().text
	}
	out.count("peers", int64(stats.Peers))
	out.count("malformed_datagrams", int64(stats.Malformed))
}

func (s *diagnosticStatus) begin(message string) {
	s.level = levelOK
	s.message = message
	s.values = s.values[:0]
}

// add appends a key, and returns its empty value, which keeps the room that it had.
func (s *diagnosticStatus) add(key string) *[]byte {
	s.values = s.values[:len(s.values)+1]
	v := &s.values[len(s.values)-1]
	v.key = key
	v.value = v.value[:0]
	return &v.value
}

func (s *diagnosticStatus) text(key, text string) {
	value := s.add(key)
	for _, r := range text { // whole characters, since Python's ROS refuses a string that is not UTF-8
		if len(*value)+utf8.RuneLen(r) > maxValue {
			break
		}
		*value = utf8.AppendRune(*value, r)
	}
}

func (s *diagnosticStatus) count(key string, n int64) {
	value := s.add(key)
	*value = strconv.AppendInt(*value, n, 10)
}

func (s *diagnosticStatus) number(key string, f float32) {
	value := s.add(key)
	*value = strconv.AppendFloat(*value, float64(f), 'g', -1, 32)
}
