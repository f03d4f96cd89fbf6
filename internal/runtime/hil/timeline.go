package hil

import (
	"math"
	"path"
	"slices"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/internal/safetext"
	"github.com/trotrt/trot/internal/yamlfile"
)

// order is something that the operator does.
type order struct {
	at       time.Duration
	verb     verb
	request  control.Request
	velocity [3]float32
	// A socket client repeats its command for this long, and then falls silent.
	socket  bool
	repeats time.Duration
}

type verb uint8

const (
	verbRequest verb = iota
	verbCommand
	verbSignal
	verbDisconnect
)

func (s *Scenario) readEvent(n *yamlfile.Node) {
	at := n.Get("at_s").Seconds(0, maxDuration, 0)
	if at >= s.duration {
		n.Get("at_s").Fail("this would never happen: `duration_s` is %g", s.duration.Seconds())
	}
	switch {
	case n.Get("inject").Present():
		f := s.readFault(n, at)
		if s.applies(n) {
			s.faults = append(s.faults, f)
		}
	case n.Get("command").Present():
		s.readCommand(n, at)
	case n.Get("external").Present():
		s.readSupply(n, at)
	case n.Get("do").Present():
		s.readDo(n, at)
	default:
		n.Keys("at_s", "command", "do", "external", "inject")
		n.Fail("an entry needs one of `command`, `do`, `external` and `inject`")
	}
}

func (s *Scenario) readCommand(n *yamlfile.Node, at time.Duration) {
	o := order{at: at, verb: verbCommand, socket: n.Get("source").Choice("held", "socket") == 1}
	n.Keys("at_s", "command", "source", "for_s")
	for i, v := range n.Get("command").Floats(len(o.velocity)) {
		o.velocity[i] = float32(v)
	}
	o.repeats = n.Get("for_s").Seconds(0, maxDuration, maxDuration)
	if !o.socket && n.Get("for_s").Present() {
		n.Get("for_s").Fail("a held command stands until the next; this is for `source: socket`")
	}
	s.orders = append(s.orders, o)
}

func (s *Scenario) readDo(n *yamlfile.Node, at time.Duration) {
	n.Keys("at_s", "do")
	names := []string{"stand", "walk", "sit", "stop", "clear", "signal", "disconnect"}
	orders := []order{
		{request: control.RequestStand}, {request: control.RequestWalk}, {request: control.RequestSit},
		{request: control.RequestStop}, {request: control.RequestClear}, {verb: verbSignal}, {verb: verbDisconnect},
	}
	o := orders[n.Get("do").Choice(names...)]
	o.at = at
	s.orders = append(s.orders, o)
}

func (s *Scenario) readFault(n *yamlfile.Node, at time.Duration) fault {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	f := fault{kind: kind(n.Get("inject").Choice(names...)), where: n.Where(), at: at}
	keys := append([]string{"at_s", "inject", "only"}, kinds[f.kind].keys...)
	if f.kind != push {
		keys = append(keys, "for_s", "every_s")
	}
	n.Keys(keys...)
	need := func(key string) *yamlfile.Node {
		if slices.Contains(keys, key) {
			return n.Get(key).Required()
		}
		return n.Get(key)
	}

	f.length = n.Get("for_s").Seconds(time.Millisecond, maxDuration, forever)
	f.every = n.Get("every_s").Seconds(time.Millisecond, maxDuration, 0)
	if f.every != 0 && f.every <= f.length {
		n.Get("every_s").Fail("a fault that repeats needs a `for_s` that is shorter than this")
	}

	f.rate = n.Get("rate").FloatIn(math.Inf(-1), math.Inf(1), 1)
	if f.rate <= 0 || f.rate > 1 {
		n.Get("rate").Fail("found %g, expected a share above 0, up to 1; 5%% is 0.05", f.rate)
	}
	f.delay = need("delay_s").Seconds(0, maxDelay, 0)
	f.direction = direction(n.Get("direction").Choice("both", "to_robot", "to_host"))
	if line := n.Get("line"); line.Present() {
		f.line = line.Text()
	}

	f.sensor = sensor(need("sensor").Choice(sensorNames...))
	if f.sensor >= imu && n.Get("joint").Present() {
		n.Get("joint").Fail("the %s belongs to no joint", sensorNames[f.sensor])
	}
	f.onDevice = n.Get("where").Choice("host", "device") == 1
	for _, key := range []string{"value", "temperature_c", "voltage_v"} {
		if v := need(key); v.Present() {
			f.value = float32(v.Float())
		}
	}
	if (f.kind == coarseSensor || f.kind == noisySensor) && f.value <= 0 {
		n.Get("value").Fail("found %g, expected a size above 0", f.value)
	}
	if f.kind == nanSensor {
		f.value = float32(math.NaN())
	}

	if f.kind == push {
		f.push = [3]float64(n.Get("velocity_m_s").Floats(len(f.push)))
		if math.Hypot(math.Hypot(f.push[0], f.push[1]), f.push[2]) > maxPush {
			n.Get("velocity_m_s").Fail("a push is at most %d m/s", maxPush)
		}
	}
	f.input = -1
	if f.kind == staleExternal && (n.Get("name").Present() || len(s.inputs()) == 0) {
		f.input = s.readInput(n.Get("name"))
	}
	f.joints = s.readJoints(n.Get("joint"))
	return f
}

// readJoints reads a name or a pattern, or a list of them. Nothing means every joint.
func (s *Scenario) readJoints(n *yamlfile.Node) (joints []int) {
	names := s.robot.JointNames()
	patterns := []string{"*"}
	if n.IsList() && len(n.Items()) > 0 {
		patterns = n.Texts()
	} else if n.Present() {
		patterns = []string{n.Text()}
	}
	for _, pattern := range patterns {
		found := len(joints)
		for i, name := range names {
			if ok, _ := path.Match(pattern, name); ok || pattern == name || pattern == "*" {
				joints = append(joints, i)
			}
		}
		if len(joints) == found {
			n.Fail("robot %s has no joint %q; did you mean %q?",
				s.robot.Name, pattern, safetext.Nearest(pattern, names))
		}
	}
	return joints
}
