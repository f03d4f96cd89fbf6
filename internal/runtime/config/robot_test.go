package config

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/geom"
	"github.com/trotrt/trot/internal/testenv"
)

// robotFolder holds a robot.yaml, beside the Go2's body as dog.urdf.
func robotFolder(t testing.TB, text string) string {
	t.Helper()
	dir := t.TempDir()
	body, err := presetURDF(robotPresetDir + "/go2/go2.urdf.tmpl")
	for name, data := range map[string][]byte{"robot.yaml": []byte(text), "dog.urdf": body} {
		if err != nil || os.WriteFile(filepath.Join(dir, name), data, 0o600) != nil {
			t.Fatal("cannot write", name, err)
		}
	}
	return dir
}

func mustRobot(t *testing.T, name string) *Robot {
	t.Helper()
	r, err := LoadRobot(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRobotPresets(t *testing.T) {
	var unitree, lite3 []string
	for _, leg := range []string{"FR", "FL", "RR", "RL"} {
		unitree = append(unitree, leg+"_hip_joint", leg+"_thigh_joint", leg+"_calf_joint")
	}
	for _, leg := range []string{"FL", "FR", "HL", "HR"} {
		lite3 = append(lite3, leg+"_HipX_joint", leg+"_HipY_joint", leg+"_Knee_joint")
	}
	for _, name := range RobotPresets() {
		order := unitree
		if name == "lite3" {
			order = lite3
		}
		wheeled := name == "go2w" || name == "b2w"
		if wheeled {
			order = slices.Concat(order, []string{"FR_foot_joint", "FL_foot_joint", "RR_foot_joint", "RL_foot_joint"})
		}
		r := mustRobot(t, name)
		ordered := r.OrderKnown && slices.Equal(r.JointNames(), order)
		if r.Name != name || !ordered || r.Signals&hal.HasLinearVelocity != 0 || len(r.Feet) != 4 {
			t.Errorf("%s: %+v", name, r)
		}
		for i, f := range r.Feet {
			joint := 3*i + 2
			if wheeled {
				joint = 12 + i
			}
			if r.Bodies[f.Body].Joint != joint || f.Wheel != wheeled {
				t.Errorf("%s: foot %d is %+v", name, i, f)
			}
		}
	}
}

// The makers' files differ in rotor masses and limits, but not in geometry.
func TestRobotPresetsAgreeWithMakersURDFs(t *testing.T) {
	for _, name := range []string{"go1", "go2"} {
		preset, bare := mustRobot(t, name), mustRobot(t, testenv.Shared(t, "robots", name, name+".urdf"))
		if bare.OrderKnown || len(bare.Feet) != 4 || !strings.HasSuffix(bare.Feet[0].Name, "_foot") {
			t.Errorf("%s: order known %v, feet %v", name, bare.OrderKnown, bare.Feet)
		}
		for _, b := range bare.Bodies[1:] {
			j := bare.Joints[b.Joint]
			p := preset.Bodies[slices.IndexFunc(preset.Bodies, func(p hal.Body) bool { return p.Name == b.Name })]
			if p.Origin != b.Origin || p.Axis != b.Axis || geom.V(p.Center).Sub(geom.V(b.Center)).Norm() > 0.01 {
				t.Errorf("%s: preset %+v, URDF %+v", j.Name, p, b)
			}
			// What is derived from the URDF is what is known to work.
			k := preset.Joints[p.Joint]
			poseError := math.Abs(float64(j.Rest-k.Rest)) + math.Abs(float64(j.Stand-k.Stand))
			if poseError > 0.05 || math.Abs(float64(j.StandKp-k.StandKp)) > 15 {
				t.Errorf("derived %+v, stated %+v", j, k)
			}
		}
	}
}

func TestRobotBase(t *testing.T) {
	want := mustRobot(t, "go2")
	got := mustRobot(t, robotFolder(t, "format: 1\nbase: go2\n"))
	if !reflect.DeepEqual(got.Description, want.Description) {
		t.Error("`base` alone changed the robot")
	}
	reversed := want.JointNames()
	slices.Reverse(reversed)
	r := mustRobot(t, robotFolder(t, `{format: 1, base: go2, name: rex, joints: [`+strings.Join(reversed, ",")+`],
limits: {torque: {"*_calf_joint": 20}, position: {RL_hip_joint: [-0.5, 0.5]}},
stand_gains: {kp: [1,2,3,4,5,6,7,8,9,10,11,12]}, sensors: [foot_force]}`))
	for i, j := range r.Joints {
		expect := want.Joints[11-i]
		expect.StandKp = float32(i + 1)
		if i%3 == 0 {
			expect.MaxTorque = 20
		} else if i == 2 {
			expect.Min, expect.Max = -0.5, 0.5
		}
		if j != expect || r.Bodies[12-i].Joint != i {
			t.Errorf("joint %d is %+v, want %+v", i, j, expect)
		}
	}
	if r.Name != "rex" || r.Signals != hal.HasFootForce || r.Feet[0].Name != "RL_calf" {
		t.Errorf("%s has %v and feet %v", r.Name, r.Signals, r.Feet)
	}
}

func TestRobotWithoutURDF(t *testing.T) {
	r := mustRobot(t, filepath.Join("testdata", "robot-format-1.yaml"))
	want := hal.Joint{
		Name: "knee", Min: -2.7, Max: -0.8, MaxTorque: 30, MaxVelocity: 20,
		Rest: -2.6, Stand: -1.5, StandKp: 40, StandKd: 2, DampKd: 2,
	}
	if len(r.Joints) != 2 || r.Joints[1] != want || r.Bodies != nil || !r.OrderKnown {
		t.Errorf("%+v", r)
	}
	r.StandAt([]float32{0, -9})
	if r.Joints[1].Stand != -2.7 || r.Joints[1].Rest != -2.6 {
		t.Errorf("after StandAt: %+v", r.Joints[1])
	}
}

func TestRobotFromURDF(t *testing.T) {
	r := mustRobot(t, robotFolder(t, `{format: 1, urdf: dog.urdf, locked: [FR_hip_joint],
feet: [RL_calf, FR_calf], rest_pose: {FR_calf_joint: -2}}`))
	r.StandAt(slices.Repeat([]float32{0, 0.7, -1.4}, 4)[1:])
	if len(r.Joints) != 11 || r.OrderKnown || len(r.Feet) != 2 || r.Feet[0].Name != "RL_calf" ||
		r.Joints[1].Rest != -2 || r.Joints[10].Rest > -2.5 {
		t.Errorf("%+v %+v", r.Joints, r.Feet)
	}
}

func TestRobotMistakes(t *testing.T) {
	const limits = "joints: [a]\nlimits: {position: [-1, 1], torque: 1, velocity: 1}\n"
	for text, want := range map[string]string{
		"":                              "describes no robot",
		"base: go3":                     `robot.yaml:2:7: base: unknown value "go3"`,
		"base: go2\nrest_poze: 0":       `did you mean "rest_pose"`,
		"base: go2\nlimits: {speed: 1}": `unknown key "speed"`,
		"base: go2\nurdf: dog.urdf":     "cannot go with `base`",
		"base: go2\nrest_pose: 0": "robot.yaml:3:12: rest_pose: " +
			"0 rad is outside the limits of FR_calf_joint",
		"base: go2\nlimits: {position: [-2, 2]}": "robot.yaml:3:20: limits.position: " +
			"this leaves out the rest_pose of FR_calf_joint, -2.65 rad",
		"base: go2\nlimits: {position: [-90, 90]}": "radians",
		"base: go2\nlimits: {torque: -1}":          "limits.torque",
		"base: go2\nstand_gains: {kp: .nan}":       "finite",
		"base: go2\ndamping_kd: 0":                 "damping_kd",
		"base: go2\nfriction: [1, 2]":              "a list of 12",
		"base: go2\narmature: {knee: 1}":           "matches no name",
		"base: go2\nsensors: [lidar]":              "foot_force",
		"base: go2\nfeet: [FR_foot]":               `no leg has a link "FR_foot"`,
		"base: go2\nfeet: [FR_calf, FR_calf]":      "has a foot already",
		"base: go2\njoints: [FR_hip]":              `did you mean "FR_hip_joint"`,
		"base: go2\njoints: [FR_hip_joint]":        `"FR_thigh_joint" is not listed`,
		"urdf: cat.urdf":                           "robot.yaml:2:7: urdf: open",
		"urdf: dog.urdf\nlocked: [tail]":           `no joint "tail" to lock`,
		"urdf: dog.urdf\nfriction: [1]":            "a list needs `joints`",
		"joints: [a, a]":                           "listed twice",
		"joints: []":                               "found 0 joints",
		"joints: [a]":                              "no usable limit of position, torque, velocity",
		limits + "feet: [a]":                       "needs a `urdf`",
		limits + "stand_pose: 0":                   "rest_pose: a has no angle",
		limits + "stand_pose: 0\nrest_pose: 0":     "no stand gain",
	} {
		if _, err := LoadRobot(robotFolder(t, "format: 1\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	const presets = "a1, aliengo, b2, b2w, demo, go1, go2, go2w, lite3"
	if _, err := LoadRobot("go3"); err == nil || !strings.Contains(err.Error(), presets) {
		t.Error(err)
	}
}

func FuzzRobot(f *testing.F) {
	sample, _ := os.ReadFile(filepath.Join("testdata", "robot-format-1.yaml"))
	f.Add(sample)
	f.Add([]byte(`{format: 1, base: go2, feet: [FR_calf], limits: {position: {"*": [-3, 3]}}, ` +
		`stand_pose: 0, sensors: [torque]}`))
	f.Add([]byte(`{format: 1, urdf: dog.urdf, locked: [FR_calf_joint], rest_pose: {"*hip*": 0.1}}`))
	dir := robotFolder(f, "")
	f.Fuzz(func(t *testing.T, data []byte) {
		if strings.ContainsAny(string(data), `/\`) { // stay in the folder
			return
		}
		if err := os.WriteFile(filepath.Join(dir, "robot.yaml"), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if r, err := LoadRobot(dir); err == nil {
			r.StandAt(make([]float32, len(r.Joints)))
			if r.Validate() != nil {
				t.Fatal(r.Validate())
			}
		}
	})
}
