package ros2

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control"
	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/clock"
	"github.com/trotrt/trot/internal/dds"
	"github.com/trotrt/trot/internal/dds/cdr"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/loop"
	"github.com/trotrt/trot/internal/runtime/operator"
	"github.com/trotrt/trot/internal/runtime/session"
)

// rig is the simulated demo robot with a node, on a network in memory, in virtual time.
type rig struct {
	*node
	t        *testing.T
	network  *dds.Network
	domain   int
	warnings []string
}

func openDemo(t *testing.T, p *policy.Policy) *session.Session {
	s := must.Get(session.Open(session.Plan{
		Robot:    must.Get(config.LoadRobot(config.Demo)),
		Policies: []*policy.Policy{cmp.Or(p, must.Get(config.DemoPolicy()))},
		Connect:  session.Simulated(sim.Options{}),
	}))
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func newRig(t *testing.T, o Options, p *policy.Policy) *rig {
	s := openDemo(t, p)
	clk := s.Clock.(*clock.Virtual)
	r := &rig{t: t, network: dds.NewNetwork(clk), domain: o.Domain}
	o.Transport, o.Timeout = r.network, cmp.Or(o.Timeout, operator.Deadman)
	s.Warn = func(warning string) { r.warnings = append(r.warnings, warning) }
	r.node = must.Get(join(s, o))
	clk.Every(r.lookPeriod(), func(time.Duration) { r.look() })
	s.Loop.Start(s.Control.Robot.Joints)
	return r
}

// run ticks for a time, and calls each, which may be nil, before every tick.
func (r *rig) run(d time.Duration, each func()) (last *loop.Tick) {
	for range d / r.session.Period() {
		if each != nil {
			each()
		}
		last = r.session.Loop.Tick()
	}
	return last
}

const moment = 40 * time.Millisecond

// peer joins another participant, and lets discovery finish.
func (r *rig) peer(setUp func(*dds.Participant)) *dds.Participant {
	p := dds.New(dds.Config{Domain: r.domain})
	setUp(p)
	if err := p.Join(r.network); err != nil {
		r.t.Fatal(err)
	}
	r.run(3*moment, nil)
	return p
}

// publisher is a peer with one writer.
type publisher struct {
	*dds.Participant
	*dds.Writer
	buffer []byte
}

func (r *rig) publisher(topic dds.Topic) *publisher {
	p := &publisher{buffer: make([]byte, 256)}
	p.Participant = r.peer(func(peer *dds.Participant) { p.Writer = peer.NewWriter(topic) })
	return p
}

func (p *publisher) say(word string) {
	e := cdr.Encode(p.buffer)
	e.String(word)
	_ = p.Write(e.Data()) // it has joined, and a network in memory has no errors
}

func (p *publisher) steer(stamped bool, vx, vy, yaw float64) {
	e := cdr.Encode(p.buffer)
	if stamped {
		header{frame: "base"}.encode(&e)
	}
	encodeDoubles(&e, vx, vy, 7, 7, 7, yaw)
	_ = p.Write(e.Data())
}

func (p *publisher) supply(offset uint32, values ...float32) {
	e := cdr.Encode(p.buffer)
	e.Count(0)
	e.Uint32(offset)
	e.Count(len(values))
	for _, v := range values {
		e.Float32(v)
	}
	_ = p.Write(e.Data())
}

// heard keeps the latest sample of a topic.
type heard struct {
	payload []byte
	count   int
}

func (r *rig) subscriber(topic dds.Topic) *heard {
	h := &heard{payload: make([]byte, 0, dds.DefaultSampleSize)}
	r.peer(func(p *dds.Participant) {
		p.NewReader(topic, func(s dds.Sample) { h.payload, h.count = append(h.payload[:0], s.Payload...), h.count+1 })
	})
	return h
}

// body reads the latest sample's header, and returns what follows.
func (h *heard) body() (frame string, d *cdr.Decoder) {
	d = new(cdr.Decode(bytes.Clone(h.payload)))
	d.Bytes(8)
	return string(d.Text()), d
}

func (r *rig) walk() {
	_ = r.session.Desk.Request(control.RequestStand)
	r.run(4*time.Second, nil)
	_ = r.session.Desk.Request(control.RequestWalk)
	r.run(moment, nil)
}

func (r *rig) expectMode(want control.Mode) {
	r.t.Helper()
	if status := r.session.Status(); status.Mode != want {
		r.t.Fatalf("the mode is %v, want %v; fault %v", status.Mode, want, status.Fault.Code)
	}
}

// expectWarnings checks that the terminal got just these since the last call.
func (r *rig) expectWarnings(phrases ...string) {
	r.t.Helper()
	if !slices.EqualFunc(r.warnings, phrases, strings.Contains) {
		r.t.Errorf("warned of %q, want %q", r.warnings, phrases)
	}
	r.warnings = nil
}
