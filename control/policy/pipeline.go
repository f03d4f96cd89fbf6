package policy

import (
	"math"
	"time"

	"github.com/trotrt/trot/control/internal/snapshot"
	"github.com/trotrt/trot/model"
)

// Readings are what the terms read on one tick.
type Readings struct {
	Position, Velocity []float32  // in the order of Spec.Joints
	Quaternion         [4]float32 // w, x, y, z; unit length
	Gyro               [3]float32
	Acceleration       [3]float32
	LinearVelocity     [3]float32
	Commands           []float32   // in the order of Spec.Commands, unscaled
	FootForce          []float32   // in the order of Policy.Feet
	External           [][]float32 // in the order of Policy.Externals
}

// NewReadings returns those of a robot that stands level and still in the
// default pose, with every command at its default and every external value 0. A height scan sees a floor.
func (p *Policy) NewReadings() *Readings {
	r := &Readings{
		Position:     append([]float32(nil), p.spec.DefaultPose...),
		Velocity:     make([]float32, len(p.spec.Joints)),
		Quaternion:   [4]float32{1, 0, 0, 0},
		Acceleration: [3]float32{0, 0, 9.81},
	}
	for _, c := range p.spec.Commands {
		r.Commands = append(r.Commands, c.Default)
	}
	for range p.feet {
		r.FootForce = append(r.FootForce, math.MaxFloat32)
	}
	for i, e := range p.externals {
		r.External = append(r.External, standingValues(p.suppliedTo[i], e.Size))
	}
	return r
}

// Pipeline runs a Policy from one goroutine, and never allocates. A tick is
// Observe, Infer, then Commit; a tick that is not committed leaves no trace in
// the last action, the history or the recurrent state.
type Pipeline struct {
	policy   *Policy
	period   time.Duration
	sessions []*model.Session
	slow     []*SlowNetwork // nil for each network that runs within the tick

	// These are of this tick alone.
	now              Readings
	observation, raw []float32
	nextClocks       []gaitClock

	// These last from tick to tick.
	ticks, commits  int64       // since the reset; ticks counts the skipped ones too
	rings           [][]float32 // each observation's frames
	past            []float32   // actions as fed back, newest first
	smooth, targets []float32
	clocks          []gaitClock
}

// NewPipeline returns a pipeline that has been reset.
func (p *Policy) NewPipeline() *Pipeline {
	actions := len(p.action.joints)
	pipe := &Pipeline{
		policy:      p,
		period:      p.Period(),
		observation: make([]float32, p.width),
		raw:         make([]float32, actions),
		past:        make([]float32, p.delays*actions),
		smooth:      make([]float32, actions),
		targets:     make([]float32, len(p.spec.Joints)),
		clocks:      make([]gaitClock, p.clocks),
		nextClocks:  make([]gaitClock, p.clocks),
	}
	for _, g := range p.groups {
		pipe.rings = append(pipe.rings, make([]float32, g.depth*g.frame))
	}
	pipe.slow = make([]*SlowNetwork, len(p.networks))
	for i, n := range p.networks {
		pipe.sessions = append(pipe.sessions, n.model.NewSession())
		if p.spec.Networks[i].Slow() {
			pipe.slow[i] = pipe.newSlowNetwork(i)
		}
	}
	pipe.now.Position = p.spec.DefaultPose // for a Commit before the first Observe
	pipe.Reset()
	return pipe
}

// Reset forgets the history, the past actions, the clocks, the filter, the recurrent state
// and the slow networks' runs.
func (p *Pipeline) Reset() {
	p.ticks, p.commits = 0, 0
	for _, ring := range p.rings {
		clear(ring)
	}
	clear(p.past)
	clear(p.clocks)
	p.resetTargets()
	for i, n := range p.policy.networks {
		for _, c := range n.carries {
			clear(p.sessions[i].Input(c.input))
		}
		if p.slow[i] != nil {
			p.slow[i].reset()
		}
	}
}

// Skip lets ticks pass that are not committed, so that the gait keeps time.
func (p *Pipeline) Skip(ticks int) { p.ticks += int64(ticks) }

// Observation is all observations, end to end. Writing to it changes what Infer reads, but not the history.
func (p *Pipeline) Observation() []float32 { return p.observation }

// Action is the raw output, in the order of Spec.ActionJoints. Writing to it changes what Commit reads.
func (p *Pipeline) Action() []float32 { return p.raw }

// Targets are those of the last Commit, in the order of Spec.Joints.
// Each is an angle, a speed or a torque, as Spec.Controls says.
func (p *Pipeline) Targets() []float32 { return p.targets }

// AppendState appends all that Reset forgets.
func (p *Pipeline) AppendState(b []byte) []byte {
	c := snapshot.Codec{Bytes: b}
	p.visit(&c)
	return c.Bytes
}

// RestoreState takes what AppendState gave for the same policy.
func (p *Pipeline) RestoreState(b []byte) error {
	c := snapshot.Codec{Bytes: b, Restoring: true}
	p.visit(&c)
	return c.Err()
}

func (p *Pipeline) visit(c *snapshot.Codec) {
	snapshot.Int(c, &p.ticks)
	snapshot.Below(c, &p.commits, math.MaxInt64/2)
	c.Floats(p.rings...)
	c.Floats(p.past, p.smooth, p.targets)
	for i := range p.clocks {
		bits := math.Float64bits(p.clocks[i].cycle)
		snapshot.Int(c, &bits)
		snapshot.Int(c, &p.clocks[i].ticks)
		p.clocks[i].cycle = math.Float64frombits(bits)
	}
	for i, n := range p.policy.networks {
		for _, carry := range n.carries {
			c.Floats(p.sessions[i].Input(carry.input))
		}
		if p.slow[i] != nil {
			p.slow[i].visit(c)
		}
	}
}
