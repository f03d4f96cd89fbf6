package policy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/onnxtest"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
	"github.com/trotrt/trot/internal/yamlfile"
	"github.com/trotrt/trot/model"
)

// byHand runs a folder's models directly, as a deployment script would.
type byHand struct {
	t    *testing.T
	dir  string
	kept map[string][]float32
}

// run returns the outputs by name. An input given as nil is zeros.
func (h *byHand) run(file string, inputs ...[]float32) map[string][]float32 {
	m, err := model.Load(filepath.Join(h.dir, file))
	if err != nil {
		h.t.Fatal(err)
	}
	s, outputs := m.NewSession(), map[string][]float32{}
	for i, in := range inputs {
		copy(s.Input(i), in)
	}
	s.Run()
	for i, port := range m.Outputs() {
		outputs[port.Name] = s.Output(i)
	}
	return outputs
}

// stack keeps the last frames, oldest first.
func (h *byHand) stack(frame []float32, frames int) []float32 {
	all := slices.Concat(make([]float32, frames*len(frame)), h.kept["stack"], frame)
	h.kept["stack"] = all[len(all)-frames*len(frame):]
	return h.kept["stack"]
}

func supplied(name string, size int) string {
	return fmt.Sprintf("terms: [{term: external, name: %s, size: %d}]", name, size)
}

func TestPublishedShapesWireUp(t *testing.T) {
	for _, c := range []struct {
		dir    string
		joints int
		yaml   string
		want   func(h *byHand, r *policy.Readings) []float32
	}{
		{"policies/b2w-lstm", 16, `observations: {obs: {` + supplied("x", 60) + `}}
networks: [{name: n, file: policy.onnx, inputs: {obs: obs}, state: {h_in: h_out, c_in: c_out}}]
action: {from: n.actions, scale: 1}`, func(h *byHand, r *policy.Readings) []float32 {
			h.kept = h.run("policy.onnx", r.External[0], h.kept["h_out"], h.kept["c_out"])
			return h.kept["actions"]
		}},
		{"models/gru-time-axis", 9, `observations: {obs: {` + supplied("x", 10) + `}}
networks: [{name: n, file: policy.onnx, inputs: {obs: obs}, state: {h_in: h_out}}]
action: {from: n.probs, scale: 1}`, func(h *byHand, r *policy.Readings) []float32 {
			h.kept = h.run("policy.onnx", r.External[0], h.kept["h_out"])
			return h.kept["probs"]
		}},
		{"policies/tron1-two-files", 6, `observations:
  past: {` + supplied("x", 30) + `, history: {frames: 10}}
  command: {terms: [{term: command}]}
networks:
  - {name: encoder, file: encoder.onnx, inputs: {mlp_input: past}}
  - {name: actor, file: policy.onnx, inputs: {mlp_input: [encoder.mlp_output, "past[270:]", command]}}
action: {from: actor.mlp_output, scale: 1}`, func(h *byHand, r *policy.Readings) []float32 {
			latent := h.run("encoder.onnx", h.stack(r.External[0], 10))["mlp_output"]
			return h.run("policy.onnx", slices.Concat(latent, r.External[0], r.Commands))["mlp_output"]
		}},
		{"models/context-encoder", 12, `observations:
  context: {` + supplied("y", 58) + `, history: {frames: 16}}
  obs: {` + supplied("x", 45) + `}
networks: [{name: n, file: policy.onnx, inputs: {obs: obs, context: context}}]
action: {from: n.actions, scale: 1}`, func(h *byHand, r *policy.Readings) []float32 {
			return h.run("policy.onnx", r.External[1], h.stack(r.External[0], 16))["actions"]
		}},
		{"models/gaussian-head", 12, `observations: {obs: {` + supplied("x", 45) + `}}
networks: [{name: n, file: policy.onnx, inputs: {obs: obs}}]
action: {from: n.mu, scale: 1}`, func(h *byHand, r *policy.Readings) []float32 {
			return h.run("policy.onnx", r.External[0])["mu"]
		}},
		{"policies/spot-multi-input", 19, `observations:
  v: {terms: [{term: linear_velocity}]}
  w: {terms: [{term: angular_velocity}]}
  g: {terms: [{term: gravity}]}
  c: {terms: [{term: command}]}
  q: {terms: [{term: joint_position, absolute: true}]}
  dq: {terms: [{term: joint_velocity}]}
  a: {terms: [{term: last_action}]}
networks:
  - name: n
    file: policy.onnx
    inputs: {base_linear_velocity: v, base_angular_velocity: w, projected_gravity: g, velocity_commands: c,
             joint_positions: q, joint_velocities: dq, last_actions: a}
action: {from: n.actions_output, joints: [j0, j1, j2, j3, j4, j5, j6, j7, j8, j9, j10, j11], scale: 1, offset: 0}`,
			func(h *byHand, r *policy.Readings) []float32 {
				h.kept = h.run("policy.onnx", r.LinearVelocity[:], r.Gyro[:], []float32{0, 0, -1}, r.Commands,
					r.Position, r.Velocity, h.kept["actions_output"])
				return h.kept["actions_output"]
			}},
	} {
		t.Run(c.dir, func(t *testing.T) {
			h := &byHand{t, testenv.Shared(t, c.dir), map[string][]float32{}}
			var joints []string
			for i := range c.joints {
				joints = append(joints, fmt.Sprint("j", i))
			}
			text := "format: 1\nrate_hz: 50\ndefault_pose: 0.1\ngains: {kp: 1, kd: 1}\n" +
				"joints: [" + strings.Join(joints, ", ") + "]\n" + c.yaml
			root, err := yamlfile.Parse("policy.yaml", []byte(text))
			if err != nil {
				t.Fatal(err)
			}
			p, err := config.BuildPolicy(root, c.dir, os.DirFS(h.dir))
			if err != nil {
				t.Fatal(err)
			}
			pipe, r, seed := p.NewPipeline(), p.NewReadings(), uint64(0)
			for range 4 {
				readings := [][]float32{r.Position, r.Velocity, r.Commands, r.Gyro[:], r.LinearVelocity[:]}
				for _, values := range append(readings, r.External...) {
					seed++
					copy(values, onnxtest.Random(seed, len(values), 1))
				}
				tick(pipe, r)
				near(t, "action", pipe.Action(), c.want(h, r)...)
			}
		})
	}
}

func TestOutlierNamesTheTerm(t *testing.T) {
	g := onnxtest.New()
	centred := g.Op("Sub", g.Input("x", 1, 6), g.Floats([]float32{9, 0, 0, -1, 0, 0}, 6))
	g.Output("y", g.Layers(g.Op("Div", centred, g.Floats([]float32{0.01, 0.1, 0.1, 0.05, 0.25, 0.25}, 6)), 6, 2))
	root, err := yamlfile.Parse("policy.yaml", []byte(head+`
observations: {obs: {terms: [{term: command, commands: [vx]}, {term: gravity}, {term: joint_position}]}}
networks: [{name: n, file: n.onnx, inputs: {x: obs}}]
action: {from: n.y, scale: 1}`))
	if err != nil {
		t.Fatal(err)
	}
	p, err := config.BuildPolicy(root, "test", g.FS("n.onnx"))
	if err != nil {
		t.Fatal(err)
	}
	pipe, r := p.NewPipeline(), p.NewReadings()
	r.Position[1] = 1
	pipe.Observe(r)
	if name, score := pipe.Outlier(); name != "joint_position b" || score != 8 {
		t.Errorf("got %q at %g", name, score)
	}
}
