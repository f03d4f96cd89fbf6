package guess

import (
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/model"
)

var scrambles = flag.Int("scrambles", 0, "how many odd layouts of each reference policy to search for")

// rewired is a network as it would be, had it been trained with its inputs and outputs in other places.
type rewired struct {
	*policy.Pipeline
	inputs, outputs     []int // the network's own, for each of these
	observation, action []float32
}

func (r *rewired) Observation() []float32 { return r.observation }
func (r *rewired) Action() []float32      { return r.action }

func (r *rewired) Infer() {
	for i, own := range r.inputs {
		r.Pipeline.Observation()[own] = r.observation[i]
	}
	r.Pipeline.Infer()
	for i, own := range r.outputs {
		r.action[i] = r.Pipeline.Action()[own]
	}
}

// rewire makes p take the layout and joint order of another spec, by the names of what each input holds.
func rewire(p *policy.Policy, other policy.Spec) func() network {
	type value struct {
		kind    policy.Kind
		element string
		age     int
	}
	values := func(p *policy.Policy) (all []value) {
		s := p.Spec()
		for _, slot := range p.Layout() {
			t := &s.Observations[0].Terms[slot.Term]
			for _, element := range s.Elements(t) {
				all = append(all, value{t.Kind, element, slot.Age})
			}
		}
		return all
	}
	files, _ := p.Files()
	var inputs, outputs []int
	own := values(p)
	for _, v := range values(must.Get(policy.New(other, files))) {
		inputs = append(inputs, slices.Index(own, v))
	}
	for _, name := range other.Joints {
		outputs = append(outputs, slices.Index(p.Spec().Joints, name))
	}
	return func() network {
		return &rewired{p.NewPipeline(), inputs, outputs, make([]float32, len(inputs)), make([]float32, len(outputs))}
	}
}

func kinds(s *policy.Spec) (all []policy.Kind) {
	for _, t := range s.Observations[0].Terms {
		all = append(all, t.Kind)
	}
	return all
}

func finds(t *testing.T, r *Result, want *policy.Spec) {
	t.Helper()
	got, history := &r.Spec, r.Spec.Observations[0].History
	wanted := want.Observations[0].History
	if !slices.Equal(kinds(got), kinds(want)) || history.ByTerm != wanted.ByTerm ||
		history.NewestFirst != wanted.NewestFirst || max(1, history.Frames) != max(1, wanted.Frames) {
		t.Errorf("terms %v with %+v, want %v with %+v", kinds(got), history, kinds(want), wanted)
	}
	if !slices.Equal(got.Joints, want.Joints) {
		t.Errorf("joints %v, want %v", got.Joints, want.Joints)
	}
	t.Logf("%d walks, confidence %s: %s", r.Walks, r.Confidence, r.Message)
}

// scrambled has the terms in any order, and the legs in any order and either arrangement.
func scrambled(p *policy.Policy, b *body, random *rand.Rand) policy.Spec {
	s := p.Spec()
	o := s.Observations[0]
	o.Terms = slices.Clone(o.Terms)
	random.Shuffle(len(o.Terms), func(i, j int) { o.Terms[i], o.Terms[j] = o.Terms[j], o.Terms[i] })
	if o.History.Frames > 1 {
		o.History.ByTerm, o.History.NewestFirst = random.IntN(2) == 0, random.IntN(2) == 0
	}
	s.Observations = []policy.Observation{o}
	s.Joints = b.names(b.arrange(arrangement(random.IntN(3)), [legCount]int(random.Perm(legCount))))
	return s
}

// No framework has these layouts, so habit is no help: the network's response and the walks must find them.
func TestScrambledReferencePolicies(t *testing.T) {
	if *scrambles == 0 {
		t.Skip("long; `make guesses` runs it")
	}
	robot := must.Get(config.LoadRobot("go2"))
	b := must.Get(newBody(&robot.Description))
	gym, sdk := [legCount]int{0, 1, 2, 3}, [legCount]int{1, 0, 3, 2}
	usual := []policy.Kind{policy.AngularVelocity, policy.Gravity, policy.CommandTerm}
	him := []policy.Kind{policy.CommandTerm, policy.AngularVelocity, policy.Gravity}
	for i, c := range []struct {
		folder, name string
		first        []policy.Kind
		joints       []int
		history      policy.History
	}{
		{"policies", "go2-isaaclab", usual, b.arrange(partByPart, gym), policy.History{}},
		{"policies", "go2-robotlab", usual, b.arrange(legByLeg, sdk), policy.History{}},
		{"policies", "go2-himloco", him, b.arrange(legByLeg, gym), policy.History{Frames: 6, NewestFirst: true}},
		{"published", "go2-ros2control", him, b.arrange(legByLeg, gym), policy.History{}},
	} {
		terms := append(slices.Clone(c.first), policy.JointPosition, policy.JointVelocity, policy.LastAction)
		p := plainPolicy(testenv.Shared(t, c.folder, c.name), b.names(c.joints), c.history, terms...)
		for seed := range *scrambles {
			want := scrambled(p, b, rand.New(rand.NewPCG(uint64(i), uint64(seed))))
			t.Run(c.name, func(t *testing.T) {
				r, err := searchNetwork(Options{Robot: &robot.Description}, rewire(p, want))
				if err != nil {
					t.Fatalf("%v in %v: %v", kinds(&want), want.Joints, err)
				}
				finds(t, r, &want)
			})
		}
	}
}

// plainPolicy has only what rewire and a search read of it.
func plainPolicy(folder string, joints []string, history policy.History, terms ...policy.Kind) *policy.Policy {
	ones := slices.Repeat([]float32{1}, len(joints))
	m := must.Get(model.Load(filepath.Join(folder, "policy.onnx")))
	s := policy.Spec{
		RateHz: 50, Joints: joints, DefaultPose: ones, Kp: ones, Kd: ones, Commands: policy.VelocityCommands(),
		Observations: []policy.Observation{{Name: "obs", History: history}},
		Networks: []policy.Network{
			{Name: "actor", File: "policy.onnx", Inputs: map[string][]policy.Source{m.Inputs()[0].Name: {"obs"}}},
		},
		Action: policy.Action{From: policy.Source("actor." + m.Outputs()[0].Name), Scale: ones},
	}
	for _, kind := range terms {
		s.Observations[0].Terms = append(s.Observations[0].Terms, policy.Term{Kind: kind})
	}
	return must.Get(policy.New(s, os.DirFS(folder)))
}

func TestARunHasTheLastWord(t *testing.T) {
	sp := spaceOf("go2", Options{}, flat(45, 12))
	s := newSearch(t.Context(), sp, func() network { return nil }, nil)
	var best, twin, softer, otherOrder candidate
	best[kp], twin[kp], softer[kp], otherOrder[kp] = 5, 5, 4, 3
	twin[splay], otherOrder[orderSetting] = 1, 1
	s.finalists = []candidate{best, twin, otherOrder, softer}
	for i, c := range s.finalists {
		s.walked[long][c] = outcome{following: 0.9, score: 0.9 - 0.2*float64(i)}
	}
	tries := 0
	got, found := s.confirmed(best, func(spec policy.Spec) bool {
		tries++
		return spec.Kp[0] != sp.spec(best).Kp[0]
	})
	if !found || got != softer || tries != 2 {
		t.Errorf("got %v and %v after %d runs, want %v after 2", got, found, tries, softer)
	}
	if _, found := s.confirmed(best, func(policy.Spec) bool { return false }); found {
		t.Error("a candidate was found, though none passed")
	}
}

func TestAnUntrainedNetworkDoesNotWalk(t *testing.T) {
	all := rounds
	defer func() { rounds = all }()
	rounds = []round{{40, 1, 1}} // `make guesses` has the whole search
	robot := must.Get(config.LoadRobot("go2"))
	folder := t.TempDir()
	onnx := onnxtest.Dense(45, 32, 12).Bytes()
	if err := os.WriteFile(filepath.Join(folder, "policy.onnx"), onnx, 0o600); err != nil {
		t.Fatal(err)
	}
	p := plainPolicy(folder, robot.JointNames(), policy.History{}, policy.AngularVelocity, policy.Gravity,
		policy.CommandTerm, policy.JointPosition, policy.JointVelocity, policy.LastAction)
	if r, err := Search(Options{Robot: &robot.Description, Network: p}); !errors.Is(err, ErrNothingWalks) {
		t.Errorf("found %+v, with the error %v", r, err)
	}
}

func TestAWorkersPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("the batch ended as if nothing had happened")
		}
	}()
	// With no space to search, the walk panics.
	s := &search{ctx: t.Context(), nets: make([]network, 1)}
	s.walkBatch(make([]candidate, 1), long)
}
