package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim/mujoco"
)

// A 10 kg slab with a light rotor on top. The ball comes first so that the robot's indices do not start at zero.
const slab = `<mujoco>
<option timestep="0.004"><flag eulerdamp="disable"/></option>
<worldbody>
  <geom name="floor" type="plane" size="0 0 1" pos="0 0 -1"/>
  <body pos="3 0 -0.9"><freejoint/><geom size="0.1"/></body>
  <body name="slab" pos="0 0 0.5"><freejoint name="root"/><geom type="box" size="0.3 0.3 0.05" mass="9.9"/>
    <body pos="0 0 0.2"><joint name="rotor" axis="0 0 1"/><geom size="0.05" mass="0.1"/></body>
  </body>
</worldbody>
<actuator/>
</mujoco>`

func open(t *testing.T, old, with string) (*scene, error) {
	t.Helper()
	return openWith(t, old, with, nil)
}

func openWith(t *testing.T, old, with string, armature map[string]float32) (*scene, error) {
	t.Helper()
	t.Chdir(t.TempDir()) // MuJoCo logs its warnings to the current folder
	const path = "scene.xml"
	if err := os.WriteFile(path, []byte(strings.Replace(slab, old, with, 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	joints := []hal.Joint{{Name: "rotor", Rest: 0.25, MaxTorque: 20}}
	s, err := load(mujoco.Setup{Scene: path, Joints: joints, Armature: armature})
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { s.Close() })
	return s.(*scene), nil
}

func TestActuatorsMakeNoDifference(t *testing.T) {
	for _, actuator := range []string{
		"", `<motor joint="rotor" gear="7" ctrlrange="1 2"/>`, `<position joint="rotor" kp="500" kv="10"/>`,
		`<velocity joint="rotor" kv="50"/>`,
		`<general joint="rotor" dyntype="filter" biastype="affine" biasprm="3 -1 -1"/>`,
	} {
		s, err := open(t, "<actuator/>", fmt.Sprintf("<actuator>%s</actuator>", actuator))
		if err != nil {
			t.Fatal(err)
		}
		state := s.State()
		if math.Abs(state.Position.Z+0.95) > 0.003 || state.Angle[0] != 0.25 {
			t.Errorf("it starts at %v, %g rad", state.Position, state.Angle[0])
		}
		var cmd hal.Command
		cmd.Position[0], cmd.Kp[0], cmd.Kd[0] = 1, 20, 4 // far too much kd to apply as a torque
		for range 100 {
			if err := s.Step(&cmd, 0.002); err != nil {
				t.Fatal(err)
			}
		}
		if want := 1 - 0.75/math.E; math.Abs(state.Angle[0]-want) > 0.005 || !state.BaseTouches {
			t.Errorf("with %q the rotor is at %g rad, want %g; touches: %v",
				actuator, state.Angle[0], want, state.BaseTouches)
		}
	}
}

func TestPushAndTorqueLimit(t *testing.T) {
	s, err := open(t, "", "")
	if err != nil {
		t.Fatal(err)
	}
	state := s.State()
	state.Linear.Z = 2
	var cmd hal.Command
	cmd.Torque[0] = -50
	if err := s.Step(&cmd, 0.001); err != nil || state.Torque[0] != -20 || math.Abs(state.Linear.Z-1.99) > 0.001 {
		t.Errorf("%g N·m at %v: %v", state.Torque[0], state.Linear, err)
	}
	state.Linear.Z = 1e30
	if s.Step(&cmd, 0.001) == nil {
		t.Error("a divergence went unreported")
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range [][3]string{
		{`name="rotor"`, `name="rotor1"`, `no joint "rotor"; its nearest is "rotor1"`},
		{`name="rotor"`, `name="rotor" type="slide"`, "not a hinge"},
		{`<freejoint name="root"/>`, "", "<freejoint/>"},
		{`name="floor"`, `contype="0" conaffinity="0"`, "no floor"},
		{"</mujoco>", "", "XML"},
	} {
		if _, err := open(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestHeightsAreOfWhatIsSolid(t *testing.T) {
	s, err := open(t, `<geom name="floor" type="plane" size="0 0 1" pos="0 0 -1"/>`, `
		<geom type="plane" size="2 2 1" pos="0 0 -1" group="3"/>
		<geom type="box" size="0.5 0.5 0.1" pos="0 2 -0.9" rgba="0 0 0 0"/>
		<geom type="box" size="0.5 0.5 2" pos="0 4 1"/>
		<geom type="box" size="0.5 0.5 0.1" pos="0 6 0" contype="0" conaffinity="0"/>`)
	if err != nil {
		t.Fatal(err)
	}
	places := []struct {
		name       string
		x, y, want float64
	}{
		{"under the robot", 0, 0, -1}, {"an invisible step", 0, 2, -0.8}, {"a wall", 0, 4, 3},
		{"a marker, past where the floor is drawn", 0, 6, -1}, {"a loose ball", 3, 0, -0.8},
	}
	for _, p := range places {
		var got [1]float64
		if err := s.Heights([][2]float64{{p.x, p.y}}, got[:]); err != nil || !(math.Abs(got[0]-p.want) < 1e-9) {
			t.Errorf("%s: %g m, want %g; %v", p.name, got[0], p.want, err)
		}
	}
}

func TestNoGroundPastAnIsland(t *testing.T) {
	s, err := open(t, `type="plane" size="0 0 1"`, `type="box" size="1 1 0.1"`)
	if err != nil {
		t.Fatal(err)
	}
	var got [1]float64
	if err := s.Heights([][2]float64{{0, 2}}, got[:]); err != nil || !math.IsInf(got[0], -1) {
		t.Errorf("%g m; %v", got[0], err)
	}
}

func TestArmatureTakesThePlaceOfTheScenes(t *testing.T) {
	s, err := openWith(t, `name="rotor"`, `name="rotor" armature="5"`, map[string]float32{"rotor": 0.5})
	if err != nil {
		t.Fatal(err)
	}
	var cmd hal.Command
	cmd.Torque[0] = 1
	// The rotor speeds up at 1/0.5 rad/s², and its own inertia is next to nothing.
	if err := s.Step(&cmd, 0.1); err != nil || math.Abs(s.State().Speed[0]-0.2) > 0.001 {
		t.Errorf("%g rad/s; %v", s.State().Speed[0], err)
	}
}
