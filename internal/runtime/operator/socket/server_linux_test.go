package socket

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/testenv"
)

const (
	ahead = `{"op":"velocity","value":[0.4,0,0]}`
	stop  = `{"op":"stop"}`
)

func TestAClientDrivesThroughEveryMode(t *testing.T) {
	c := newBench(t).dial()
	if s := c.status(); s.Mode != "passive" || s.Joints[0].Target != nil || len(s.Joints) != 12 || s.Protocol != 1 {
		t.Errorf("at the start: %+v", s)
	}
	if listed := c.status().NotInForce; listed == nil || len(listed) > 0 {
		t.Errorf("the rules that are not in force are %#v, want an empty list", listed)
	}
	c.do(`{"op":"stand"}`)
	c.run(3500 * time.Millisecond)
	c.do(`{"op":"walk"}`)
	for range 20 {
		c.do(ahead)
		c.run(100 * time.Millisecond)
	}
	s, tick := c.status(), c.session.Status()
	walking := s.Mode == "policy" && *s.Command[0] == 0.4 && *s.Velocity[0] >= 0.2
	if !walking || s.Rate != 50 || s.Ticks != tick.Counts.Ticks {
		t.Errorf("walking: %+v", s)
	}
	for i, j := range s.Joints {
		sameAngles := float32(*j.Position) == tick.State.Position[i] && float32(*j.Target) == tick.Command.Position[i]
		if !sameAngles || j.Name != c.session.Control.Robot.Joints[i].Name {
			t.Errorf("joint %d is %+v", i, j)
		}
	}
	c.do(`{"op":"sit"}`)
	c.expectMode(control.ModeSittingDown)
	c.do(`{"op":"stand"}`, stop)
	c.expectMode(control.ModeDamping)
	if f := c.status().Fault; f == nil || f.Code != "stopped" {
		t.Errorf("the fault is %+v", f)
	}
	c.do(`{"op":"clear"}`)
	c.expectMode(control.ModePassive)
	if f := c.status().Fault; f != nil {
		t.Errorf("the fault is still %+v", f)
	}
}

func TestPoliciesAndExtras(t *testing.T) {
	c := newBench(t).dial()
	for _, step := range [][2]string{
		{`{"op":"policy","name":"demo#2"}`, "demo#2"},
		{` { "name" : "h\u00f6\"p", "op" : "policy" }` + "\r", `hö"p`},
		{`{"op":"next_policy"}`, "demo"},
	} {
		c.do(step[0])
		c.run(0)
		if c.status().Policy != step[1] {
			t.Errorf("after %s, the policy is %q", step[0], c.status().Policy)
		}
	}
	c.do(`{"op":"extra","name":"height","value":2.5e-1}`)
	if got := c.run(0).In.Extra; !slices.Equal(got, []float32{0.25}) {
		t.Errorf("the extras are %v", got)
	}
}

var badRequests = map[string]string{
	``: "one JSON object", `stand`: "one JSON object",
	`["stand"]`: "one JSON object", `{"op":"stand"}{}`: "one JSON object",
	`{}`: "one of status, velocity", `{"op":"jump\u001b"}`: "one of status, velocity",
	`{"op":1}`: "JSON string", `{"op":"stand`: "JSON string", `{"op":"stand",}`: "JSON string",
	`{"op":"\ud800"}`: "JSON string", `{"op":"\x"}`: "JSON string",
	`{"op":"stand"`: "closing bracket", `{"op":"stand","now":true}`: "unknown key",
	`{"op":"walk","value":[1,0,0]}`:         `expected {"op":"walk"}`,
	`{"op":"velocity","value":[1,0]}`:       "VX,VY,YAW_RATE",
	`{"op":"velocity","value":[1,0,0,0]}`:   "VX,VY,YAW_RATE",
	`{"op":"velocity","value":[NaN,0,0]}`:   "finite number",
	`{"op":"velocity","value":[1e39,0,0]}`:  "finite number",
	`{"op":"velocity","value":[1e999,0,0]}`: "finite number",
	`{"op":"velocity","value":[1.,0,0]}`:    "finite number",
	`{"op":"velocity","value":[[1],0,0]}`:   "finite number",
	`{"op":"sit","id":[1]}`:                 "as the id",
	`{"id":"a","why":{"op":"stop"}}`:        "unknown key",
	`{"name":"\"op\":\"stop\""}`:            "one of status",
	`{"op":"policy"}`:                       "NAME",
	`{"op":"policy","name":"run"}`:          `this run has ["demo"`,
	`{"op":"extra","name":"x","value":0.1}`: `this run has ["height"]`,
}

func TestBadRequestsAreRefusedAndChangeNothing(t *testing.T) {
	c := newBench(t).dial()
	c.do(ahead)
	if reply := c.ask(`{"op":"velocity","value":[0,null,0]}`); !strings.HasSuffix(reply, `,"column":29}`+"\n") {
		t.Error(reply)
	}
	for line, want := range badRequests {
		var reply struct {
			OK    bool
			Error string
		}
		err := json.Unmarshal([]byte(c.ask(line)), &reply)
		if err != nil || reply.OK || !strings.Contains(reply.Error, want) {
			t.Errorf("%s: %v, %+v", line, err, reply)
		}
	}
	c.expectVelocity(0.4)
	c.expectMode(control.ModePassive)
}

func TestTheVelocityNeedsItsClient(t *testing.T) {
	b := newBench(t)
	c := b.dial()
	c.do(ahead)
	b.run(440 * time.Millisecond)
	c.status() // which is not a velocity
	b.expectVelocity(0.4)
	b.run(40 * time.Millisecond)
	b.expectVelocity(0)

	c.do(ahead)
	b.dial().conn.Close()
	b.server.round(0)
	b.expectVelocity(0.4)
	c.conn.Close()
	b.server.round(0)
	b.expectVelocity(0)
}

func TestLinesMayBeSplitOrUnfinished(t *testing.T) {
	c := newBench(t).dial()
	c.write(ahead[:9])
	c.server.round(0)
	c.do(ahead[9:])
	c.do(ahead + strings.Repeat(" ", maxLine-len(ahead)-1))
	c.write(`{"op":"stand"}`)
	_ = c.conn.CloseWrite()
	c.server.round(0)
	c.server.round(0)
	c.expectClosed(`{"ok":true}`)
	c.expectMode(control.ModeStandingUp)
}

// Whatever ends a client, its velocity ends too, and a stop that it sent is obeyed.
func TestAClientOverALimitIsDropped(t *testing.T) {
	for why, text := range map[string]string{
		"a line is over":    strings.Repeat("x", 3*maxLine+5) + "\n",
		"requests a second": strings.Repeat("{}\n", 10),
		`"protocol"`:        strings.Repeat(`{"op":"status"}`+"\n", 900), // and it reads none of the replies
	} {
		b := newBench(t)
		c, other := b.dial(), b.dial()
		c.do(ahead)
		if why == "requests a second" { // as if it had used up its burst
			b.server.peers[0].credit = -1e9
		}
		c.write(text + ahead + "\n" + stop + "\n")
		for range 5 {
			other.status()
		}
		c.expectClosed(why)
		b.expectVelocity(0)
		b.expectMode(control.ModeDamping)
	}
}

func TestAStopGetsPastAFlood(t *testing.T) {
	b := newBench(t)
	first := b.dial()
	var crowd []*caller
	for range maxClients - 1 {
		crowd = append(crowd, b.dial())
	}
	late := b.dial()
	first.expectClosed("closed for a new client")
	for _, c := range crowd {
		c.write(strings.Repeat(ahead+"\n", 2000))
	}
	late.do(stop) // in one round
	b.expectMode(control.ModeDamping)
}

func TestAStopNeedsNoListener(t *testing.T) {
	c := newBench(t).dial()
	c.write(ahead + "\n" + `{"op":"stop","why":"cliff"}`)
	c.conn.Close()
	c.server.round(0)
	c.expectMode(control.ModeDamping)
}

// spoiled reports what a broken sensor might.
type spoiled struct{ hal.Robot }

func (r spoiled) Read(s *hal.State) error {
	err := r.Robot.Read(s)
	nan := float32(math.NaN())
	s.Position[0], s.Voltage = nan, nan
	s.Gyro[1] = float32(math.Inf(-1))
	s.Velocity[2] = 3e38
	s.Motor[3] = hal.MotorTooHot
	return err
}

func TestSteadyTrafficAllocatesNothingEvenWithNaN(t *testing.T) {
	c := newBench(t).dial()
	c.do(`{"op":"stand"}`)
	c.run(100 * time.Millisecond)
	c.session.Loop.Robot = spoiled{c.session.Loop.Robot}
	c.run(time.Second)
	s := c.status()
	nonFiniteIsNull := s.Joints[0].Position == nil && s.Gyro[1] == nil && s.Voltage == nil
	if !nonFiniteIsNull || *s.Joints[2].Velocity != 3e38 || s.Joints[3].Error == "" || s.Fault == nil {
		t.Errorf("%+v", s)
	}
	requests := []byte(`{"op": "velocity", "value": [0.30000000000000004, -1.2345678901234567e-05, 0]}` + "\n" +
		`{"op":"status"}` + "\n")
	replies := make([]byte, 1<<14)
	if n := testing.AllocsPerRun(100, func() {
		c.run(0)
		must.Get(c.conn.Write(requests))
		c.server.round(0)
		must.Get(c.conn.Read(replies))
	}); n != 0 {
		t.Errorf("%v allocations for a velocity and a status", n)
	}
}

func TestAFloodOfConnectionsAndBadRequestsAllocatesNothing(t *testing.T) {
	b := newBench(t)
	text := []byte(strings.Join(slices.Collect(maps.Keys(badRequests)), "\n") +
		strings.Repeat("\n"+`{"op":"sit"}`, 20) + "\n" + strings.Repeat("x", maxLine))
	address := &syscall.SockaddrUnix{Name: b.server.listener.path}
	if n := testing.AllocsPerRun(50, func() {
		fd := must.Get(syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0))
		defer syscall.Close(fd)
		must.Get(0, syscall.Connect(fd, address))
		must.Get(syscall.Write(fd, text))
		b.server.accepted = -acceptGap
		for range 3 {
			b.server.round(0)
		}
	}); n != 0 || b.server.peers[0].fd != noPeer {
		t.Errorf("%v allocations for each connection", n)
	}
}

func TestOnlyTheOwnerMayConnect(t *testing.T) {
	b := newBench(t)
	if mode := must.Get(os.Stat(b.server.listener.path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the socket's mode is %v", mode)
	}
	b.server.owner++
	if os.Geteuid() != 0 {
		b.dial().expectClosed("own user")
		return
	}
	b.dial().do(stop)
	// As root, a second user is to be had: one whom a careless chmod lets through.
	path := b.server.listener.path
	err := errors.Join(os.Chmod(filepath.Dir(path), 0o755), os.Chmod(path, 0o666), syscall.Seteuid(54321))
	if err != nil {
		t.Skip(err)
	}
	defer func() { _ = syscall.Seteuid(0) }()
	b.dial().expectClosed("own user")
}

func TestTheManualNamesEverything(t *testing.T) {
	manual := string(must.Get(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "socket.md"))))
	var sent, declared map[string]any
	_ = json.Unmarshal([]byte(newBench(t).dial().ask(`{"op":"status"}`)), &sent)
	_ = json.Unmarshal(must.Get(json.Marshal(Status{})), &declared)
	delete(sent, "ok")
	keys := slices.Sorted(maps.Keys(declared))
	if !slices.Equal(keys, slices.Sorted(maps.Keys(sent))) {
		t.Errorf("sent %v", sent)
	}
	for _, key := range keys {
		if !strings.Contains(manual, "`"+key+"`") {
			t.Errorf("the manual lacks the field %s", key)
		}
	}
	for _, o := range operations {
		if !strings.Contains(manual, `{"op":"`+o.op+`"`) {
			t.Errorf("the manual lacks the operation %s", o.op)
		}
	}
}

// FuzzParse holds the parser to encoding/json.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		ahead, stop, `{"name":"\u00e9\ud83d\udc15\/\n\\","value":-1E+2,"op":""}`,
		`{"value":[]}`, `{"value":[1,"2"]}`, ` 1`, `{"op":{}}`,
		`{"id":"\"","a":[{}],"op":"stop"}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		stop, id := skim(line, nil)
		if id != nil && !json.Valid(id) {
			t.Errorf("the id %q would spoil the reply", id)
		}
		var members map[string]any
		if json.Unmarshal(line, &members) == nil && members["op"] == "stop" && !stop {
			t.Error("a stop was missed")
		}
		p := parser{line: line}
		r := p.request()
		if p.err != nil || r.count > len(r.values) {
			return
		}
		var want struct {
			Op, Name string
			Value    json.RawMessage
		}
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		var values []float64
		_ = json.Unmarshal([]byte("["+strings.Trim(string(want.Value), "[]")+"]"), &values)
		same := slices.EqualFunc(r.values[:r.count], values, func(a float32, b float64) bool { return a == float32(b) })
		if string([]rune(string(r.op))) != want.Op || string([]rune(string(r.name))) != want.Name || !same {
			t.Errorf("read %+v, want %+v", r, want)
		}
	})
}
