package importer

import (
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

func published(t *testing.T, name string, o Options) *Result {
	t.Helper()
	o.Sources, o.Dir = []string{testenv.Shared(t, "policies", name)}, filepath.Join(t.TempDir(), name)
	r, err := Import(o)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func go2(t *testing.T) *config.Robot {
	t.Helper()
	robot, err := config.LoadRobot("go2")
	if err != nil {
		t.Fatal(err)
	}
	return robot
}

// A preset must say what its framework's config says, apart from what that run changed.
func TestPresetsAgreeWithConfigs(t *testing.T) {
	policies := map[string]string{
		"unitree-rl-lab": "go2-isaaclab", "robot-lab": "go2-robotlab", "himloco": "go2-himloco",
	}
	for preset, name := range policies {
		stock := published(t, name, Options{Preset: preset}).Policy
		run := published(t, name, Options{Robot: go2(t)}).Policy
		same(t, preset+"'s joints", stock.Spec().Joints, run.Spec().Joints)
		same(t, preset+"'s pose", stock.Spec().DefaultPose, run.Spec().DefaultPose)
		observe := func(p *policy.Policy) []float32 {
			r, pipe := p.NewReadings(), p.NewPipeline()
			r.Gyro, r.Velocity[4], r.Position[7], r.Commands = [3]float32{1, 2, 3}, 4, 0, []float32{0.5, 0.4, 0.3}
			for range 3 {
				pipe.Observe(r)
				pipe.Infer()
				pipe.Commit(1)
			}
			return pipe.Observation()
		}
		same(t, preset, observe(stock), observe(run))
	}
}

func TestOnlyPlaygroundClampsItsTargets(t *testing.T) {
	for name, c := range map[string]struct {
		Options
		unclamped bool
	}{
		"go1-playground": {Options{Preset: "playground-go1"}, false},
		"go2-isaaclab":   {Options{Preset: "unitree-rl-lab"}, true},
		"go2-robotlab":   {Options{}, true},
		"anymalc-mjlab":  {Options{RateHz: 50}, true},
	} {
		same(t, name, published(t, name, c.Options).Policy.Spec().Action.TorqueBeyondRange, c.unclamped)
	}
}

func TestMjlabPolicies(t *testing.T) {
	s := published(t, "anymalc-mjlab", Options{RateHz: 50}).Policy.Spec()
	same(t, "ANYmal",
		[]any{s.Joints[6], s.DefaultPose[6:9], s.Kp[0], s.Action.Scale[0], s.Observations[0].Terms[6].Kind},
		[]any{"LH_HAA", f32{0, -0.4, 0.8}, 19.739, 1.013, policy.CommandTerm})

	// Its metadata names the joints, and must agree with the hardware indexes.
	r := published(t, "go2-mjlab", Options{Robot: go2(t)})
	same(t, "Go2", r.Policy.Spec(), published(t, "go2-mjlab", Options{}).Policy.Spec())
	same(t, "Go2's warnings", len(r.Warnings), 1)
	same(t, "standing phase", r.Policy.Spec().Observations[0].Terms[3].ZeroBelow, float32(0.1))
	same(t, "phase", r.Layout[3], Span{Observation: "obs", Term: policy.Phase, Start: 9, End: 11})

	joints := make([]string, 29)
	for i := range joints {
		joints[i] = "j" + strconv.Itoa(i)
	}
	r = published(t, "g1-dynamo-extdata", Options{Joints: joints})
	same(t, "G1", []any{names(contents(t, r.Dir)), r.Warnings},
		[][]string{{"./", "golden.npz", "policy.onnx", "policy.onnx.data", "policy.yaml"}, {}})
}

// The log has observations and targets alone. Each row's readings are recovered with the
// training values, so the import must put every one, and the action fed back, in its place.
func TestSpotReproducesItsLog(t *testing.T) {
	r := published(t, "spot-reallog", Options{})
	r.warned(t, "FixedJointPositionAction")
	file, err := os.Open(testenv.Shared(t, "traces", "spot-reallog.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	s, pipe, in := r.Policy.Spec(), r.Policy.NewPipeline(), r.Policy.NewReadings()
	for tick, row := range rows[1:200] {
		cell := func(column string) float32 {
			v, _ := strconv.ParseFloat(row[slices.Index(rows[0], column)], 32)
			return float32(v)
		}
		obs := make(f32, 62)
		for i := range obs {
			obs[i] = cell(fmt.Sprint("obs_", i))
		}
		in.LinearVelocity, in.Gyro, in.Commands = [3]float32(obs[0:3]), [3]float32(obs[3:6]), obs[9:12]
		for j := range s.Joints {
			in.Position[j], in.Velocity[j] = obs[12+j]+s.DefaultPose[j], obs[31+j]/0.25
		}
		pipe.Observe(in)
		copy(pipe.Observation()[6:9], obs[6:9])
		pipe.Infer()
		pipe.Commit(1)
		for j, name := range s.ActionJoints() {
			if want := cell("target_" + name); math.Abs(float64(pipe.Targets()[j]-want)) > 1e-4 {
				t.Fatalf("tick %d: the target of %s is %g, want %g", tick, name, pipe.Targets()[j], want)
			}
		}
	}
}
