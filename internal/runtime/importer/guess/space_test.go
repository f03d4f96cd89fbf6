package guess

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/control/policy"
	"github.com/trotrt/trot/internal/must"
	"github.com/trotrt/trot/internal/runtime/config"
)

// linearNetwork has given slopes: each output follows its own last action, and is damped by its own speed.
type linearNetwork struct {
	in, out []float32
	// speeds and actions are where those terms start in the newest frame, and older the steps to the frame before.
	speeds, actions, older int
}

func (n *linearNetwork) Reset()                 {}
func (n *linearNetwork) Commit(float32)         {}
func (n *linearNetwork) Observation() []float32 { return n.in }
func (n *linearNetwork) Action() []float32      { return n.out }

func (n *linearNetwork) Infer() {
	for k := range n.out {
		n.out[k] = 0.3*n.in[n.actions+k] - n.in[n.speeds+k]
		n.out[k] += 0.1*n.in[n.actions+n.older+k] - 0.3*n.in[n.speeds+n.older+k]
		for i, v := range n.in {
			n.out[k] += v * float32((i*i+7*i*k+3*k*k)%11-5) / 200
		}
	}
}

func spaceOf(robot string, o Options, net network) *space {
	o.Robot = &must.Get(config.LoadRobot(robot)).Description
	return must.Get(newSpace(context.Background(), o, net))
}

func flat(inputs, outputs int) network {
	return &linearNetwork{in: make([]float32, inputs), out: make([]float32, outputs)}
}

func TestTheResponseShowsTheHistory(t *testing.T) {
	for want, net := range map[string]*linearNetwork{
		"3 frames by frame, newest first": {speeds: 21, actions: 33, older: 45},
		"3 frames by frame, oldest first": {speeds: 111, actions: 123, older: -45},
		"3 frames by term, oldest first":  {speeds: 87, actions: 123, older: -12},
	} {
		net.in, net.out = make([]float32, 135), make([]float32, 12)
		l := &spaceOf("go2", Options{}, net).layouts[0]
		if !strings.HasSuffix(l.String(), want) || l.places[action].start != net.actions {
			t.Errorf("the likeliest layout is %s, want %s", l, want)
		}
	}
}

// A candidate that does not load would end a search.
func TestEveryOptionMakesAPolicy(t *testing.T) {
	for _, c := range []struct {
		robot           string
		inputs, outputs int
		given           Given
	}{
		{"go2", 47, 12, Given{}}, {"lite3", 232, 12, Given{Kp: []float32{30}}},
		{"b2w", 53, 16, Given{Kd: []float32{4}, RateHz: 60}},
	} {
		sp := spaceOf(c.robot, Options{Given: c.given}, flat(c.inputs, c.outputs))
		for of := range settingCount {
			for i := range min(len(sp.options[of]), 30) {
				var one candidate
				one[of] = int16(i)
				if _, err := sp.policy(one); err != nil {
					t.Errorf("%s with %s: %v", c.robot, sp.words(one, of), err)
				}
			}
		}
	}
}

func TestLegsAreFoundByGeometry(t *testing.T) {
	for _, name := range config.RobotPresets() {
		b := must.Get(newBody(&must.Get(config.LoadRobot(name)).Description))
		for leg, joints := range b.legs {
			prefix := strings.Replace(b.names(joints)[0][:2], "H", "R", 1) // the Lite3 has hind legs
			if prefix != legNames[leg] {
				t.Errorf("%s: leg %s has %v", name, legNames[leg], b.names(joints))
			}
		}
		usual := func(p pose) bool { return p.words == "robot_lab's" }
		if !slices.ContainsFunc(b.poses(Hints{}), usual) {
			t.Errorf("%s cannot stand in robot_lab's pose", name)
		}
	}
}

const gymConfig = `class Cfg(LeggedRobotCfg):
    class init_state:
        default_joint_angles = { # = target angles [rad] when action = 0.0
            'FL_hip_joint': 0.05, 'RL_hip_joint': 0.05, 'FR_hip_joint': -0.05, 'RR_hip_joint': -0.05,
            'FL_thigh_joint': 0.7, 'RL_thigh_joint': .9, 'FR_thigh_joint': 0.7, 'RR_thigh_joint': .9,
            'FL_calf_joint': -1.4, 'RL_calf_joint': -1.4, 'FR_calf_joint': -1.4, 'RR_calf_joint': -1.4,
        }
    class control:
        # stiffness = {'joint': 99.}
        stiffness = {'joint': 28.}  # [N*m/rad]
        damping = {'joint': 0.7}
        action_scale = 0.27
        cmd_scale = np.array([2., 2., 0.3])
        control_dt = 0.01
`

func TestAConfigsNumbersAreTriedFirst(t *testing.T) {
	utf16 := []byte{0xff, 0xfe}
	for _, b := range []byte(gymConfig) {
		utf16 = append(utf16, b, 0)
	}
	joints := must.Get(config.LoadRobot("go2")).JointNames()
	for how, text := range map[string]string{
		"clean": gymConfig, "CR": strings.ReplaceAll(gymConfig, "\n", "\r"), "UTF-16": string(utf16),
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(gymConfig, "\n", "\r\n"),
	} {
		file := filepath.Join(t.TempDir(), "go2_config.py")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		var hints Hints
		hints.ReadFile(file, joints)
		sp := spaceOf("go2", Options{Hints: hints}, flat(45, 12))
		var c candidate
		for _, of := range []setting{kp, kd, actionScale, rate, poseSetting} {
			c[of] = int16(slices.Index(sp.costs(c, of), 0))
		}
		s := sp.spec(c)
		got := map[string]float32{
			"kp": s.Kp[0], "kd": s.Kd[0], "scale": s.Action.Scale[0], "rate": float32(s.RateHz),
			"thigh": s.DefaultPose[slices.Index(s.Joints, "RR_thigh_joint")],
			"yaw":   float32(sp.options[commandScale][len(sp.options[commandScale])-1].yaw),
		}
		want := map[string]float32{"kp": 28, "kd": 0.7, "scale": 0.27, "rate": 100, "thigh": 0.9, "yaw": 0.3}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", how, got, want)
		}
	}
}

func TestWhatIsGivenIsNoGuess(t *testing.T) {
	joints := must.Get(config.LoadRobot("go2w")).JointNames()
	given := Given{Joints: joints, Kp: []float32{33}, Kd: []float32{0.9}, RateHz: 40}
	sp := spaceOf("go2w", Options{Given: given}, flat(57, 16))
	s := sp.spec(candidate{})
	if !slices.Equal(s.Joints, joints) || s.Kp[2] != 33 || s.Kd[2] != 0.9 || s.RateHz != 40 ||
		s.Kp[15] != 0 || s.Action.Control[15] != policy.SpeedControl {
		t.Errorf("got %+v", s)
	}
	for _, of := range []setting{orderSetting, kp, kd, calfGains, rate} {
		if sp.open(candidate{}, of) {
			t.Errorf("%s is searched for", rows[of].key)
		}
	}
}

func FuzzHints(f *testing.F) {
	f.Add(gymConfig)
	f.Add(`{"kps": [20, 20], "default_angles": [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3], "step_dt": 0, "kd": 1e999}`)
	sp := spaceOf("go2", Options{}, flat(45, 12))
	f.Fuzz(func(t *testing.T, text string) {
		var hints Hints
		hints.read("config", text, sp.robot.JointNames())
		sp := *sp
		sp.poses, sp.orders = sp.body.poses(hints), must.Get(sp.body.orders(nil, hints))
		sp.fillOptions(hints)
		var c candidate
		for of := range settingCount {
			c[of] = int16(len(sp.options[of]) - 1)
		}
		if _, err := sp.policy(c); err != nil {
			t.Error(err)
		}
	})
}
