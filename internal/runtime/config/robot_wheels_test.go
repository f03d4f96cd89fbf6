package config

import (
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/body/wheels"
	"github.com/trotrt/trot/internal/must"
)

// redrawn loads a preset's URDF with every match of a pattern replaced, under a robot.yaml with these keys.
func redrawn(t *testing.T, preset, pattern, with, keys string) (*Robot, error) {
	t.Helper()
	body := must.Get(presetURDF(robotPresetDir + "/" + preset + "/" + preset + ".urdf.tmpl"))
	if pattern != "" {
		re := regexp.MustCompile(pattern)
		if !re.Match(body) {
			t.Fatalf("nothing matches %s", pattern)
		}
		body = re.ReplaceAll(body, []byte(with))
	}
	dir := robotFolder(t, "format: 1\nurdf: dog.urdf\n"+keys)
	if err := os.WriteFile(filepath.Join(dir, "dog.urdf"), body, 0o600); err != nil {
		t.Fatal(err)
	}
	return LoadRobot(dir)
}

const tyre = `<cylinder radius="0.086" length="0.045"/>`

func TestWhatIsAWheel(t *testing.T) {
	for _, c := range []struct {
		name, preset, pattern, with, keys string
		radius                            float64 // 0 for no wheel
	}{
		{name: "continuous", preset: "go2w", radius: 0.086},
		{"huge limits", "go2w", `(?s)"continuous"(.*?<limit)`, `"revolute"$1 lower="-1e6" upper="1e6"`, "", 0.086},
		{"axis the other way", "go2w", `(-0.2264"/><axis xyz=)"0 1 0"`, `$1"0 -1 0"`, "", 0.086},
		{"a rounded right angle", "go2w", `1.5707963267948966`, "1.57", "", 0.086},
		{"a ball", "go2w", tyre, `<sphere radius="0.07"/>`, "", 0.07},
		{"a stated radius", "go2w", "", "", "wheel_radius: 0.09", 0.09},
		{"a mesh", "go2w", tyre, `<mesh filename="w.stl"/>`, `wheel_radius: {"*_foot_joint": 0.08}`, 0.08},
		{"end stops", "go2w", `(?s)"continuous"(.*?<limit)`, `"revolute"$1 lower="-3" upper="3"`, "", 0},
		{"end stops lifted", "go2w", `(?s)"continuous"(.*?<limit)`, `"revolute"$1 lower="-3" upper="3"`,
			`limits: {position: {"*_foot_joint": unbounded}}`, 0.086},
		{"a stated range", "go2w", "", "", `limits: {position: {"*_foot_joint": [-1, 1]}}`, 0},
		{"every joint continuous", "go2", `"revolute"`, `"continuous"`, "", 0},
		{"and only meshes", "go2", `(?s)"revolute"(.*?)<collision>.*?</collision>`, `"continuous"$1`, "", 0},
	} {
		r, err := redrawn(t, c.preset, c.pattern, c.with, c.keys)
		if err != nil {
			t.Errorf("%s: %v", c.name, err)
			continue
		}
		want := c.radius > 0
		for _, j := range r.Joints {
			if j.Unbounded != (want && strings.Contains(j.Name, "foot")) || j.Unbounded != (j.StandKp == 0) {
				t.Errorf("%s: %+v", c.name, j)
			}
		}
		for _, f := range r.Feet {
			if f.Wheel != want || want && math.Abs(f.Sphere.Radius-c.radius) > 1e-5 {
				t.Errorf("%s: %+v", c.name, f)
			}
		}
	}
}

// An earlier release opened such a file, so it still opens.
func TestMeshWheelAsksForItsRadius(t *testing.T) {
	r := must.Get(redrawn(t, "b2w", "", "", ""))
	if err := wheels.Measured(&r.Description); err == nil || !strings.Contains(err.Error(), "`wheel_radius`") {
		t.Errorf("got %v", err)
	}
}

func TestWheelMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"base: go2w\nwheel_radius: 8.6":                                   "wheel_radius",
		"base: go2w\nwheel_radius: {FL_calf_joint: 0.1}":                  "names no wheel",
		"base: go2\nwheel_radius: 0.1":                                    "has no wheels",
		"base: go2w\nlimits: {position: {FL_foot_joint: [-1e6, 1e6]}}":    "a wheel is `unbounded`",
		"base: go2w\nlimits: {position: {FL_foot_joint: unbound}}":        "unbound",
		"joints: [a]\nlimits: {position: unbounded}\nwheel_radius: 0.1\n": "needs a `urdf`",
	} {
		if _, err := LoadRobot(robotFolder(t, "format: 1\n"+text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestWheelWithNoURDF(t *testing.T) {
	r := mustRobot(t, robotFolder(t, `format: 1
joints: [wheel, knee]
limits: {position: [unbounded, [-2, 0]], torque: 10, velocity: 20}
rest_pose: {knee: -2}
stand_pose: {knee: -1}
stand_gains: {kp: [0, 50], kd: [0.5, 2]}
`))
	want := hal.Joint{Name: "wheel", Min: -hal.NoLimit, Max: hal.NoLimit, Unbounded: true,
		MaxTorque: 10, MaxVelocity: 20, StandKd: 0.5, DampKd: 0.5}
	if r.Joints[0] != want || r.Joints[1].Unbounded {
		t.Errorf("got %+v", r.Joints)
	}
}
