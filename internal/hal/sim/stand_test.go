package sim_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/trotrt/trot/hal"
	"github.com/trotrt/trot/internal/hal/sim"
	"github.com/trotrt/trot/internal/runtime/config"
	"github.com/trotrt/trot/internal/testenv"
)

// build is one way in which people draw a quadruped.
type build struct {
	scale, shank float64    // of a 14 kg robot with thighs of 0.2 m; of the thigh
	mirrored     bool       // the axes of the right and the rear legs point the other way
	zero         [3]float64 // each joint's true angle when it reads zero
	knee         [2]float64 // true limits
	meshes, arm  bool
}

func (b build) urdf() string {
	var out strings.Builder
	size, weight := b.scale, b.scale*b.scale*b.scale
	link := func(name string, mass, drop float64, shape string) {
		if b.meshes || shape == "" {
			shape = `<mesh filename="package://robot/part.stl"/>`
		}
		fmt.Fprintf(&out, `<link name="%s"><inertial><origin xyz="0 0 %g"/><mass value="%g"/>`+
			`<inertia ixx="%[4]g" iyy="%[4]g" izz="%[4]g"/></inertial>`+
			`<collision><geometry>%s</geometry></collision></link>`,
			name, -drop*size, mass*weight, mass*weight*size*size*0.005, shape)
	}
	joint := func(parent, child string, x, y, z float64, rest string) {
		fmt.Fprintf(&out, `<joint name="to_%s" %s<parent link="%s"/><child link="%[1]s"/></joint>`,
			child, strings.Replace(rest, "AT", fmt.Sprint(x*size, y*size, z*size), 1), parent)
	}
	hinge := func(roll, pitch, sign, zero, lo, hi float64) string {
		lo, hi = sign*(lo-zero), sign*(hi-zero)
		return fmt.Sprintf(`type="revolute"><origin xyz="AT" rpy="%g %g 0"/><axis xyz="%g %g 0"/>`+
			`<limit lower="%g" upper="%g" effort="%g" velocity="20"/>`,
			roll*zero, pitch*zero, roll*sign, pitch*sign, min(lo, hi), max(lo, hi), 25*weight*size)
	}
	link("body", 7, 0, fmt.Sprintf(`<box size="%g %g %g"/>`, 0.4*size, 0.12*size, 0.12*size))
	for i, leg := range []string{"LF", "LH", "RF", "RH"} {
		x, y, roll, pitch := float64(1-i%2*2), float64(1-i/2*2), 1.0, 1.0
		if b.mirrored {
			roll, pitch = x, y
		}
		joint("body", leg+"_a", 0.19*x, 0.05*y, 0, hinge(1, 0, roll, y*b.zero[0], -0.8, 0.8))
		link(leg+"_a", 0.6, 0, "")
		joint(leg+"_a", leg+"_b", 0, 0.08*y, 0, hinge(0, 1, pitch, b.zero[1], -9.4, 9.4))
		link(leg+"_b", 0.9, 0.04, "")
		joint(leg+"_b", leg+"_c", 0, 0, -0.2, hinge(0, 1, pitch, b.zero[2], b.knee[0], b.knee[1]))
		link(leg+"_c", 0.2, 0.1*b.shank, "")
		if !b.meshes {
			joint(leg+"_c", leg+"_end", 0, 0, -0.2*b.shank, `type="fixed"><origin xyz="AT"/>`)
			link(leg+"_end", 0.05, 0, fmt.Sprintf(`<sphere radius="%g"/>`, 0.02*size))
		}
	}
	if b.arm {
		joint("body", "arm1", 0.1, 0, 0.1, hinge(0, 1, 1, 0, -0.3, 0.3))
		link("arm1", 0.3, 0, "")
		joint("arm1", "arm2", 0, 0, 0.2, hinge(0, 1, 1, 0, -0.3, 0.3))
		link("arm2", 0.3, 0.05, "")
	}
	return "<robot>" + out.String() + "</robot>"
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkStands stands a robot up, level, on all its feet and to about a height, and sits it down again.
func checkStands(t *testing.T, r *config.Robot, scene string, height float64) {
	t.Helper()
	g := start(t, r, scene)
	lying := g.Truth()
	standing := g.standUp().Truth()
	stood := near(standing.Position[2], height, 0.1*height)
	if lying.Position[2] > 0.55*height || !stood || standing.Tilt > 0.06 || standing.Fell {
		t.Errorf("lay at %.3f m and stood at %.3f m with tilt %.2f; want %.3f m",
			lying.Position[2], standing.Position[2], standing.Tilt, height)
	}
	for i, force := range g.state.FootForce {
		if force <= 0 {
			t.Errorf("foot %d carries nothing", i)
		}
	}
	g.ramp(2*time.Second, func(j *hal.Joint) float32 { return j.Rest })
	if end := g.Truth(); end.Position[2] > 0.55*height || g.Summary() != (sim.Summary{}) {
		t.Errorf("sat down to %+v", end)
	}
}

var backward, forward, wide = [2]float64{-2.7, -0.5}, [2]float64{0.5, 2.7}, [2]float64{-9.4, 9.4}

func TestAnyBareURDFStands(t *testing.T) {
	for name, b := range map[string]build{
		"plain":         {scale: 1, shank: 1, knee: backward},
		"knees forward": {scale: 1, shank: 1, knee: forward},
		"mirrored axes": {scale: 1, shank: 1, knee: backward, mirrored: true},
		"drawn crouched and splayed": {
			scale: 1, shank: 1, knee: backward, mirrored: true, zero: [3]float64{0.5, 1.57, -2.6},
		},
		"drawn bent forward":       {scale: 1, shank: 1, knee: wide, zero: [3]float64{0, -0.7, 1.4}},
		"large, with long shanks":  {scale: 1.6, shank: 1.25, knee: wide},
		"small, with short shanks": {scale: 0.35, shank: 0.85, knee: backward},
		"meshes only":              {scale: 1, shank: 1, knee: backward, meshes: true},
		"with an arm":              {scale: 1, shank: 1, knee: backward, arm: true},
	} {
		t.Run(name, func(t *testing.T) {
			checkStands(t, load(t, write(t, "robot.urdf", b.urdf())), "", 0.72*0.2*(1+b.shank)*b.scale)
		})
	}
}

func TestKneesFoldAsThePolicyStands(t *testing.T) {
	r := load(t, write(t, "robot.urdf", build{scale: 1.5, shank: 1.1, knee: wide}.urdf()))
	front, hind := []float32{0, 0.4, -0.8}, []float32{0, -0.4, 0.8} // the knees point at each other
	var pose []float32
	for range 2 {
		pose = append(append(pose, front...), hind...)
	}
	r.StandAt(pose)
	for i, j := range r.Joints {
		if j.Stand != pose[i] || pose[i] != 0 && j.Rest/pose[i] < 2 {
			t.Errorf("%s rests at %g and stands at %g", j.Name, j.Rest, j.Stand)
		}
	}
	checkStands(t, r, "", 0.6)
}

func TestPresetsStand(t *testing.T) {
	heights := map[string]float64{
		"a1": 0.28, "aliengo": 0.35, "b2": 0.51, "demo": 0.22, "go1": 0.3, "go2": 0.3, "lite3": 0.29,
		"go2w": 0.38, "b2w": 0.59,
	}
	for _, name := range config.RobotPresets() {
		height := heights[name]
		t.Run(name, func(t *testing.T) { checkStands(t, load(t, name), "", height) })
	}
}

func TestMakersURDFsStand(t *testing.T) {
	for _, name := range []string{"go1", "go2"} {
		t.Run(name, func(t *testing.T) {
			checkStands(t, load(t, testenv.Shared(t, "robots", name, name+".urdf")), "", 0.3)
		})
	}
}
