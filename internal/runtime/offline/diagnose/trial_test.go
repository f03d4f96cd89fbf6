package diagnose

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/hal/sim/flaw"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
	"github.com/trotrt/trot/internal/hal/sim/terrain"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/runtime/importer"
	"github.com/trotrt/trot/internal/runtime/record"
	"github.com/trotrt/trot/internal/runtime/session"
	"github.com/trotrt/trot/internal/testenv"
)

// healthy stands for the kind of a run with no flaw.
const healthy Kind = "healthy"

// walker is a policy on its robot.
type walker struct {
	name   string
	policy *policy.Policy
	robot  *config.Robot
	scene  string // for MuJoCo, or ""
}

var walkers = map[string]*walker{}

// loadWalker takes the demo, or a public policy whose name begins with its robot's.
func loadWalker(t testing.TB, name string) *walker {
	t.Helper()
	if w := walkers[name]; w != nil {
		return w
	}
	w := &walker{name: name}
	if name == config.Demo {
		w.policy, w.robot = must.Get(config.DemoPolicy()), must.Get(config.LoadRobot(name))
		return w
	}
	source := filepath.Join(testenv.Shared(t, "policies"), name)
	o := importer.Options{Sources: []string{source}, Dir: filepath.Join(t.TempDir(), name)}
	robot := name[:3]
	switch name {
	case "anymalc-mjlab":
		robot, o.RateHz = testenv.Shared(t, "robots", "anymalc", "anymalc.urdf"), 50
		w.scene = testenv.Shared(t, "robots", "anymalc", "scene.xml")
	case "go1-torque", "go2w-robotlab":
		robot, _, _ = strings.Cut(name, "-")
		o.Sources = []string{testenv.Shared(t, "published", name)}
	case "go1-playground":
		o.Sources, o.Preset = []string{filepath.Join(o.Sources[0], "policy.onnx")}, "playground-go1"
		fallthrough
	default:
		w.scene = testenv.Shared(t, "robots", robot, "scene.xml")
	}
	w.robot = must.Get(config.LoadRobot(robot))
	o.Robot = w.robot
	must.Get(importer.Import(o))
	w.policy = must.Get(config.LoadPolicy(o.Dir))
	walkers[name] = w
	return w
}

// trial is a simulated walk with one flaw at most, beside the small ones that every robot has.
type trial struct {
	*walker
	seed     uint64
	onMuJoCo bool
	torque   bool // it is reported
	command  [3]float32
	duration time.Duration
	terrain  string
	// build, unless nil, changes the simulated robot, and not its description in the log.
	build func(*hal.Description)

	kind         Kind
	joint, other int
	size         float64
	mounting     geom.Vec
}

func (tr *trial) String() string {
	text := fmt.Sprintf("%d-%s-%s-j%d-%.3g", tr.seed, tr.name, tr.kind, tr.joint, tr.size)
	if tr.onMuJoCo {
		text += "-mujoco"
	}
	if !tr.torque {
		text += "-notorque"
	}
	return text + tr.terrain
}

// drawTrial picks a command, and a joint and a size for the flaw. Sizes start at about one and a half times the least
// that counts as a cause.
func drawTrial(t testing.TB, w *walker, kind Kind, seed uint64, onMuJoCo bool) *trial {
	if onMuJoCo {
		testenv.Tool(t, mujoco.Program)
	}
	r := rand.New(rand.NewPCG(seed, 16))
	between := func(lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }
	either := func() float64 { return float64(2*r.IntN(2) - 1) }
	commands := [][3]float32{{0.5, 0, 0}, {0.8, 0, 0}, {0.5, 0, 0.5}, {0.4, 0, -0.6}, {0.3, 0.3, 0}, {-0.4, 0, 0}}
	tr := &trial{
		walker: w, seed: seed, onMuJoCo: onMuJoCo, torque: r.IntN(3) > 0, command: commands[r.IntN(len(commands))],
		duration: time.Duration(between(4, 6) * float64(time.Second)), kind: kind, joint: everyJoint, other: everyJoint,
	}
	m := newModel(&w.robot.Description)
	leg := r.IntN(len(m.feet))
	const hip, thigh, knee = 0, 1, 2
	oneOf := func(places ...int) int { return m.feet[leg].joints[places[r.IntN(len(places))]] }
	switch kind {
	case CommandDelay:
		tr.size = between(0.018, 0.08)
	case IMUDelay:
		tr.size = between(0.025, 0.1)
	case Gain:
		tr.size = []float64{between(0.35, 0.65), between(1.6, 6)}[r.IntN(2)]
		if r.IntN(3) == 0 {
			tr.joint, tr.size = oneOf(thigh, knee), between(0.25, 0.55)
		}
	case WeakMotor: // a knee needs about 0.13 of model.torque to trot, and the other joints far less
		tr.joint, tr.size = oneOf(knee), between(0.045, 0.09)*m.torque
	case JointSign: // a reversed knee drives into its stop before the robot stands
		tr.joint = oneOf(hip, thigh)
	case JointOffset:
		tr.joint, tr.size = oneOf(hip, thigh, knee), either()*between(0.18, 0.45)
		// A joint that reads past its limit at rest is named by the refusal to stand up.
		j := w.robot.Joints[tr.joint]
		if at := j.Rest + float32(tr.size); at < j.Min || at > j.Max {
			tr.size = -tr.size
		}
	case JointsSwapped:
		place := r.IntN(3)
		tr.joint, tr.other = oneOf(place), m.feet[(leg+1+r.IntN(3))%4].joints[place]
	case IMUMounting:
		tilt := either() * between(0.15, 0.35)
		tr.mounting = []geom.Vec{{X: tilt}, {Y: tilt}, {Z: either() * math.Pi / 2}, {Z: math.Pi}}[r.IntN(4)]
		tr.size = tr.mounting.Norm()
	case GyroScale:
		tr.size = []float64{between(0.2, 0.6), between(1.6, 5), 180 / math.Pi, math.Pi / 180}[r.IntN(4)]
	case JointFriction:
		tr.joint, tr.size = oneOf(thigh, knee), between(0.03, 0.07)*m.torque
		if r.IntN(3) == 0 {
			tr.joint, tr.size = everyJoint, between(0.024, 0.04)*m.torque
		}
	case Payload:
		tr.size = between(0.2, 0.8) * m.mass
	case Slippery:
		tr.size = between(0.04, 0.15)
	}
	return tr
}

// flaws are the trial's own, and the small ones.
func (tr *trial) flaws() flaw.Set {
	r := rand.New(rand.NewPCG(tr.seed, 17))
	between := func(lo, hi float64) float64 { return lo + (hi-lo)*r.Float64() }
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
	m, names := newModel(&tr.robot.Description), tr.robot.JointNames()
	f := flaw.Set{
		CommandDelay: seconds(between(0.001, 0.004)), IMUDelay: seconds(between(0, 0.003)), Noise: 1,
		Payload: between(0, 0.026) * m.mass, FloorFriction: between(0.6, 1),
		IMUMounting: [3]float64{between(-0.5, 0.5), between(-0.5, 0.5)},
		Gain:        flaw.PerJoint{}, JointOffset: flaw.PerJoint{}, JointFriction: flaw.PerJoint{},
		WeakMotor: flaw.PerJoint{}, JointSign: flaw.PerJoint{},
	}
	perJoint := map[Kind]flaw.PerJoint{
		Gain: f.Gain, JointOffset: f.JointOffset, JointFriction: f.JointFriction, WeakMotor: f.WeakMotor,
	}[tr.kind]
	for j, name := range names {
		f.Gain[name], f.JointOffset[name] = between(0.96, 1.04), between(-0.01, 0.01)
		f.JointFriction[name] = between(0, 0.0016) * m.torque
		if perJoint != nil && (tr.joint == j || tr.joint == everyJoint) {
			perJoint[name] = tr.size
		}
	}
	switch tr.kind {
	case CommandDelay:
		f.CommandDelay = seconds(tr.size)
	case IMUDelay:
		f.IMUDelay = seconds(tr.size)
	case JointSign:
		f.JointSign[names[tr.joint]] = -1
	case JointsSwapped:
		f.JointsSwapped = [][2]string{{names[tr.joint], names[tr.other]}}
	case IMUMounting:
		f.IMUMounting = tr.mounting.Scale(180 / math.Pi).Array()
	case GyroScale:
		f.GyroScale = tr.size
	case Payload:
		f.Payload, f.PayloadOffset = tr.size, [3]float64{between(-0.05, 0.05) * m.leg, 0, between(0, 0.15) * m.leg}
	case Slippery:
		f.FloorFriction = tr.size
	}
	return f
}

// record makes the walk, and its log.
func (tr *trial) record(t testing.TB, path string) {
	t.Helper()
	robot := *tr.robot
	robot.Flaws = tr.flaws()
	o := sim.Options{Seed: tr.seed}
	if tr.onMuJoCo {
		o.Scene = tr.scene
	}
	if tr.terrain != "" {
		o.Terrain = must.Get(terrain.Parse(tr.terrain))
	}
	recordRun(t, path, session.Plan{
		Robot: &robot, Policies: []*policy.Policy{tr.policy}, Duration: tr.duration, Command: tr.command,
		Connect: func(p *session.Plan) (session.Link, error) {
			if tr.build != nil {
				built, truth := *p, *p.Robot
				tr.build(&truth.Description)
				built.Robot, p = &truth, &built
			}
			link, err := session.Simulated(o)(p)
			if !tr.torque {
				link.Device = noTorque{link.Device}
			}
			return link, err
		},
	})
}

func recordRun(t testing.TB, path string, plan session.Plan) {
	t.Helper()
	plan.Auto = true
	s := must.Get(session.Open(plan))
	must.Get(s.Record(record.Options{Path: path, Reserve: 1}))
	if _, err := s.Run(); err != nil {
		t.Fatal(err)
	}
}

// noTorque is a device whose motors do not report it.
type noTorque struct{ hal.Robot }

func (d noTorque) Read(s *hal.State) error {
	err := d.Robot.Read(s)
	s.Has, s.Torque = s.Has&^hal.HasTorque, [hal.MaxJoints]float32{}
	return err
}

// log records the trial in a temporary file.
func (tr *trial) log(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.mcap")
	tr.record(t, path)
	return path
}

// tolerance is how far an estimate may be from the truth.
func (tr *trial) tolerance() float64 {
	return map[Kind]float64{
		CommandDelay: 0.012, IMUDelay: 0.015, Gain: 0.25 * tr.size, WeakMotor: 0.25 * tr.size, JointOffset: 0.08,
		IMUMounting: 0.09, GyroScale: 0.1 * tr.size, JointFriction: 0.35 * tr.size, Slippery: 0.06,
		Payload: 0.13 * newModel(&tr.robot.Description).mass,
	}[tr.kind]
}

// named is the kind of a result's first cause.
func named(r *Result) Kind {
	if len(r.Causes) == 0 {
		return healthy
	}
	return r.Causes[0].Kind
}

// answeredBy reports whether the first cause has the right kind, joint and size.
func (tr *trial) answeredBy(r *Result) bool {
	if named(r) != tr.kind || tr.kind == healthy {
		return named(r) == tr.kind
	}
	c := r.Causes[0]
	is := func(name *string, joint int) bool {
		if name == nil || joint == everyJoint {
			return name == nil && joint == everyJoint
		}
		return *name == tr.robot.Joints[joint].Name
	}
	joints := is(c.Joint, tr.joint) && is(c.OtherJoint, tr.other) ||
		tr.kind == JointsSwapped && is(c.Joint, tr.other) && is(c.OtherJoint, tr.joint)
	return joints && (c.Estimate == nil || math.Abs(*c.Estimate-tr.size) <= tr.tolerance())
}
